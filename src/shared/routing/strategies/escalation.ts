import { z } from 'zod'
import type { ReviewedReply, ReviewRequest, RouteStrategy, StrategyChoice, StrategyContext } from '../route-strategy.ts'
import {
  createConfirmationsOption,
  createEscalationRequest,
  createEscalationState,
  type LatchState,
  reviewEfficientCall,
  selectLatchedTier,
} from './common/escalation-latch.ts'
import {
  addOptionIssue,
  booleanSchema,
  countSchema,
  createJudgeOptions,
  describeOption,
  positiveIntSchema,
} from './common/options.ts'

const escalationRouteSchema = z
  .strictObject({
    type: z.literal('escalation'),
    ...createJudgeOptions(15),
    judge_when: describeOption(
      'Judge when',
      'Only on signs of trouble, or after every reply.',
      z.enum(['trouble', 'always']).default('trouble'),
    ),
    confirmations: createConfirmationsOption(2),
    deescalate: describeOption(
      'Hand back',
      'Return to the efficient tier once the trouble is over.',
      booleanSchema.default(true),
    ),
    strong_min_calls: describeOption(
      'Fewest capable calls',
      'Calls that the capable tier makes before the judge considers handing back.',
      positiveIntSchema.default(3),
    ),
    release_confirmations: describeOption(
      'Confirmations to hand back',
      'Verdicts in a row that must find the trouble gone.',
      positiveIntSchema.default(2),
    ),
    strong_max_calls: describeOption(
      'Most capable calls',
      'Hand back after this many calls, whatever the judge says. Left empty, there is no limit.',
      positiveIntSchema.optional(),
    ),
    weak_cooldown_calls: describeOption(
      'Cool-down',
      'Calls that go unjudged after that limit is reached.',
      countSchema.default(0),
    ),
  })
  .superRefine(({ strong_min_calls, strong_max_calls = Infinity }, context) => {
    if (strong_max_calls >= strong_min_calls) return
    addOptionIssue(
      context,
      'strong_max_calls',
      `must be at least strong_min_calls (${strong_min_calls}), but is ${strong_max_calls}`,
    )
  })

type EscalationContext = StrategyContext<z.output<typeof escalationRouteSchema>, LatchState>

/** Returns the request that can release the latch, or null if the latest call needs no judge. */
function reviewLatchedCall(context: EscalationContext): ReviewRequest | null {
  const { route, state, session } = context
  const { escalation } = state
  if (!route.deescalate || !session.isTierEnabled('capable')) return null
  if (escalation.latchedCallCount < Math.max(2, route.strong_min_calls)) return null
  if (route.judge_when !== 'always' && (session.signals.anomaly || session.turn.lastStepFailed)) {
    escalation.verdictStreak = 0
    return null
  }
  return createEscalationRequest(context, 'STRONG_EVALUATION', (verdict) => {
    escalation.verdictStreak = verdict && !verdict.escalate ? escalation.verdictStreak + 1 : 0
    if (escalation.verdictStreak >= route.release_confirmations) state.escalation = createEscalationState()
    return null
  })
}

function reviewCall(context: EscalationContext, reply: ReviewedReply | null): ReviewRequest | null {
  if (context.state.escalation.latched) return reviewLatchedCall(context)
  return reviewEfficientCall(context, reply, { alwaysJudge: context.route.judge_when === 'always' })
}

export const escalationStrategy: RouteStrategy<typeof escalationRouteSchema, LatchState> = {
  schema: escalationRouteSchema,
  summary: 'Starts efficient, and a judge moves a stuck run up',
  usageHint: 'For work that the efficient tier usually manages. Each verdict costs a model call.',
  stateVersion: 1,
  createState: () => ({ escalation: createEscalationState() }),

  selectTier({ route, state, session }): StrategyChoice {
    const { latched, latchedCallCount } = state.escalation
    if (latched && latchedCallCount >= (route.strong_max_calls ?? Infinity)) {
      const cooldownUntilCall = session.task.callCount - 1 + route.weak_cooldown_calls
      state.escalation = { ...createEscalationState(), cooldownUntilCall }
      return { tier: 'efficient', source: 'default', reason: 'capable_limit' }
    }
    const reason = session.lastTier === 'capable' && session.turn.stepCount > 0 ? 'recovered' : 'not_escalated'
    return selectLatchedTier(state) ?? { tier: 'efficient', source: 'default', reason }
  },

  reviewReply: reviewCall,
  reviewTranscript: (context) => reviewCall(context, null),
}
