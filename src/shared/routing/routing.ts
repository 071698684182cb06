import type { Tier } from '../endpoints/models.ts'

/** The mechanism that assigned a message's role. */
export type RoleSource =
  | 'classifier' // the on-device classifier was confident
  | 'llm' // LLM fallback: the classifier was not confident or not loaded
  | 'doubt' // no confident result, so the role is unchanged
  | 'continuation'
  | 'auto_off'
  | 'imported'
  | 'hook'
  | 'manual' // set by a pin, a re-route or `/role switch`

export interface RoleChoice {
  role: string
  source: RoleSource
  /** Roles by descending probability; empty if the classifier did not run. */
  ranking: { role: string; probability: number }[]
  /** Omitted for an ordinary request. */
  intent?: 'complaint' | 'small_talk'
  ms: number
}

/** The route component that determined the tier. */
export type TierSource = 'difficulty' | 'override' | 'dimensions' | 'hold' | 'classifier' | 'default'

export const TIER_REASONS = {
  easy_turn: 'This looks easy enough for the efficient tier.',
  hard_turn: 'This looks hard enough to need the capable tier.',
  continuation: 'This continues the task, so it stays on the same tier.',
  complaint: 'You wanted a better answer, so the capable tier has the rest of this task.',
  after_complaint: 'You wanted a better answer earlier in this task, so it stays on the capable tier.',
  small_talk: 'Thanks and small talk only need the efficient tier.',
  fixed_route: 'The route always uses this tier.',
  pinned_tier: 'You pinned this tier.',
  pinned_model: 'You pinned this model.',
  retry: 'You asked for a retry on this tier.',
  tier_disabled: 'The other tier is turned off.',
  hook: 'A hook chose this.',
  quiet_signals: 'Nothing in the run calls for the other tier.',
  struggling: 'The latest steps hit errors and changed little.',
  producing: 'The latest steps are steady edits, which the efficient tier can do.',
  repeated_failure: 'The same failure came back.',
  repeated_action: 'The run keeps repeating a call that gives the same result.',
  critical_error: 'A tool ran out of memory.',
  compacted: 'The conversation was just summarised, and the thread has to be picked up.',
  hold: 'The run moved up a moment ago, and stays for a few calls.',
  tests_passed: 'The tests pass, so the efficient tier takes over again.',
  recovered: 'The trouble is over, so the efficient tier takes over again.',
  warm_cache: 'A switch would mean reading a long conversation again, for little gain.',
  tool_loop: 'The route keeps one tier through a tool loop.',
  planning: 'The capable tier studies the task and plans, until the first edit.',
  handoff: 'The first edit is made, so the efficient tier carries out the plan.',
  executing: 'The efficient tier is carrying out the plan.',
  not_escalated: 'The efficient tier works until a judge finds it stuck.',
  escalated: 'A judge found the efficient tier stuck.',
  latched: 'A judge found the efficient tier stuck earlier in this task.',
  capable_limit: 'The capable tier has had its limit of calls.',
  advised: 'The efficient tier writes, and an advisor reviews.',
  redo: 'The advisor sent the last reply back.',
  likely_solved: 'A judge expects the efficient tier to succeed.',
  unlikely_solved: 'A judge doubts that the efficient tier would succeed.',
  no_verdict: 'The judge gave no forecast, so the route took its safe choice.',
  random_draw: 'The route drew this tier by chance.',
} as const
export type TierReason = keyof typeof TIER_REASONS

export type Severity = 0 | 0.3 | 0.7 | 1

/** The components of the stage score, computed from a turn's recent tool results. */
export interface SignalDimensions {
  severity: Severity
  spinning: 0 | 1
  exploring: 0 | 1
  /** In [0, 1]: the fraction of changes among reads, plans and changes. */
  production: number
}

/** A sign that a run has stalled, which triggers the escalation judge. */
export type RunAnomaly = 'repeated_failure' | 'repeated_action' | 'failing_streak' | 'critical'

/** Signals computed from a turn's most recent tool steps. */
export interface ToolSignals extends SignalDimensions {
  /** In [-1, 1]; higher values favor the capable tier. */
  score: number
  repeatedFailure: boolean
  testsPassed: boolean
  /** Whether any step of the turn made a change. */
  hasChanges: boolean
  /** Non-null only if the most recent step contributes to the anomaly. */
  anomaly: RunAnomaly | null
}

/** Summary of the tool results of one reply. */
export interface NextSignals {
  severity: Severity
  tests: 'pass' | 'fail' | 'none'
  /** Whether a result repeats the fingerprint of an earlier failure. */
  repeat: boolean
}

export type AdvisorVerdict = 'approve' | 'redo' | 'failed'

/** The tier selection for one model call. */
export interface Decision {
  id: string
  route: string
  tier: Tier
  source: TierSource
  reason: TierReason
  /** In [0, 1], higher where the capable tier gains more. */
  difficulty: number | null
  /** The difficulty above which the route selects the capable tier. */
  threshold: number | null
  /** The stage score of `dimensions`, in [-1, 1]. Higher values favor the capable tier. */
  score: number
  dimensions: SignalDimensions
  ms: number
}

export type TierChoice = Pick<Decision, 'tier' | 'source' | 'reason'>

export type ClassifierStatus =
  | { state: 'loading' }
  | { state: 'downloading'; completed: number; total: number }
  | { state: 'converting'; completed: number; total: number }
  | { state: 'ready' }
  | { state: 'failed'; error: string }
