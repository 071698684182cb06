import { z } from 'zod'
import type { RouteStrategy, SessionView, StrategyChoice, TurnParameters } from '../route-strategy.ts'
import type { TierChoice } from '../routing.ts'
import {
  createConfirmationsOption,
  createEscalationState,
  type LatchState,
  reviewEfficientCall,
  selectLatchedTier,
} from './common/escalation-latch.ts'
import { createJudgeOptions, describeOption, ratioSchema, shiftThreshold } from './common/options.ts'
import {
  getHandoffNotes,
  type HoldState,
  PICKERS,
  type SignalPolicy,
  selectTierBySignals,
  shouldKeepWarmTier,
  tierSwitchOptions,
  validateConfidenceThreshold,
} from './common/signal-policy.ts'

/** The difficulty scale is calibrated so that the capable tier is cost-effective above 0.5. */
const DEFAULT_DIFFICULTY_THRESHOLD = 0.5
/**
 * The first repeated action triggers the judge. Unless its verdict resets the count, the second overrides the tier
 * directly.
 */
const REPEAT_OVERRIDE_THRESHOLD = 2
/** The first two edits are often a temporary script and the actual fix, which still needs the capable tier. */
const DEESCALATION_EDIT_COUNT = 3

const autoRouteSchema = z
  .strictObject({
    type: z.literal('auto'),
    threshold: describeOption(
      'Difficulty threshold',
      'A turn harder than this starts on the capable tier.',
      ratioSchema.default(DEFAULT_DIFFICULTY_THRESHOLD),
    ),
    confidence_threshold: describeOption(
      'Signal threshold',
      'How strong the signals from tools must be to change the tier.',
      ratioSchema.default(PICKERS.efficient_first.threshold),
    ),
    ...tierSwitchOptions,
    ...createJudgeOptions(15),
    confirmations: createConfirmationsOption(1),
  })
  .superRefine((route, context) =>
    validateConfidenceThreshold(route.confidence_threshold, PICKERS.efficient_first.maxScore, context),
  )

/** De-escalates a capable turn after `DEESCALATION_EDIT_COUNT` edit steps, until a step fails. */
function selectTierByProgress({ turn }: SessionView): TierChoice | null {
  const shouldDeescalate = turn.tier === 'capable' && turn.editCount >= DEESCALATION_EDIT_COUNT
  return shouldDeescalate ? { tier: 'efficient', source: 'dimensions', reason: 'producing' } : null
}

function createSignalPolicy(confidenceThreshold: number, session: SessionView): SignalPolicy {
  const { turn, signals } = session
  return {
    confidenceThreshold,
    defaultChoice: { tier: turn.tier, source: 'difficulty', reason: turn.reason },
    overrideReason: turn.repeatCount >= REPEAT_OVERRIDE_THRESHOLD ? 'repeated_action' : null,
    // Passing tests resolve earlier failures that are still among the recent results.
    ignoreFailures: signals.testsPassed,
    progressChoice: selectTierByProgress(session),
    cacheBlocksEscalation: true,
  }
}

export const autoStrategy: RouteStrategy<typeof autoRouteSchema, HoldState & LatchState> = {
  schema: autoRouteSchema,
  summary: 'Estimates how hard each turn is, and moves up when a run struggles',
  usageHint: 'The one to start with: it suits both chat and work with tools.',
  stateVersion: 1,
  applyQualityBias: (route, bias) => ({ ...route, threshold: shiftThreshold(route.threshold, -bias) }),
  describeThreshold: (route) => `capable above a difficulty of ${route.threshold.toFixed(2)}`,
  createState: () => ({ remainingHoldCalls: 0, escalation: createEscalationState() }),

  onTurnStart({ route }, { difficulty, previousTurn }): Partial<TurnParameters> {
    // A continuation such as "and now prove it" can raise the tier but never lowers it.
    if (difficulty > route.threshold) return { tier: 'capable', reason: 'hard_turn' }
    if (!previousTurn) return { tier: 'efficient', reason: 'easy_turn' }
    const maxDifficulty = Math.max(difficulty, previousTurn.difficulty ?? 0)
    return { tier: previousTurn.tier, reason: 'continuation', difficulty: maxDifficulty }
  },

  onToolResults({ state }, { tests }): void {
    if (state.escalation.latched && tests === 'pass') state.escalation = createEscalationState()
  },

  selectTier(context, inputTokens): StrategyChoice {
    const { route, state, session } = context
    const { tier, source, reason } =
      selectLatchedTier(state) ??
      selectTierBySignals(context, createSignalPolicy(route.confidence_threshold, session), inputTokens)
    // A switch based on signals is temporary, so the turn keeps its default tier.
    return { tier, source, reason, threshold: route.threshold, turnTier: session.turn.tier }
  },

  shouldKeepWarmTier,
  takeNotes: getHandoffNotes,
  reviewReply: (context, reply) => reviewEfficientCall(context, reply, { alwaysJudge: false }),
  reviewTranscript: (context) => reviewEfficientCall(context, null, { alwaysJudge: false }),
}
