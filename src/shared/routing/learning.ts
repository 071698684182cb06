import type { ServingModel, Zone } from '../endpoints/models.ts'
import type { Finding } from '../privacy/findings.ts'
import type { Decision, RoleChoice } from './routing.ts'

export const LEARNER_KINDS = ['role', 'difficulty'] as const
export type LearnerKind = (typeof LEARNER_KINDS)[number]

/** Minimum number of examples required to train a fit. */
export const MIN_EXAMPLES: Record<LearnerKind, number> = { role: 20, difficulty: 40 }

/** Holdout role accuracy or difficulty APGR of the live fit (`before`) and the candidate fit (`after`). */
export interface HoldoutScores {
  examples: number
  held_back: number
  before: number
  after: number
}

export interface FitRecord extends HoldoutScores {
  id: number
  at: number
  status: 'live' | 'earlier' | 'not_better' | 'rolled_back'
}

/** The result of one training attempt. */
export type FitAttempt = { kind: LearnerKind } & (
  | ({ result: 'live' | 'not_better' } & HoldoutScores)
  | { result: 'too_few' | 'no_gap'; examples: number; held_back: number; before: null; after: null }
)

export interface LearnerState {
  fromUse: number
  fromFiles: number
  /** Sorted newest first. */
  fits: FitRecord[]
}

export interface LearningProgress {
  step: 'reading' | 'embedding' | 'fitting'
  done: number
  total: number
}

export interface LearningState extends Record<LearnerKind, LearnerState> {
  /** The model pair of the difficulty learner; empty if the settings configure no model. */
  pair: string
  progress: LearningProgress | null
}

export interface TrainingReport {
  /** `added` is the number of new or changed examples. */
  attempts: (FitAttempt & { added: number })[]
  /** One message per skipped row. */
  validationErrors: string[]
}

/** The result of routing a message without sending it. */
export interface RoutePreview {
  choice: Omit<RoleChoice, 'ms'>
  /** Whether the role comes from a re-route of a similar message. */
  corrected: boolean
  decision: Decision
  /** Whether an actual call would request a forecast from a judge. The preview does not. */
  needsJudge: boolean
  served: ServingModel | null
  findings: Finding[]
  maxZone: Zone
}

export const METRIC_NAMES: Record<LearnerKind, string> = { role: 'accuracy', difficulty: 'APGR' }

export function formatScore(kind: LearnerKind, score: number): string {
  return kind === 'role' ? `${(score * 100).toFixed(1)}%` : score.toFixed(3)
}

export function describeFitAttempt(attempt: FitAttempt): string {
  const { kind, held_back: holdoutCount } = attempt
  if (attempt.before === null) {
    return attempt.result === 'too_few'
      ? `Too few examples to test a fit: it takes about ${MIN_EXAMPLES[kind]}. They are kept for the next one.`
      : 'No fit can be tested yet: on the held-back examples the capable tier does no better than the efficient one.'
  }
  const scores = `${formatScore(kind, attempt.before)} before, ${formatScore(kind, attempt.after)} after`
  const rejectionReason = attempt.after > attempt.before ? 'That could be luck' : 'That is no better'
  const conclusion =
    attempt.result === 'live' ? 'The new fit is live.' : `${rejectionReason}, so the fit stays as it was.`
  return `Held-back ${METRIC_NAMES[kind]} on ${holdoutCount.toLocaleString('en')} examples: ${scores}. ${conclusion}`
}

export function describeLearningProgress({ step, done: completedCount, total }: LearningProgress): string {
  if (step === 'embedding') return `Embedding ${completedCount.toLocaleString('en')} of ${total.toLocaleString('en')}`
  return step === 'reading' ? 'Reading' : 'Fitting'
}
