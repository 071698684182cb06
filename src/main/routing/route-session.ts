import { randomUUID } from 'node:crypto'
import type { Tier } from '../../shared/endpoints/models.ts'
import type { JudgeRequest } from '../../shared/routing/judge-request.ts'
import { applyQualitySetting } from '../../shared/routing/quality.ts'
import type {
  ReviewedReply,
  ReviewOutcome,
  ReviewRequest,
  SessionView,
  StrategyChoice,
  StrategyContext,
  StrategyNotes,
} from '../../shared/routing/route-strategy.ts'
import { type AnyRouteStrategy, getRouteStrategy, type Route } from '../../shared/routing/routes.ts'
import type { Decision, NextSignals, TierReason, ToolSignals } from '../../shared/routing/routing.ts'
import { getEnabledTiers, type Settings } from '../../shared/settings/settings.ts'
import type { MessageClassification, MessageIntent } from '../classification/message-classifier.ts'
import type { Target } from '../dispatch/types.ts'
import { getElapsedMs } from '../util/timing.ts'
import { applyTierOverrides, getRouteByName, isPinned, type RoutingInput } from './overrides.ts'
import { restoreRouteState, type SavedRouteState } from './restore-route-state.ts'
import { createTaskState, createTurnState, type RouteState } from './route-state.ts'
import { RouteStateView } from './session-view.ts'
import { classifyToolResult } from './signals/classify-tool-result.ts'
import { appendToolStep, computeNextSignals } from './signals/signal-history.ts'
import type { ToolEvent } from './signals/types.ts'

type RouteSettings = Pick<Settings, 'routes' | 'tiers'> & Partial<Pick<Settings, 'routing'>>

export interface TierSelection {
  decision: Decision
  target: Target
}

/** The routing state machine of one conversation. It drives the route's strategy incrementally and performs no I/O. */
export class RouteSession {
  readonly name: string
  readonly route: Route
  readonly settings: RouteSettings
  /** Persist this to resume the session, in the same or another process. */
  readonly state: RouteState
  readonly #strategy: AnyRouteStrategy
  readonly #view: SessionView

  /** Takes ownership of `savedState`. Resets the task if the state was created with different route settings. */
  constructor(settings: RouteSettings, name: string, savedState?: SavedRouteState | null) {
    const configuredRoute = getRouteByName(settings, name)
    this.name = name
    this.route = applyQualitySetting(configuredRoute, settings.routing?.quality)
    this.settings = settings
    this.state = restoreRouteState(configuredRoute, savedState)
    this.#strategy = getRouteStrategy(configuredRoute.type)
    this.#view = new RouteStateView(this.state, settings.tiers)
  }

  get signals(): ToolSignals {
    return this.#view.signals
  }

  get #context(): StrategyContext<Route, unknown> {
    return { route: this.route, state: this.state.task.strategy.state, session: this.#view }
  }

