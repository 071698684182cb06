import { readFileSync } from 'node:fs'
import { z } from 'zod'
import {
  ESCALATION_CATEGORIES,
  type EscalationPhase,
  type EscalationVerdict,
} from '../../../shared/routing/judge-request.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { truncateText } from '../../util/text.ts'
import { type JudgeQuery, parseEmbeddedJson } from './judge-query.ts'
import { findTaskRequests, formatTranscriptEntry } from './transcript-entries.ts'

const PROMPT = readFileSync(new URL('./escalation.md', import.meta.url), 'utf8')

/** Size limits of the judge input. */
const MAX_INPUT_CHARS = 18_000
const MAX_INSTRUCTION_CHARS = 1000
const MAX_REQUEST_CHARS = 4000
const MAX_ENTRY_CHARS = 500
const RECENT_MESSAGE_COUNT = 28

/** `reason` is the first field, so a model with reasoning disabled generates its analysis before `escalate`. */
const verdictSchema = z.object({
  reason: z.string(),
  category: z.enum(ESCALATION_CATEGORIES),
  new_evidence: z.boolean(),
  escalate: z.boolean(),
})

function buildEscalationInput(
  phase: EscalationPhase,
  messages: readonly ChatMessage[],
  turnCount: number,
  maxChars: number,
): string {
  const { firstRequest, latestRequest } = findTaskRequests(messages, turnCount)
  const instructions = messages.filter(({ role }) => role === 'system')
  const otherMessages = messages.filter(
    (message) => message.role !== 'system' && message !== firstRequest && message !== latestRequest,
  )
  const taskEntries = [
    latestRequest && `[current request] ${truncateText(latestRequest.content, MAX_REQUEST_CHARS)}`,
    firstRequest &&
      firstRequest !== latestRequest &&
      `[start of the task] ${truncateText(firstRequest.content, MAX_REQUEST_CHARS)}`,
    ...instructions.map((message) => formatTranscriptEntry(message, MAX_INSTRUCTION_CHARS)),
  ].filter((entry) => typeof entry === 'string')
  // The task section comes first and has its own budget of `maxChars / 2`, so a long run cannot displace it.
  const taskSection = truncateText(taskEntries.join('\n'), Math.floor(maxChars / 2))
  const recentEntries = messages
    .slice(-RECENT_MESSAGE_COUNT)
    .filter((message) => message.role !== 'system')
    .map((message) => formatTranscriptEntry(message, MAX_ENTRY_CHARS))
  const replyCount = otherMessages.filter(({ role }) => role === 'assistant').length
  const formatInput = (): string =>
    `${phase}\nReply ${replyCount}. The last ${recentEntries.length} of ${messages.length - instructions.length} messages are shown.\n\n${taskSection}\n\nLatest messages, oldest first:\n${recentEntries.join('\n')}`
  while (recentEntries.length > 1 && formatInput().length > maxChars) recentEntries.shift()
  return formatInput()
}

/**
 * Creates the query that checks whether the run at the end of `messages` has stalled. `turnCount` is the number of
 * turns in the current task.
 */
export function createEscalationQuery(
  phase: EscalationPhase,
  messages: readonly ChatMessage[],
  turnCount: number,
): JudgeQuery<EscalationVerdict> {
  return {
    prompt: PROMPT,
    schema: verdictSchema,
    maxTokens: 512,
    maxChars: MAX_INPUT_CHARS,
    buildInput: (maxChars) => buildEscalationInput(phase, messages, turnCount, maxChars),
    parseVerdict: (text) => parseEmbeddedJson(verdictSchema, text),
  }
}
