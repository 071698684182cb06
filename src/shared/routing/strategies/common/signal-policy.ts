/** Tier selection by tool signals, for the `auto` and `stage` routes. */
import type { z } from 'zod'
import type { Tier } from '../../../endpoints/models.ts'
import type { SessionView, StrategyContext, StrategyNotes } from '../../route-strategy.ts'
import type { TierChoice, TierReason } from '../../routing.ts'
import { addOptionIssue, countSchema, describeOption, handoffNotesOption } from './options.ts'

/** For each picker, the maximum stage score magnitude toward the other tier, and a default `threshold` below it. */
export const PICKERS = {
  efficient_first: { maxScore: Math.tanh(0.5 * (1 / 0.7 + 1)), threshold: 0.5 },
  capable_first: { maxScore: Math.tanh(0.5), threshold: 0.4 },
}

const ESCALATION_NOTE =
  "[You are taking over from a smaller model that was not getting on. Work out from the results above why its attempts failed before you try again, and don't take its conclusions on trust.]"
const DEESCALATION_NOTE =
  '[A stronger model has dealt with the difficulty above. Keep its approach and finish what is left of the request.]'

const HANDOFF_NOTES: Partial<Record<TierReason, string>> = {
  struggling: ESCALATION_NOTE,
  repeated_failure: ESCALATION_NOTE,
  repeated_action: ESCALATION_NOTE,
  critical_error: ESCALATION_NOTE,
  escalated: ESCALATION_NOTE,
  tests_passed: DEESCALATION_NOTE,
  recovered: DEESCALATION_NOTE,
}

export const tierSwitchOptions = {
  hold_turns: describeOption('Hold', 'Calls that stay on the capable tier after a move up.', countSchema.default(2)),
  warm_tokens: describeOption(
    'Cache worth keeping',
    'A switch of small gain is not made if the other tier would have to read more new tokens than this.',
    countSchema.default(32_000),
  ),
  handoff_notes: handoffNotesOption,
}

export interface HoldState {
  /** Number of further calls that stay on the capable tier. */
  remainingHoldCalls: number
}

type SignalContext = StrategyContext<z.output<z.ZodObject<typeof tierSwitchOptions>>, HoldState>

/** A route's parameters for one call of `selectTierBySignals`. */
export interface SignalPolicy {
  /** The score magnitude above which the score selects the tier. */
  confidenceThreshold: number
  /** Applies if no signal selects a tier. */
  defaultChoice: TierChoice
  /** Selects the capable tier regardless of the score. Only a compaction takes precedence. */
  overrideReason?: TierReason | null
  /** Whether to ignore the failures among the recent results. */
  ignoreFailures?: boolean
  /** Applies if the score selects no tier. */
  progressChoice?: TierChoice | null
  /** Blocks every tier switch other than an override. */
  switchBlockReason?: TierReason | null
  /** Whether `warm_tokens` also blocks a score-based switch to the capable tier. */
  cacheBlocksEscalation?: boolean
}

/** Adds an issue if the score magnitude, which is at most `maxScore`, can never exceed `threshold`. */
export function validateConfidenceThreshold(threshold: number, maxScore: number, context: z.RefinementCtx): void {
  if (threshold < maxScore) return
  const maxThreshold = Math.floor(maxScore * 100) / 100
  addOptionIssue(
    context,
    'confidence_threshold',
    `the signals never get this strong (${threshold}); use ${maxThreshold} or less`,
  )
}

function getOverrideReason({ compacted, signals }: SessionView, policy: SignalPolicy): TierReason | null {
  if (compacted) return 'compacted'
  if (policy.overrideReason) return policy.overrideReason
  if (policy.ignoreFailures) return null
  if (signals.severity === 1) return 'critical_error'
  return signals.repeatedFailure ? 'repeated_failure' : null
}

function selectTierByScore({ signals: { score } }: SessionView, policy: SignalPolicy): TierChoice | null {
  if (Math.abs(score) <= policy.confidenceThreshold) return null
  if (score < 0) return { tier: 'efficient', source: 'dimensions', reason: 'producing' }
  return policy.ignoreFailures ? null : { tier: 'capable', source: 'dimensions', reason: 'struggling' }
}

/** Returns whether a switch to `tier` leaves a warm prompt cache and prefills more than `warm_tokens`. */
function exceedsWarmTokens({ route, session }: SignalContext, tier: Tier, inputTokens: number): boolean {
  const { lastTier } = session
  if (lastTier === null || lastTier === tier || session.getWarmTokenCount(lastTier) === 0) return false
  return inputTokens - session.getWarmTokenCount(tier) > route.warm_tokens
}

export function shouldKeepWarmTier(context: SignalContext, inputTokens: number): boolean {
  return exceedsWarmTokens(context, 'efficient', inputTokens)
}

/** Returns a choice of the last tier if the switch to `preferred.tier` is blocked, else null. */
function blockTierSwitch(
  context: SignalContext,
  policy: SignalPolicy,
  preferred: TierChoice,
  inputTokens: number,
): TierChoice | null {
  const { lastTier } = context.session
  if (lastTier === null || lastTier === preferred.tier) return null
  if (policy.switchBlockReason) return { tier: lastTier, source: 'hold', reason: policy.switchBlockReason }
  const isSmallGain =
    preferred.tier === 'efficient' || (policy.cacheBlocksEscalation && preferred.source === 'dimensions')
  return isSmallGain && exceedsWarmTokens(context, preferred.tier, inputTokens)
    ? { tier: lastTier, source: 'hold', reason: 'warm_cache' }
    : null
}

/** Returns whether no override, hold or score determines the tier of the next call. */
export function areSignalsNeutral({ state, session }: SignalContext, policy: SignalPolicy): boolean {
  return (
    !getOverrideReason(session, policy) &&
    (state.remainingHoldCalls === 0 || session.signals.testsPassed) &&
    !selectTierByScore(session, policy)
  )
}

/** Precedence: overrides, the hold, the score, `policy.progressChoice`, then `policy.defaultChoice`. */
export function selectTierBySignals(context: SignalContext, policy: SignalPolicy, inputTokens: number): TierChoice {
  const { route, state, session } = context
  const { testsPassed } = session.signals
  if (testsPassed) state.remainingHoldCalls = 0
  const overrideReason = getOverrideReason(session, policy)
  if (overrideReason) {
    state.remainingHoldCalls = route.hold_turns
    return { tier: 'capable', source: 'override', reason: overrideReason }
  }
  if (state.remainingHoldCalls > 0) {
    state.remainingHoldCalls--
    return { tier: 'capable', source: 'hold', reason: 'hold' }
  }
  const signalChoice = selectTierByScore(session, policy) ?? policy.progressChoice
  const preferred = signalChoice ?? policy.defaultChoice
  const blockedChoice = blockTierSwitch(context, policy, preferred, inputTokens)
  if (blockedChoice) return blockedChoice
  if (signalChoice?.tier === 'capable') state.remainingHoldCalls = route.hold_turns
  const isDeescalation =
    !signalChoice && preferred.tier === 'efficient' && session.lastTier === 'capable' && session.turn.stepCount > 0
  return isDeescalation ? { ...preferred, reason: testsPassed ? 'tests_passed' : 'recovered' } : preferred
}

export function getHandoffNotes(
  { route }: SignalContext,
  { reason, didSwitchTier }: { reason: TierReason; didSwitchTier: boolean },
): StrategyNotes {
  return didSwitchTier && route.handoff_notes ? { user: HANDOFF_NOTES[reason] } : {}
}
