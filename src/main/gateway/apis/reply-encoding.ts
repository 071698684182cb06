/** Reply encoding helpers shared by the API adapters. */
import type { TokenUsage } from '../../../shared/endpoints/models.ts'
import type { Reply } from '../../dispatch/types.ts'
import type { ChatChunk } from '../../llm/chat-types.ts'
import { estimateTokens } from '../../llm/token-estimates.ts'

export type OutputChunk = Exclude<ChatChunk, { type: 'end' }>

export function formatSseEvent(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`
}

/** Falls back to an estimate when the server reports no usage, because clients use it to trigger compaction. */
export function getOrEstimateUsage({ usage, text, reasoning, toolCalls }: Reply, inputTokens: number): TokenUsage {
  if (usage) return usage
  const outputText = reasoning + text + toolCalls.map((call) => call.name + call.arguments).join('')
  return { promptTokens: inputTokens, completionTokens: estimateTokens(outputText), cachedTokens: null }
}

/** Converts a completed reply to the equivalent stream chunks. */
export function toOutputChunks({ reasoning, text, toolCalls }: Reply): OutputChunk[] {
  return [
    { type: 'reasoning', text: reasoning },
    { type: 'text', text },
    ...toolCalls.map((call) => ({ type: 'tool_call' as const, call })),
  ]
}
