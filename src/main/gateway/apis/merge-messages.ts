import type { ChatMessage } from '../../llm/chat-types.ts'
import { joinParagraphs } from '../../util/text.ts'

type MessageWithRole<Role> = Extract<ChatMessage, { role: Role }>

/** Appends in place when `first` is in `ownedLists`, because copying on every merge would take quadratic time. */
function concatLists<T>(first: T[] | undefined, second: T[] | undefined, ownedLists: Set<object>): T[] | undefined {
  if (!first || !second) return first ?? second
  const combined = ownedLists.has(first) ? first : [...first]
  for (const item of second) combined.push(item)
  ownedLists.add(combined)
  return combined
}

function mergeAssistantMessages(
  first: MessageWithRole<'assistant'>,
  second: MessageWithRole<'assistant'>,
  ownedLists: Set<object>,
): ChatMessage {
  const reasoning = joinParagraphs(first.reasoning ?? '', second.reasoning ?? '')
  const toolCalls = concatLists(first.toolCalls, second.toolCalls, ownedLists)
  const content = joinParagraphs(first.content, second.content)
  return { role: 'assistant', content, ...(reasoning && { reasoning }), ...(toolCalls && { toolCalls }) }
}

/** Returns `last` with `next` merged into it, or null if `next` must stay a separate message. */
function mergeAdjacentMessages(last: ChatMessage, next: ChatMessage, ownedLists: Set<object>): ChatMessage | null {
  if (last.role === 'assistant')
    return next.role === 'assistant' ? mergeAssistantMessages(last, next, ownedLists) : null
  // Also merge into a tool result: as a separate user message, it would interrupt the model's current task.
  if (next.role === 'system') return { ...last, content: joinParagraphs(last.content, next.content) }
  if (last.role !== 'user' || next.role !== 'user') return null
  const images = concatLists(last.images, next.images, ownedLists)
  return { role: 'user', content: joinParagraphs(last.content, next.content), ...(images && { images }) }
}

/**
 * Normalizes `messages` for strict chat templates: at most one system message, at index 0; no consecutive user or
 * assistant messages; and every tool result named after its call. A later system message is merged into its
 * predecessor, which preserves the prompt cache prefix. Inputs are not mutated, and unchanged messages keep their
 * identity.
 */
export function mergeMessages(messages: readonly ChatMessage[]): ChatMessage[] {
  const result: ChatMessage[] = []
  const ownedLists = new Set<object>()
  const toolNames = new Map<string, string>()
  for (const message of messages) {
    if (message.role === 'assistant') for (const { id, name } of message.toolCalls ?? []) toolNames.set(id, name)
    const last = result.at(-1)
    const merged = last && mergeAdjacentMessages(last, message, ownedLists)
    if (merged) result[result.length - 1] = merged
    else if (last && message.role === 'system') result.push({ role: 'user', content: message.content })
    else if (message.role === 'tool' && !message.name) {
      result.push({ ...message, name: toolNames.get(message.toolCallId) ?? 'tool' })
    } else result.push(message)
  }
  return result
}
