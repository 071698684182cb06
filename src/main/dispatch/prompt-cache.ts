import type { ChatMessage, ChatRequest } from '../llm/chat-types.ts'
import { estimateRequestTokens } from '../llm/token-estimates.ts'

/** A shorter prefix takes no longer to prefill again than a classifier or judge prompt does. */
const MIN_CACHED_PREFIX_TOKENS = 500
const MIN_ANSWER_TOKENS = 128
/** Caps the reservation for a plain-text answer, whose `maxTokens` is lowered by `fitRequest` to the room left. */
const MAX_RESERVED_TEXT_TOKENS = 512

interface FollowUpOptions {
  /** Token limit for the request and its answer. Null disables the check. */
  contextWindow: number | null
  /**
   * Set if the question quotes the reply to `prefix`. It is then added with `appendUserNote`, because the placeholder
   * of `appendMessages` would contradict it.
   */
  quotesReply?: boolean
}

/** Returns whether `prefix` is long enough that evicting it from the prompt cache would delay the next request. */
export function shouldCachePrefix(prefix: ChatRequest): boolean {
  return estimateRequestTokens(prefix) >= MIN_CACHED_PREFIX_TOKENS
}

/** Returns whether `request` and its answer fit in `contextWindow` tokens. Returns true if `contextWindow` is null. */
export function fitsContextWindow(request: ChatRequest, contextWindow: number | null): boolean {
  const { maxTokens = 0, schema } = request
  // A structured answer is unusable when truncated, so all of its `maxTokens` are reserved.
  const answerTokens = Math.max(MIN_ANSWER_TOKENS, schema ? maxTokens : Math.min(maxTokens, MAX_RESERVED_TEXT_TOKENS))
  return contextWindow === null || estimateRequestTokens(request) + answerTokens <= contextWindow
}

/**
 * Appends `newMessages` without modifying the existing messages. Inserts a placeholder assistant message where strict
 * chat templates require alternating roles.
 */
export function appendMessages(request: ChatRequest, newMessages: readonly ChatMessage[]): ChatRequest {
  const needsPlaceholder =
    newMessages[0]?.role === 'user' && ['user', 'tool'].includes(request.messages.at(-1)?.role ?? '')
  const placeholder: ChatMessage[] = needsPlaceholder ? [{ role: 'assistant', content: '[No reply yet.]' }] : []
  return { ...request, messages: [...request.messages, ...placeholder, ...newMessages] }
}

/**
 * Merges `content` into a trailing user message, if any, because some chat templates reject consecutive user messages.
 */
export function appendUserNote(request: ChatRequest, content: string): ChatRequest {
  const lastMessage = request.messages.at(-1)
  const messages: ChatMessage[] =
    lastMessage?.role === 'user'
      ? request.messages.with(-1, { ...lastMessage, content: `${lastMessage.content}\n\n${content}` })
      : [...request.messages, { role: 'user', content }]
  return { ...request, messages }
}

/**
 * Appends `question` to `prefix`, so the server reuses its prompt cache instead of evicting it. Returns null if the
 * result exceeds `contextWindow`.
 */
export function buildFollowUpRequest(
  prefix: ChatRequest,
  question: string,
  { contextWindow, quotesReply = false }: FollowUpOptions,
): ChatRequest | null {
  const request = quotesReply
    ? appendUserNote(prefix, question)
    : appendMessages(prefix, [{ role: 'user', content: question }])
  return fitsContextWindow(request, contextWindow) ? request : null
}
