import type { z } from 'zod'
import type { ReplyReview } from '../chat/conversation.ts'
import type { Tier } from '../endpoints/models.ts'
import type { JudgeRequest } from './judge-request.ts'
import type { AdvisorVerdict, NextSignals, TierChoice, TierReason, ToolSignals } from './routing.ts'

/** The values that a strategy may set at the start of a turn. The session stores them, so they survive a route change. */
export interface TurnParameters {
  difficulty: number | null
  /** The turn's default tier, which a continuation can inherit. */
  tier: Tier
  /** The reason for `tier`. */
  reason: TierReason
  /** Makes seeded random values differ between user messages. */
  salt: string
}

export interface TurnProgress {
  stepCount: number
  /** Whether the most recent step ended in an error or failing tests. */
  lastStepFailed: boolean
  /** Number of consecutive steps that repeated an action. */
  repeatCount: number
  /** Number of steps with a change since the last failing step. */
  editCount: number
}

export interface TaskProgress {
  turnCount: number
  /** Includes the call whose tier is being selected. */
  callCount: number
  toolResultCount: number
}

/** A strategy's access to the route session. Each read returns the current value, also in a judge callback. */
export interface SessionView {
  readonly task: Readonly<TaskProgress>
  readonly turn: Readonly<TurnParameters & TurnProgress>
  readonly signals: ToolSignals
  /** The tier of the most recent call. */
  readonly lastTier: Tier | null
  /** Whether a compaction occurred since the last decision. */
  readonly compacted: boolean
  isTierEnabled(tier: Tier): boolean
  /** Returns the number of prompt tokens that `tier` has cached, or 0 if its cache has expired. */
  getWarmTokenCount(tier: Tier): number
  /** Returns false if `state` was replaced, because a new task started or the route changed. */
  isCurrentState(state: unknown): boolean
  /** Sets `turn.repeatCount` to 0, for a repetition that is intentional, such as polling. */
  resetRepeatCount(): void
  computeSha256(text: string, encoding: 'base64' | 'hex'): string
}

export interface StrategyContext<Route, State> {
  /** The route's options, with the quality setting applied. */
  route: Route
  /** The strategy's private state for the current task. The strategy mutates it in place. */
  state: State
  session: SessionView
}

interface TurnStart {
  text: string
  difficulty: number
  /** The previous turn if this turn continues its task, else null. */
  previousTurn: Readonly<TurnParameters> | null
}

interface ToolStep extends NextSignals {
  /** Whether the step contains a successful write or edit. */
  changed: boolean
}

export interface StrategyChoice extends TierChoice {
  /** Reported as `Decision.threshold`. */
  threshold?: number
  /** Stored as `turn.tier` unless the call is pinned. Defaults to the selected tier. */
  turnTier?: Tier
}

/** Text that a strategy adds to one outgoing request. */
export interface StrategyNotes {
  /** Appended to the system prompt. */
  system?: string | undefined
  /** Appended after the last message. */
  user?: string | undefined
}

export interface ReviewedReply {
  text: string
  /** Whether the reply has no tool calls. */
  isFinal: boolean
  /** Whether the caller can still discard the reply. */
  isReplaceable: boolean
}

export interface ReviewOutcome {
  review: ReplyReview
  /** The fields to set on the label of the reviewed call. */
  label: { advisor?: AdvisorVerdict; latched?: boolean; discarded?: boolean }
  /** The strategy's part of the advisor hook event. */
  advisorEvent?: { trigger: string; verdict: AdvisorVerdict; discarded_chars: number }
}

/** A judge request whose callback returns null if there is no review to record. */
export type ReviewRequest = JudgeRequest<ReviewOutcome | null>

/** Holds if the option `key` has `value`. */
export interface OptionCondition {
  key: string
  value: string | boolean
}

export type RouteSchema = z.ZodObject<{ type: z.ZodLiteral<string> }, z.core.$strict>

/**
 * Defines one route type: its settings, its descriptions and its tier selection. A strategy performs no I/O. To add a
 * route type, implement this in `strategies/` and list it in `strategies/index.ts`.
 */
export interface RouteStrategy<Schema extends RouteSchema, State, Route = z.output<Schema>> {
  /** Validates the route's settings and defines its form. `{ type }` alone must be valid. */
  schema: Schema
  /** One line for the route picker, without a final period. */
  summary: string
  /** Says when to choose the route. */
  usageHint: string
  /** Maps an option key to the condition under which it takes effect. The form hides the option otherwise. */
  optionConditions?: Record<string, OptionCondition>
  /** True if the route never chooses between tiers, so that complaints and small talk don't change its tier. */
  isFixed?: true
  /** Shifts the route's thresholds. `bias` ranges from -1 (lowest cost) to 1 (highest quality). */
  applyQualityBias?(route: Route, bias: number): Route
  /** Describes the threshold that `applyQualityBias` shifts. */
  describeThreshold?(route: Route): string

  /** Increment when the shape of `State` changes. */
  stateVersion: number
  /** Returns the JSON-serializable state of a new task. */
  createState(): State
  /** Converts a state stored with an older `version`. If omitted, such a state is replaced by `createState()`. */
  upgradeState?(state: unknown, version: number): State

  /** Returns the turn parameters that differ from their defaults. */
  onTurnStart?(context: StrategyContext<Route, State>, turn: TurnStart): Partial<TurnParameters> | undefined
  onToolResults?(context: StrategyContext<Route, State>, step: ToolStep): void
  /** Returns the judge request that must complete before `selectTier`, or null. Only its callback may mutate state. */
  requestForecast?(context: StrategyContext<Route, State>): JudgeRequest<void> | null
  /**
   * Selects the tier of one call, before pins and toggles are applied. `inputTokens` is 0 if the size is unknown.
   * Not called for small talk or after a complaint, nor are the methods that consult a judge or add notes.
   */
  selectTier(context: StrategyContext<Route, State>, inputTokens: number): StrategyChoice
  /** Returns whether a switch to the efficient tier costs too much prefill to make for small talk. Must not mutate state. */
  shouldKeepWarmTier?(context: StrategyContext<Route, State>, inputTokens: number): boolean
  /** Called once for each request that is sent, with the final `reason`. Not called when a history is replayed. */
  takeNotes?(
    context: StrategyContext<Route, State>,
    call: { reason: TierReason; didSwitchTier: boolean },
  ): StrategyNotes

  /**
   * Reviews a complete reply, directly or through a judge. This and the following methods are not called for a call
   * whose tier was forced.
   */
  reviewReply?(context: StrategyContext<Route, State>, reply: ReviewedReply): ReviewOutcome | ReviewRequest | null
  /** Returns whether an external client's reply must be buffered and passed to `reviewReply`. */
  shouldBufferReply?(context: StrategyContext<Route, State>): boolean
  /** Returns a review of the transcript that runs concurrently with an external client's unbuffered call, or null. */
  reviewTranscript?(context: StrategyContext<Route, State>): ReviewRequest | null
}
