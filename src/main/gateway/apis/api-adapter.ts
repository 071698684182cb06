import type { FailureCode } from '../../../shared/endpoints/models.ts'
import type { Reply } from '../../dispatch/types.ts'
import type { ChatChunk, ChatMessage, ChatRequest } from '../../llm/chat-types.ts'

/** A request failure, which `ApiAdapter.formatError` maps to an HTTP response. */
export class GatewayError extends Error {
  readonly code: FailureCode | 'bad_request' | 'unknown_model' | 'not_found' | 'too_large' | 'token' | 'origin'
  /** Request size and context window, in tokens. Set only for code `overflow`, when known. */
  readonly sizes: { tokens: number; window: number } | undefined

  constructor(code: GatewayError['code'], message: string, sizes?: GatewayError['sizes']) {
    super(message)
    this.code = code
    this.sizes = sizes
  }
}

/** The request fields other than the message history. */
export interface RequestHead {
  model: string
  stream: boolean
  /** System messages from a top-level field, such as `system` or `instructions`. */
  system: ChatMessage[]
  options: Omit<ChatRequest, 'messages'>
  /** The session id from the request body, if any. */
  sessionId: string | null
  createEncoder(metadata: ReplyMetadata): ReplyEncoder
}

export interface ReplyMetadata {
  id: string
  /** An estimate, for APIs that report input tokens before the upstream usage is available. */
  inputTokens: number
}

/** Encodes one reply in the client's API format. The `encode*` methods return serialized server-sent events. */
export interface ReplyEncoder {
  encodeStart(): string
  encodeChunk(chunk: Exclude<ChatChunk, { type: 'end' }>): string
  /** Returns a keep-alive event for an idle stream. */
  encodePing(): string
  encodeEnd(reply: Reply): string
  /** Encodes an error that occurs after the response headers were sent. */
  encodeError(gatewayError: GatewayError): string
  /** Returns the JSON body of a non-streaming reply. */
  buildBody(reply: Reply): object
}

/**
 * Converts between one client API and the internal types. The parse methods throw a `GatewayError` that names the
 * invalid field.
 */
export interface ApiAdapter {
  name: 'chat' | 'messages' | 'responses'
  /** The body field that holds the message history, which clients resend with every call. */
  historyKey: string
  /** `fields` is the request body without `historyKey`. */
  parseHead(fields: Record<string, unknown>): RequestHead
  /**
   * Parses one history entry, or the entire history if it is not an array. Must depend only on `item`, because results
   * are cached.
   */
  parseItem(item: unknown): ChatMessage[]
  /** Maps an error to the HTTP status and body that this API's clients expect. */
  formatError(gatewayError: GatewayError): { status: number; body: object }
}
