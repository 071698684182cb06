import type {
  FailedAttempt,
  FailureCode,
  ModelId,
  ServingModel,
  Tier,
  TokenUsage,
  ToolCall,
  Zone,
} from '../../shared/endpoints/models.ts'
import type { ProviderCapabilities } from '../../shared/endpoints/provider-capabilities.ts'
import type { Finding } from '../../shared/privacy/findings.ts'
import type { PassthroughRequest, RawResponseChunk } from '../endpoints/providers/openai/passthrough.ts'
import type { ChatChunk, ChatRequest, ModelFinishReason } from '../llm/chat-types.ts'
import type { RequestSize } from '../llm/token-estimates.ts'

/** A tier, which fails over to the other tier unless `pinned`, or a single model without failover. */
export type Target = { tier: Tier; pinned: boolean } | { model: ModelId }

type CallPurpose =
  | 'reply'
  | 'classifier'
  | 'judge'
  | 'summary'
  | 'speed_test'
  | 'side_question'
  | `plugin_side_question:${string}`
  | 'connection_test'

export interface Call {
  purpose: CallPurpose
  target: Target
  request: ChatRequest
  /** The least trusted zone that may receive this request. The privacy policy may lower it. */
  maxZone: Zone
  /** Precomputed result of `PrivacyPolicy.scanTexts` for all request text. When set, the request is not rescanned. */
  findings?: readonly Finding[]
  /** Precomputed size of `request`. */
  size?: RequestSize
  /** Appended to the system prompt for a model without tool support. */
  noToolsPrompt?: string | undefined
  /** The client's original request body, used when the endpoint implements the same API. */
  verbatim?: PassthroughRequest
  /** Returns a promise while the consumer applies backpressure; otherwise undefined. */
  waitForDrain?(): Promise<unknown> | undefined
  /** Set for gateway calls, which have no stored conversation and record their own usage. */
  externalCaller?: { recordUsage(record: UsageRecord): void }
  /** The conversation that usage is attributed to. */
  conversationId: string | null
  sessionId: string | null
  /** The turn that usage is attributed to, if any. */
  turnId?: string
  /** The agent run that this call belongs to, if any. */
  runId?: string
  /** Aborting closes the upstream connection immediately. */
  signal: AbortSignal
  onEvent?: (event: DispatchEvent) => void
}

export type DispatchEvent =
  /** The request is about to be sent to `model`. */
  | { type: 'trying'; model: ModelId }
  /**
   * Emitted once, just before the first output. No failover occurs after it.
   * `withoutTools` is set if the model was sent `noToolsPrompt`.
   */
  | { type: 'serving'; served: ServingModel; attempts: FailedAttempt[]; withoutTools?: true }
  | Exclude<ChatChunk, { type: 'end' }>
  /** Emitted only for a `verbatim` call, before the chunks parsed from it. */
  | RawResponseChunk

/** The result of a call, including any partial output. */
export interface Reply {
  finish: ModelFinishReason | 'stopped' | 'failed'
  /** Set when the call failed. If every candidate failed, `message` lists each one's error. */
  error: { code: FailureCode; message: string } | null
  /** Set when a server rejected an external caller's request with status 400 or 422. */
  rejected?: true
  text: string
  reasoning: string
  toolCalls: ToolCall[]
  served: ServingModel | null
  /** Whether the request had findings, including released ones. */
  pii: boolean
  attempts: FailedAttempt[]
  usage: TokenUsage | null
  firstTokenMs: number | null
  durationMs: number
}

/** Recorded once per call that produced model output. */
export interface UsageRecord {
  purpose: CallPurpose
  conversationId: string | null
  sessionId: string | null
  turnId: string | null
  served: ServingModel
  usage: TokenUsage | null
  durationMs: number
}

/** The single entry point for model requests. No other code may call an endpoint's chat API. */
export interface Dispatch {
  /** Never rejects: a failure or abort is reported in `Reply.finish`. */
  send(call: Call): Promise<Reply>
  /**
   * Returns the model that would currently serve `target`, or null. Sends no prompt text, and skips failed or slow
   * endpoints.
   */
  predictModel(target: Target, conversationId?: string | null): Promise<ServingModel | null>
  /** Returns the capabilities of the endpoint `endpointName`, or undefined if the settings have no such endpoint. */
  getCapabilities(endpointName: string): ProviderCapabilities | undefined
}