  /** The strategy, or null while small talk or a complaint determines the tier instead. */
  get #decidingStrategy(): AnyRouteStrategy | null {
    const { smallTalk, task } = this.state
    return this.#strategy.isFixed || (!smallTalk && task.complaintTurnCount === null) ? this.#strategy : null
  }

  /**
   * Starts a turn for a user message. A request that is not a continuation also starts a new task, as does a
   * continuation or complaint if there is none. Small talk leaves the task unchanged.
   */
  startTurn(
    {
      difficulty,
      continuation,
      intent,
    }: Pick<MessageClassification, 'difficulty' | 'continuation'> & { intent?: MessageIntent },
    text = '',
  ): void {
    const { state } = this
    state.smallTalk = intent === 'small_talk' ? { difficulty } : null
    if (state.smallTalk) return
    const previousTurn = (continuation || intent === 'complaint') && state.taskNumber > 0 ? state.turn : null
    if (!previousTurn) {
      state.taskNumber++
      state.task = createTaskState(this.#strategy)
    }
    state.task.turnCount++
    if (intent === 'complaint') state.task.complaintTurnCount = state.task.turnCount
    state.turn = createTurnState(difficulty)
    Object.assign(state.turn, this.#strategy.onTurnStart?.(this.#context, { text, difficulty, previousTurn }))
  }

  /** Records that the history was replaced by a summary. */
  recordCompaction(): void {
    this.state.compacted = true
    this.invalidatePromptCache()
  }

  /** Call when the next request shares no prefix with the previous one. */
  invalidatePromptCache(): void {
    this.state.promptCache = {}
  }

  /** Returns the largest prompt token count that `recordServedTier` recorded for any tier, or 0. */
  getCachedTokenCount(): number {
    return Math.max(0, ...Object.values(this.state.promptCache).map(({ tokenCount }) => tokenCount))
  }

  /** Records the tool calls and results of one reply. Returns the signals for that reply's label. */
  recordToolResults(events: readonly ToolEvent[]): NextSignals {
    // A reply that calls tools is working on the task, so the route must be able to react to its results.
    if (this.state.smallTalk) this.startTurn({ ...this.state.smallTalk, continuation: true })
    const { task, turn } = this.state
    const results = events.map((event) => classifyToolResult(event))
    const nextSignals = computeNextSignals(turn.signalHistory, results)
    const changed = results.some((result) => result.changed)
    turn.signalHistory = appendToolStep(turn.signalHistory, results)
    turn.stepCount++
    turn.lastStepFailed = nextSignals.severity >= 0.7 || nextSignals.tests === 'fail'
    turn.repeatCount = this.signals.anomaly === 'repeated_action' ? turn.repeatCount + 1 : 0
    turn.editCount = turn.lastStepFailed ? 0 : turn.editCount + Number(changed)
    task.toolResultCount += results.length
    this.#strategy.onToolResults?.(this.#context, { ...nextSignals, changed })
    return nextSignals
  }

  /** Returns the judge request that must complete before the next `selectTier` call, or null. */
  requestForecast(input: RoutingInput): JudgeRequest<void> | null {
    if (isPinned(input) || getEnabledTiers(this.settings).length < 2) return null
    return this.#decidingStrategy?.requestForecast?.(this.#context) ?? null
  }

  needsForecast(input: RoutingInput): boolean {
    return this.requestForecast(input) !== null
  }

  /** Selects the tier for the next call and increments the task's call count, except for small talk. */
  selectTier(input: RoutingInput = {}): TierSelection {
    const startTime = performance.now()
    const { state } = this
    const inputTokens = input.inputTokens ?? 0
    if (!state.smallTalk) state.task.callCount++
    const strategyChoice =
      this.#decidingStrategy?.selectTier(this.#context, inputTokens) ?? this.#selectTierByIntent(inputTokens)
    const { choice, target } = applyTierOverrides(strategyChoice, input, this.settings)
    const { tier, source, reason } = choice
    if (!state.smallTalk) {
      state.compacted = false
      state.lastTier = tier
      // Store the tier so that a continuation inherits one selected by a pin or by another route.
      state.turn.tier = isPinned(input) ? tier : (strategyChoice.turnTier ?? tier)
    }
    const { score, severity, spinning, exploring, production } = this.signals
    return {
      decision: {
        id: randomUUID(),
        route: this.name,
        tier,
        source,
        reason,
        difficulty: (state.smallTalk ?? state.turn).difficulty,
        threshold: strategyChoice.threshold ?? null,
        score,
        dimensions: { severity, spinning, exploring, production },
        ms: getElapsedMs(startTime),
      },
      target,
    }
  }

  #selectTierByIntent(inputTokens: number): StrategyChoice {
    const { smallTalk, task } = this.state
    if (smallTalk) {
      return this.#strategy.shouldKeepWarmTier?.(this.#context, inputTokens)
        ? { tier: 'capable', source: 'hold', reason: 'warm_cache' }
        : { tier: 'efficient', source: 'override', reason: 'small_talk' }
    }
    // The capable tier is both the next tier above the efficient one and the highest.
    const reason = task.complaintTurnCount === task.turnCount ? 'complaint' : 'after_complaint'
    return { tier: 'capable', source: 'override', reason }
  }

  /** Returns the target of the next call without mutating `state`. */
  predictTarget(input: RoutingInput = {}): Target {
    return new RouteSession(this.settings, this.name, structuredClone(this.state)).selectTier(input).target
  }

  /** Returns the strategy's notes for the request about to be sent. Call once per request. */
  takeNotes(reason: TierReason, didSwitchTier: boolean): StrategyNotes {
    return this.#decidingStrategy?.takeNotes?.(this.#context, { reason, didSwitchTier }) ?? {}
  }

  /** Records the `tier` that served the reply and the `tokenCount` now in its prompt cache. */
  recordServedTier(tier: Tier, tokenCount: number): void {
    if (!this.state.smallTalk) this.state.lastTier = tier
    this.state.promptCache[tier] = { tokenCount, timestamp: Date.now() }
  }

  /** Returns the strategy's review of `reply`, the judge request that produces it, or null if none is due. */
  reviewReply(reply: ReviewedReply): ReviewOutcome | ReviewRequest | null {
    return this.#decidingStrategy?.reviewReply?.(this.#context, reply) ?? null
  }

  /** Returns whether an external client's reply to the latest call must be buffered for `reviewReply`. */
  shouldBufferReply(): boolean {
    return this.#decidingStrategy?.shouldBufferReply?.(this.#context) ?? false
  }

  /** Returns the judge request to run concurrently with an external client's unbuffered call, or null. */
  reviewTranscript(): ReviewRequest | null {
    return this.#decidingStrategy?.reviewTranscript?.(this.#context) ?? null
  }
}
