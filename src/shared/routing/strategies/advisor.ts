import { RE2JS } from 're2js'
import { z } from 'zod'
import { validatePatternSyntax } from '../../privacy/patterns.ts'
import type { Advice, JudgeResult } from '../judge-request.ts'
import type {
  ReviewedReply,
  ReviewOutcome,
  ReviewRequest,
  RouteStrategy,
  StrategyChoice,
  StrategyContext,
  StrategyNotes,
} from '../route-strategy.ts'
import { addOptionIssue, countSchema, createJudgeOptions, describeOption, positiveIntSchema } from './common/options.ts'

/** Number of failed reviews after which reviews are disabled for the task. */
const MAX_FAILURES = 3
const ADVICE_NOTE =
  "A reviewer has looked at your work so far. Take in the points below, then go on and deliver what the user asked for. Don't answer the reviewer."

const advisorRouteSchema = z
  .strictObject({
    type: z.literal('advisor'),
    ...createJudgeOptions(60),
    trigger: describeOption(
      'Review',
      'A reply that calls no tool, or one that matches the pattern.',
      z.enum(['no_tool_call', 'pattern']).default('no_tool_call'),
    ),
    pattern: describeOption(
      'Pattern',
      'An RE2 regular expression, for the pattern trigger.',
      z.string().min(1).max(1000).optional(),
    ),
    max_reviews: describeOption('Reviews', 'The most reviews for one task.', positiveIntSchema.default(1)),
    gate_min_tool_results: describeOption(
      'Fewest tool results',
      'A final reply is reviewed only once the task has this many.',
      countSchema.default(0),
    ),
    gate_stall_turns: describeOption(
      'Stall check',
      'One extra review once a task has taken this many replies. 0 turns it off.',
      countSchema.default(0),
    ),
    transcript_max_chars: describeOption(
      'Transcript limit',
      "The most characters that the advisor reads. Its model's window may allow fewer.",
      z.int().min(256).default(200_000),
    ),
  })
  .superRefine(({ trigger, pattern }, context) => {
    const missingPatternError = trigger === 'pattern' ? 'a pattern is required when the trigger is "pattern"' : null
    const validationError = pattern === undefined ? missingPatternError : validatePatternSyntax(pattern)
    if (validationError) addOptionIssue(context, 'pattern', validationError)
  })

interface AdvisorState {
  reviewCount: number
  failureCount: number
  stallChecked: boolean
  /** Whether the advisor rejected the last reply. */
  isRedoPending: boolean
  /** Advice received after its reply was delivered. It is added to the next request. */
  pendingAdvice: string | null
}

type AdvisorRoute = z.output<typeof advisorRouteSchema>
type AdvisorContext = StrategyContext<AdvisorRoute, AdvisorState>
type ReviewTrigger = AdvisorRoute['trigger'] | 'stall'

function hasReviewBudget({ route, state, session }: AdvisorContext): boolean {
  const hasEnoughResults = route.trigger === 'pattern' || session.task.toolResultCount >= route.gate_min_tool_results
  return hasEnoughResults && state.reviewCount < route.max_reviews
}

function isStalled({ route, state, session }: AdvisorContext): boolean {
  return route.gate_stall_turns > 0 && !state.stallChecked && session.task.callCount >= route.gate_stall_turns
}

/** Returns whether the reply to the latest call is eligible for review, without inspecting its text. */
function canReview(context: AdvisorContext): boolean {
  return context.state.failureCount < MAX_FAILURES && (hasReviewBudget(context) || isStalled(context))
}

/** Reserves a review and returns its trigger, or returns null if `reply` matches no trigger. */
function reserveReview(context: AdvisorContext, reply: ReviewedReply): ReviewTrigger | null {
  const { route, state } = context
  if (!canReview(context)) return null
  if (
    hasReviewBudget(context) &&
    (route.trigger === 'pattern' ? RE2JS.compile(route.pattern ?? '').test(reply.text) : reply.isFinal)
  ) {
    state.reviewCount++
    return route.trigger
  }
  if (!isStalled(context)) return null
  state.stallChecked = true
  return 'stall'
}

/** Returns the review in `result`, or null if the judge was skipped. Refunds a review that produced no verdict. */
function resolveReview(
  state: AdvisorState,
  trigger: ReviewTrigger,
  result: JudgeResult<Advice>,
): Advice | { verdict: 'failed'; text: string } | null {
  if (result.verdict) return result.verdict
  if (trigger === 'stall') state.stallChecked = false
  else state.reviewCount--
  if (result.reason === 'skipped') return null
  state.failureCount++
  return { verdict: 'failed', text: result.detail }
}

function reviewReply(context: AdvisorContext, reply: ReviewedReply): ReviewRequest | null {
  const { route, state } = context
  const trigger = reserveReview(context, reply)
  if (!trigger) return null
  return {
    kind: 'advisor',
    parameters: { maxChars: route.transcript_max_chars },
    judgeOptions: route,
    onResult(result, { omittedChars }): ReviewOutcome | null {
      const review = resolveReview(state, trigger, result)
      if (!review) return null
      const { verdict, text } = review
      const discarded = verdict === 'redo' && reply.isReplaceable
      if (discarded) state.isRedoPending = true
      else if (verdict === 'redo') state.pendingAdvice = text
      return {
        review: { judge: 'advisor', verdict, text },
        label: { advisor: verdict, discarded },
        advisorEvent: { trigger, verdict, discarded_chars: omittedChars },
      }
    },
  }
}

export const advisorStrategy: RouteStrategy<typeof advisorRouteSchema, AdvisorState> = {
  schema: advisorRouteSchema,
  summary: 'The efficient tier works, and a judge reviews the result',
  usageHint: 'For results that are worth a second look. Each review adds a wait at the end.',
  stateVersion: 1,
  optionConditions: { pattern: { key: 'trigger', value: 'pattern' } },
  createState: () => ({
    reviewCount: 0,
    failureCount: 0,
    stallChecked: false,
    isRedoPending: false,
    pendingAdvice: null,
  }),

  onTurnStart({ state }): undefined {
    state.isRedoPending = false
  },

  selectTier({ state }): StrategyChoice {
    const reason = state.isRedoPending ? 'redo' : 'advised'
    state.isRedoPending = false
    return { tier: 'efficient', source: 'default', reason }
  },

  takeNotes({ state }): StrategyNotes {
    const { pendingAdvice } = state
    state.pendingAdvice = null
    return pendingAdvice ? { user: `${ADVICE_NOTE}\n\n${pendingAdvice}` } : {}
  },

  reviewReply,
  shouldBufferReply: canReview,
}
