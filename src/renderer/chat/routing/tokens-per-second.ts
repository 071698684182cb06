import type { AssistantMessage } from '../../../shared/chat/conversation.ts'

/** Returns the decode speed, or null if usage or timing data is insufficient. */
export function getTokensPerSecond({ usage, firstTokenMs, durationMs }: AssistantMessage): number | null {
  if (!usage || firstTokenMs === null || durationMs === null) return null
  const decodeMs = durationMs - firstTokenMs
  // Exclude the first token, which precedes the `decodeMs` interval.
  return usage.completionTokens > 1 && decodeMs > 0 ? ((usage.completionTokens - 1) / decodeMs) * 1000 : null
}
