import { readFileSync } from 'node:fs'
import { z } from 'zod'
import type { Tier } from '../../../shared/endpoints/models.ts'
import type { ForecastOptions } from '../../../shared/routing/judge-request.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { type JudgeQuery, parseEmbeddedJson } from './judge-query.ts'
import { findTaskRequests, formatTranscriptEntry } from './transcript-entries.ts'

const PROMPT = readFileSync(new URL('./forecast.md', import.meta.url), 'utf8')

/**
 * For each capability boundary: its valid rule ids and the number of `threshold_step` increments added to
 * `base_threshold`.
 */
const BOUNDARIES = {
  supported: { rules: ['SUP-1', 'SUP-2', 'SUP-3', 'SUP-4', 'SUP-5'], stepCount: 0 },
  uncertain: { rules: ['UNC-1', 'UNC-2'], stepCount: 1 },
  unmatched: { rules: ['none'], stepCount: 1 },
  unsupported: { rules: ['LIM-1', 'LIM-2'], stepCount: 2 },
}

const forecastSchema = z.strictObject({
  crux: z.string().trim().min(1),
  primary_rule: z.enum(Object.values(BOUNDARIES).flatMap(({ rules }) => rules)),
  capability_boundary: z.enum(Object.keys(BOUNDARIES) as (keyof typeof BOUNDARIES)[]),
  p_solve: z.number().min(0).max(1),
})

function selectInputMessages(
  options: ForecastOptions,
  messages: readonly ChatMessage[],
  turnCount: number,
): ChatMessage[] {
  const { firstRequest, latestRequest } = findTaskRequests(messages, turnCount)
  let startIndex = Math.max(0, messages.length - options.recent_turn_window)
  while (startIndex > 0 && messages[startIndex]?.role === 'tool') startIndex--
  return messages.filter(
    (message, index) =>
      message === firstRequest || message === latestRequest || (index >= startIndex && message.role !== 'system'),
  )
}

/** Creates the query that selects a tier from the predicted success probability of the efficient tier. */
export function createForecastQuery(
  options: ForecastOptions,
  messages: readonly ChatMessage[],
  turnCount: number,
): JudgeQuery<Tier> {
  const inputMessages = selectInputMessages(options, messages, turnCount)
  return {
    prompt: PROMPT,
    schema: forecastSchema,
    maxTokens: 512,
    maxChars: 18_000,
    buildInput: (maxChars) =>
      inputMessages
        .map((message) => formatTranscriptEntry(message, Math.floor(maxChars / inputMessages.length)))
        .join('\n'),
    parseVerdict(text): Tier | null {
      const forecast = parseEmbeddedJson(forecastSchema, text)
      if (!forecast) return null
      const { rules, stepCount } = BOUNDARIES[forecast.capability_boundary]
      if (!rules.includes(forecast.primary_rule)) return null
      // The epsilon compensates for floating-point error, such as 0.1 + 0.2 > 0.3.
      return forecast.p_solve + 1e-9 >= options.base_threshold + stepCount * options.threshold_step
        ? 'efficient'
        : 'capable'
    },
  }
}
