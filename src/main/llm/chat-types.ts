import type { FailureCode, ImageContent, TokenUsage, ToolCall } from '../../shared/endpoints/models.ts'

/** Provider-independent message format. Each provider converts it to its wire format. */
export type ChatMessage =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string; images?: ImageContent[] }
  | { role: 'assistant'; content: string; toolCalls?: ToolCall[]; reasoning?: string }
  | { role: 'tool'; content: string; toolCallId: string; name: string; images?: ImageContent[]; isError?: boolean }

export interface ToolDefinition {
  name: string
  description: string
  /** JSON Schema of the tool's arguments. */
  parameters: Record<string, unknown>
}

export type ToolChoice = 'auto' | 'none' | 'required' | { name: string }

export type ReasoningEffort = 'low' | 'medium' | 'high'

export interface ChatRequest {
  messages: ChatMessage[]
  tools?: ToolDefinition[]
  toolChoice?: ToolChoice
  temperature?: number
  topP?: number
  maxTokens?: number
  stop?: string[]
  seed?: number
  /** JSON Schema that the reply must conform to. */
  schema?: Record<string, unknown>
  /** Enables or disables the reasoning phase of a model that has one. If omitted, the server's default applies. */
  thinking?: boolean
  /** Reasoning effort level, for models that support one. `none` disables reasoning on servers that ignore `thinking`. */
  effort?: ReasoningEffort | 'none'
  /** Unrecognized fields from a gateway request. Forwarded only to OpenAI-compatible endpoints. */
  extras?: Record<string, unknown>
}

/**
 * Appends `text` to the leading system message, or inserts one. Some chat templates accept only one system message, at
 * index 0.
 */
export function appendSystemPrompt(request: ChatRequest, text: string): ChatRequest {
  const [firstMessage, ...remainingMessages] = request.messages
  const hasSystemMessage = firstMessage?.role === 'system'
  const content = hasSystemMessage ? `${firstMessage.content}\n\n${text}` : text
  return {
    ...request,
    messages: [{ role: 'system', content }, ...(hasSystemMessage ? remainingMessages : request.messages)],
  }
}

export type ModelFinishReason = 'stop' | 'length' | 'content_filter'

/** A reply stream is any number of `text`, `reasoning` and `tool_call` chunks, followed by one `end` chunk. */
export type ChatChunk =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | { type: 'tool_call'; call: ToolCall }
  | { type: 'end'; finish: ModelFinishReason; usage: TokenUsage | null }

/** A model or server failure. `message` is user-facing. */
export class ModelError extends Error {
  readonly code: FailureCode
  /** Delay from the server's `Retry-After` header. */
  readonly retryAfterMs?: number | undefined
  /** HTTP status of the error response, if there was one. */
  readonly status?: number | undefined

  constructor(
    code: FailureCode,
    message: string,
    options?: ErrorOptions & Pick<ModelError, 'retryAfterMs' | 'status'>,
  ) {
    super(message, options)
    this.status = options?.status
    this.retryAfterMs = options?.retryAfterMs
    this.code = code
  }
}
