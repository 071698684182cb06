/** Descriptions of judge queries. A strategy creates them, and the main process builds the prompts and sends them. */
import type { Tier } from '../endpoints/models.ts'

export type EscalationPhase = 'EFFICIENT_EVALUATION' | 'STRONG_EVALUATION'

export const ESCALATION_CATEGORIES = [
  'none',
  'repetition',
  'false_progress',
  'drift',
  'desperation',
  'capability_gap',
] as const

export interface EscalationVerdict {
  reason: string
  category: (typeof ESCALATION_CATEGORIES)[number]
  new_evidence: boolean
  escalate: boolean
}

export interface Advice {
  verdict: 'approve' | 'redo'
  text: string
}

/** The route options that the forecast query reads. */
export interface ForecastOptions {
  base_threshold: number
  threshold_step: number
  recent_turn_window: number
}

/** The route options that select the judge and its timeout in seconds. */
export interface JudgeOptions {
  judge: string
  judge_timeout: number
}

/** The parameters and the verdict of each query kind. */
export interface JudgeQueryTypes {
  forecast: { parameters: ForecastOptions; verdict: Tier }
  escalation: { parameters: { phase: EscalationPhase }; verdict: EscalationVerdict }
  advisor: { parameters: { maxChars: number }; verdict: Advice }
}
export type JudgeQueryKind = keyof JudgeQueryTypes

/**
 * `skipped` is not a judge failure: the judge is disabled, its circuit breaker is open, its zone is not allowed, or the
 * turn was aborted.
 */
export type JudgeResult<Verdict> =
  { verdict: Verdict } | { verdict: null; reason: 'skipped' | 'failed'; detail: string }

interface JudgeCallDetails {
  /** Number of transcript characters that the query reports as truncated. */
  omittedChars: number
  /** Whether the turn was aborted before the result arrived. */
  aborted: boolean
}

/** A query that a strategy needs, with the callback that consumes its result and produces an `Outcome`. */
export type JudgeRequest<Outcome, Kinds extends JudgeQueryKind = JudgeQueryKind> = {
  [Kind in Kinds]: {
    kind: Kind
    parameters: JudgeQueryTypes[Kind]['parameters']
    judgeOptions: JudgeOptions
    onResult(result: JudgeResult<JudgeQueryTypes[Kind]['verdict']>, details: JudgeCallDetails): Outcome
  }
}[Kinds]
