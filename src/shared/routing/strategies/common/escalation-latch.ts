/** The latch that keeps a task on the capable tier after a judge escalates it, for the `auto` and `escalation` routes. */
import type { z } from 'zod'
import type { EscalationPhase, EscalationVerdict, JudgeOptions } from '../../judge-request.ts'
import type { ReviewedReply, ReviewOutcome, ReviewRequest, StrategyContext } from '../../route-strategy.ts'
import type { TierChoice } from '../../routing.ts'
import { describeOption, positiveIntSchema } from './options.ts'

export interface LatchState {
  /** Replaced whenever the latch is set or released, so that a pending verdict can detect the change. */
  escalation: {
    latched: boolean
    /** Number of capable-tier calls since the latch was set. */
    latchedCallCount: number
    category: string | null
    /** Number of consecutive verdicts in favor of the other tier. */
    verdictStreak: number
    /** The judge is skipped while the task's call count is at most this value. */
    cooldownUntilCall: number
  }
}

type LatchContext = StrategyContext<JudgeOptions & { confirmations: number }, LatchState>

export function createConfirmationsOption(defaultCount: number): z.ZodDefault<z.ZodInt> {
  return describeOption(
    'Confirmations',
    'Verdicts in a row that must find the same trouble before the capable tier takes over.',
    positiveIntSchema.default(defaultCount),
  )
}

export function createEscalationState(): LatchState['escalation'] {
  return { latched: false, latchedCallCount: 0, category: null, verdictStreak: 0, cooldownUntilCall: 0 }
}

/** Counts a call on the capable tier if the latch is set, else returns null. */
export function selectLatchedTier({ escalation }: LatchState): TierChoice | null {
  if (!escalation.latched) return null
  escalation.latchedCallCount++
  return { tier: 'capable', source: 'classifier', reason: escalation.latchedCallCount === 1 ? 'escalated' : 'latched' }
}

/** Passes the verdict, or null if the judge returned none, to `onVerdict`. Ignores the result if it is stale. */
export function createEscalationRequest(
  { route, state, session }: LatchContext,
  phase: EscalationPhase,
  onVerdict: (verdict: EscalationVerdict | null) => ReviewOutcome | null,
): ReviewRequest {
  const { escalation } = state
  return {
    kind: 'escalation',
    parameters: { phase },
    judgeOptions: route,
    // For an external client the judge runs in the background, so the task or latch may change during the request.
    onResult: ({ verdict }) =>
      session.isCurrentState(state) && state.escalation === escalation ? onVerdict(verdict) : null,
  }
}

/** Counts `verdict` toward `route.confirmations`. Returns whether this set the latch. */
function recordEscalationVote({ route, state, session }: LatchContext, verdict: EscalationVerdict): boolean {
  const { escalation } = state
  if (!verdict.escalate) session.resetRepeatCount()
  const isVote = verdict.escalate && verdict.category !== 'none' && verdict.new_evidence
  if (isVote) escalation.verdictStreak = verdict.category === escalation.category ? escalation.verdictStreak + 1 : 1
  else escalation.verdictStreak = 0
  escalation.category = isVote ? verdict.category : null
  if (escalation.verdictStreak < route.confirmations) return false
  state.escalation = { ...createEscalationState(), latched: true }
  return true
}

/**
 * Returns the request that can set the latch, or null if the latest call needs no judge. `reply` is null if the review
 * runs concurrently with the call.
 */
export function reviewEfficientCall(
  context: LatchContext,
  reply: ReviewedReply | null,
  { alwaysJudge }: { alwaysJudge: boolean },
): ReviewRequest | null {
  const { state, session } = context
  const { latched, cooldownUntilCall, verdictStreak } = state.escalation
  if (latched || !session.isTierEnabled('capable')) return null
  if (session.lastTier !== 'efficient' || session.task.callCount <= cooldownUntilCall) return null
  const { anomaly, hasChanges } = session.signals
  // A final reply after changes and a failing step indicates an abandoned task or a false claim of success.
  const endsOnFailure = reply?.isFinal && session.turn.lastStepFailed && hasChanges
  if (!(alwaysJudge || anomaly || verdictStreak > 0 || endsOnFailure)) return null
  return createEscalationRequest(context, 'EFFICIENT_EVALUATION', (verdict) => {
    if (!verdict || !recordEscalationVote(context, verdict)) return null
    return {
      review: { judge: 'escalation', verdict: 'escalate', text: verdict.reason },
      label: { latched: true, ...(reply?.isReplaceable && { discarded: true }) },
    }
  })
}
