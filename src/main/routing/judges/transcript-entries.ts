import type { ChatMessage } from '../../llm/chat-types.ts'
import { truncateText } from '../../util/text.ts'

/**
 * Formats `message` as one role-tagged line of judge input. The text is JSON-quoted so that it cannot imitate another
 * entry.
 */
export function formatTranscriptEntry(message: ChatMessage, maxChars: number): string {
  const toolCalls = message.role === 'assistant' ? (message.toolCalls ?? []) : []
  const parts = [message.content, ...toolCalls.map((call) => `calls ${call.name} ${call.arguments}`)].filter(Boolean)
  const text = parts.map((part) => truncateText(part, Math.max(80, Math.floor(maxChars / parts.length)))).join('\n')
  const tag = message.role === 'tool' ? `result of ${message.name}` : message.role
  return `[${tag}] ${JSON.stringify(truncateText(text, maxChars))}`
}

/** Returns the first and the latest user message of the current task, which spans the last `turnCount` turns. */
export function findTaskRequests(
  messages: readonly ChatMessage[],
  turnCount: number,
): Record<'firstRequest' | 'latestRequest', ChatMessage | undefined> {
  const requests = messages.filter(({ role }) => role === 'user')
  return { firstRequest: requests.at(-Math.max(1, turnCount)) ?? requests[0], latestRequest: requests.at(-1) }
}
