import type { FailureCode, ModelId, Tier } from '../endpoints/models.ts'
import type { TierReason } from '../routing/routing.ts'

export const DEFAULT_GATEWAY_PORT = 11480

/** Metadata of one gateway call, for the traffic list. Contains no message text. */
export interface GatewayCall {
  id: string
  startedAt: number
  /** The `User-Agent` header, truncated. */
  client: string
  api: 'chat' | 'messages' | 'responses'
  sessionId: string
  /** The request's `model` field. */
  route: string
  status: 'running' | 'completed' | 'stopped' | 'failed'
  error: FailureCode | 'refused' | null
  tier: Tier | null
  reason: TierReason | null
  model: ModelId | null
  pii: boolean
  promptTokens: number | null
  completionTokens: number | null
  durationMs: number | null
}
