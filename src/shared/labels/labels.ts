import type { Feedback, TurnOutcome } from '../chat/conversation.ts'
import type { FailureCode, Tier, Zone } from '../endpoints/models.ts'
import type {
  AdvisorVerdict,
  NextSignals,
  RoleSource,
  Severity,
  SignalDimensions,
  TierReason,
  TierSource,
} from '../routing/routing.ts'

/** A routing decision and its outcome, in the export format. Contains only codes and numbers, never message text. */
export interface Label extends SignalDimensions {
  decision: string
  /** ISO 8601, UTC. */
  at: string
  origin: 'chat' | 'gateway'
  conversation: string | null
  /** 1-based task number within the session. */
  task: number | null
  turn: string | null
  /** Id of the assistant message that this decision produced. */
  message: string | null
  role: string | null
  role_source: RoleSource | null
  role_probability: number | null
  role_ms: number | null
  route: string
  /** The tier that the route selected. `served_tier` differs after a failover to the other tier. */
  tier: Tier
  source: TierSource
  reason: TierReason
  difficulty: number | null
  threshold: number | null
  score: number
  ms: number
  /** Whether the request had findings. Null until the call has ended. */
  pii: boolean | null
  served_tier: Tier | null
  endpoint: string | null
  model: string | null
  zone: Zone | null
  /** Number of candidate models that failed or were skipped. */
  fallbacks: number | null
  error: FailureCode | null
  prompt_tokens: number | null
  completion_tokens: number | null
  cached_tokens: number | null
  first_token_ms: number | null
  duration_ms: number | null
  /** Signals from the reply's tool results; null if it had none. */
  next_severity: Severity | null
  next_tests: NextSignals['tests'] | null
  next_repeat: boolean | null
  advisor: AdvisorVerdict | null
  /** Whether a judge escalated this turn to the capable tier. */
  latched: boolean
  /** Whether the reply was superseded. */
  discarded: boolean
  /** Null while the turn runs. */
  outcome: TurnOutcome | null
  /** The user's thumb, or `rejected` if there is none and the user's next message was a complaint. */
  feedback: Feedback | 'rejected' | null
  /** The role that the user rerouted this message to. */
  rerouted_to: string | null
  /** The tier that the user retried this message on. */
  retried_on: Tier | null
}

export interface LabelPage {
  /** Newest first. */
  labels: Label[]
  /** Number of matching labels across all pages. */
  total: number
  /** Cursor to pass as `before` for the next page; null on the last page. */
  next: number | null
}
