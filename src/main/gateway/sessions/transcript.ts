import type { ChatMessage } from '../../llm/chat-types.ts'
import { type ChatEntry, createUserEntry } from '../../routing/signals/openai-messages.ts'

type AssistantMessage = Extract<ChatMessage, { role: 'assistant' }>

export function toChatEntry(message: ChatMessage): ChatEntry | null {
  const { content: text } = message
  if (message.role === 'assistant') return { kind: 'assistant', text, calls: message.toolCalls ?? [] }
  if (message.role === 'tool') {
    return {
      kind: 'result',
      callId: message.toolCallId || message.name,
      text,
      ...(message.isError && { isError: true }),
    }
  }
  return message.role === 'user' ? createUserEntry(text) : null
}

function hasSameToolCalls({ toolCalls: a = [] }: AssistantMessage, { toolCalls: b = [] }: AssistantMessage): boolean {
  return (
    a.length === b.length && a.every((call, index) => call.id === b[index]?.id && call.arguments === b[index].arguments)
  )
}

/**
 * Returns the length of the common prefix. Tool results may differ, which sets `hasEditedResults`, except in the last
 * message of `previous`.
 */
export function compareHistories(
  previous: ChatMessage[],
  current: ChatMessage[],
): { sharedCount: number; hasEditedResults: boolean } {
  let [sharedCount, hasEditedResults] = [0, false]
  for (const previousMessage of previous) {
    const message = current[sharedCount]
    if (message?.role !== previousMessage.role) break
    if (
      previousMessage !== message &&
      previousMessage.role === 'assistant' &&
      !hasSameToolCalls(previousMessage, message as AssistantMessage)
    )
      break
    if (previousMessage.content !== message.content) {
      if (previousMessage.role !== 'tool' || sharedCount === previous.length - 1) break
      hasEditedResults = true
    }
    sharedCount++
  }
  return { sharedCount, hasEditedResults }
}
