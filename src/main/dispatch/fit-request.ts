import type { ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { type ChatMessage, type ChatRequest, ModelError } from '../llm/chat-types.ts'
import type { TokenEstimate } from './token-calibration.ts'

/** Context tokens to reserve for the reply, capped at one eighth of the context window. */
const MIN_REPLY_TOKENS = 1024

/**
 * The model lacks tool support or has too little context left for the reply, so it is tried after the other candidates.
 */
export class PoorFitError extends ModelError {}

/** Excludes `clarify`: every role has it, and a model without tools can ask in plain text. */
function needsTools({ tools }: ChatRequest): boolean {
  return tools?.some(({ name }) => name !== 'clarify') ?? false
}

export function usesTools({ tools, messages }: ChatRequest): boolean {
  return Boolean(tools?.length) || messages.some((message) => message.role === 'tool')
}

/**
 * Converts tool calls and results to text. Consecutive results share one user message, because some chat templates
 * require alternating roles.
 */
export function flattenToolMessages({ tools: _, messages, ...options }: ChatRequest): ChatRequest {
  const flattened: ChatMessage[] = []
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') {
      const calls = (message.toolCalls ?? []).map((call) => `[Called ${call.name} with ${call.arguments}]`)
      flattened.push({ role: 'assistant', content: [message.content, ...calls].filter(Boolean).join('\n') })
    } else if (message.role === 'tool') {
      const content = `[Result of ${message.name}]\n${message.content}`
      const images = message.images ?? []
      const last = flattened.at(-1)
      if (last?.role === 'user' && messages[index - 1]?.role === 'tool') {
        last.content += `\n\n${content}`
        last.images?.push(...images)
      } else flattened.push({ role: 'user', content, images: [...images] })
    } else flattened.push(message)
  }
  return { ...options, messages: flattened }
}

/**
 * Adapts `original` to the capabilities and context window of `model`, without truncating messages. Throws a
 * `ModelError` if that is impossible, or a `PoorFitError` when `rejectPoorFit` is set and the fit is poor.
 */
export function fitRequest(
  original: ChatRequest,
  model: ModelInfo,
  {
    estimateTokens,
    rejectPoorFit,
  }: { estimateTokens: (request: ChatRequest) => TokenEstimate; rejectPoorFit: boolean },
): ChatRequest {
  const request = model.tools === false && usesTools(original) ? flattenToolMessages(original) : original
  if (model.images === false && request.messages.some((message) => 'images' in message && message.images?.length)) {
    throw new ModelError('unsupported', 'The model does not support images.')
  }
  if (rejectPoorFit && model.tools === false && needsTools(original))
    throw new PoorFitError('unsupported', 'The model does not support tool calls.')
  if (model.window === null) return request
  const { window: contextWindow } = model
  const { expected, lowerBound } = estimateTokens(request)
  const formatSizes = (): string =>
    `about ${expected.toLocaleString('en')} tokens, and the context window is ${contextWindow.toLocaleString('en')}`
  if (lowerBound >= contextWindow) throw new ModelError('overflow', `The request is too long: ${formatSizes()}.`)
  if (
    rejectPoorFit &&
    contextWindow - expected < Math.min(request.maxTokens ?? Infinity, MIN_REPLY_TOKENS, contextWindow / 8)
  ) {
    throw new PoorFitError('overflow', `The request leaves too few tokens for a reply: ${formatSizes()}.`)
  }
  const remainingTokens = contextWindow - (expected < contextWindow ? expected : lowerBound)
  // vLLM rejects a request whose prompt tokens plus `maxTokens` exceed the context window.
  return request.maxTokens ? { ...request, maxTokens: Math.min(request.maxTokens, remainingTokens) } : request
}
