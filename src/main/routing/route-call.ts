import type { ReplyReview } from '../../shared/chat/conversation.ts'
import type { ModelId, Tier } from '../../shared/endpoints/models.ts'
import { isSuperseded } from '../../shared/routing/explain-step.ts'
import type { ReviewOutcome } from '../../shared/routing/route-strategy.ts'
import type { Decision } from '../../shared/routing/routing.ts'
import type { Call, Dispatch, DispatchEvent, Reply } from '../dispatch/types.ts'
import type { DecisionContext, LabelRecorder } from '../labels/label-recorder.ts'
import type { ChatMessage, ChatRequest } from '../llm/chat-types.ts'
import { measureRequest, sumRequestSizes } from '../llm/token-estimates.ts'
import { executeJudgeRequest, type JudgeContext } from './judges/execute-judge-request.ts'
import type { JudgeClient } from './judges/judge-client.ts'
import { applyTierOverrides, isPinned, isTierForced, type RoutingInput } from './overrides.ts'
import { applyRouteNotes, buildRedoPrompt, type RouteNotes } from './route-notes.ts'
import type { RouteSession, TierSelection } from './route-session.ts'

export interface RoutingDependencies {
  dispatch: Dispatch
  judges: JudgeClient
  labels: Pick<LabelRecorder, 'recordDecision' | 'recordReply' | 'recordReview'>
}

type AdvisorEvent = { decision: string; route: string } & NonNullable<ReviewOutcome['advisorEvent']>

export interface RoutedCall extends Omit<Call, 'purpose' | 'target' | 'request' | 'verbatim'> {
  routing: RouteSession
  routingInput: RoutingInput
  decisionContext: DecisionContext
  /** Returns the request to send, with `notes` applied. */
  buildRequest(notes: RouteNotes): ChatRequest
  buildVerbatimRequest?(notes: RouteNotes): Call['verbatim']
  /** Called only when a judge query is built. */
  getTranscript(): readonly ChatMessage[]
  /** Returns the hooks' override, if any. Not called if the user pinned a tier or model. */
  getOverride?(decision: Decision): Promise<{ tier: Tier } | { model: ModelId } | null>
  onDecision?(decision: Decision): void
  onJudgeRequest?(model: ModelId): void
  onAdvisorReview?(event: AdvisorEvent): void
}

export interface RoutedReply {
  decision: Decision
  reply: Reply
  /** The request that was sent, including route notes. */
  request: ChatRequest
}

function createJudgeContext(
  { judges }: RoutingDependencies,
  call: RoutedCall,
  callOptions: Partial<JudgeContext['callOptions']> = {},
): JudgeContext {
  const {
    routing,
    getTranscript,
    conversationId,
    sessionId,
    maxZone,
    findings,
    externalCaller,
    signal,
    onJudgeRequest,
  } = call
  return {
    judgeClient: judges,
    getMessages: getTranscript,
    turnCount: routing.state.task.turnCount,
    callOptions: {
      conversationId,
      sessionId,
      turnId: call.decisionContext.turnId,
      maxZone,
      findings,
      externalCaller,
      signal,
      onJudgeRequest,
      ...callOptions,
    },
  }
}

async function decideTier(
  dependencies: RoutingDependencies,
  call: RoutedCall,
): Promise<TierSelection & { notes: RouteNotes }> {
  const { routing, routingInput } = call
  const { state, settings } = routing
  const forecastRequest = routing.requestForecast(routingInput)
  if (forecastRequest) await executeJudgeRequest(createJudgeContext(dependencies, call), forecastRequest)
  const previousTier = state.lastTier
  let { decision, target } = routing.selectTier(routingInput)
  const override = isPinned(routingInput) ? null : await call.getOverride?.(decision)
  if (override && ('model' in override || settings.tiers[override.tier].enabled)) {
    const overridden = applyTierOverrides(decision, { pins: override }, settings)
    decision = { ...decision, ...overridden.choice, reason: 'hook' }
    // Only a user pin disables failover to the other tier.
    target = 'tier' in override ? { tier: override.tier, pinned: false } : overridden.target
  }
  dependencies.labels.recordDecision(decision, { ...call.decisionContext, taskNumber: state.taskNumber || undefined })
  call.onDecision?.(decision)
  const { system, user } = routing.takeNotes(decision.reason, previousTier !== null && previousTier !== decision.tier)
  return { decision, target, notes: { system: system ?? null, after: user ? [{ role: 'user', content: user }] : [] } }
}

async function sendRequest(
  dependencies: RoutingDependencies,
  call: RoutedCall,
  selection: TierSelection,
  notes: RouteNotes,
): Promise<RoutedReply> {
  const {
    routing,
    routingInput,
    decisionContext,
    getTranscript,
    getOverride,
    onDecision,
    onJudgeRequest,
    onAdvisorReview,
    buildVerbatimRequest,
    ...dispatchOptions
  } = call
  const { decision, target } = selection
  const request = call.buildRequest(notes)
  const verbatimRequest = buildVerbatimRequest?.(notes)
  // `call.size` excludes the notes, which can contain complete drafts.
  const size = call.size && sumRequestSizes([call.size, measureRequest(applyRouteNotes({ messages: [] }, notes))])
  const reply = await dependencies.dispatch.send({
    ...dispatchOptions,
    verbatim: verbatimRequest,
    size,
    purpose: 'reply',
    turnId: decisionContext.turnId,
    target,
    request,
  })
  dependencies.labels.recordReply(decision.id, reply)
  if (reply.served?.tier) routing.recordServedTier(reply.served.tier, routingInput.inputTokens ?? 0)
  return { decision, reply, request }
}

function isCompleteReply({ finish }: Reply): boolean {
  return finish === 'stop' || finish === 'length'
}

function recordReviewOutcome(
  { labels }: RoutingDependencies,
  call: RoutedCall,
  decision: Decision,
  outcome: ReviewOutcome | null,
): ReplyReview | null {
  if (!outcome) return null
  labels.recordReview(decision.id, outcome.label)
  if (outcome.advisorEvent)
    call.onAdvisorReview?.({ decision: decision.id, route: decision.route, ...outcome.advisorEvent })
  return outcome.review
}

/** Has the strategy review a complete reply, and executes the judge request that it returns, if any. */
async function runReplyReview(
  dependencies: RoutingDependencies,
  call: RoutedCall,
  judgeContext: JudgeContext,
  { decision, reply }: RoutedReply,
  { isReplaceable }: { isReplaceable: boolean },
): Promise<ReplyReview | null> {
  if (!isCompleteReply(reply) || isTierForced(decision)) return null
  const { text, toolCalls } = reply
  const outcomeOrRequest = call.routing.reviewReply({ text, isFinal: toolCalls.length === 0, isReplaceable })
  const getMessages = (): ChatMessage[] => [
    ...judgeContext.getMessages(),
    { role: 'assistant', content: text, toolCalls },
  ]
  const outcome =
    outcomeOrRequest && 'onResult' in outcomeOrRequest
      ? await executeJudgeRequest({ ...judgeContext, getMessages }, outcomeOrRequest)
      : outcomeOrRequest
  return recordReviewOutcome(dependencies, call, decision, outcome)
}

/** Ignores `call.signal`: the client connection closes after the reply, and the judge has its own timeout. */
function createDetachedJudgeContext(dependencies: RoutingDependencies, call: RoutedCall): JudgeContext {
  return createJudgeContext(dependencies, call, { signal: new AbortController().signal })
}

async function runTranscriptReview(
  dependencies: RoutingDependencies,
  call: RoutedCall,
  decision: Decision,
): Promise<void> {
  const request = isTierForced(decision) ? null : call.routing.reviewTranscript()
  if (!request) return
  const outcome = await executeJudgeRequest(createDetachedJudgeContext(dependencies, call), request)
  recordReviewOutcome(dependencies, call, decision, outcome)
}

/**
 * Selects a tier, dispatches the request, and records the decision and reply in a label. Events are streamed without
 * buffering.
 */
export async function routeCall(dependencies: RoutingDependencies, call: RoutedCall): Promise<RoutedReply> {
  const { notes, ...selection } = await decideTier(dependencies, call)
  return sendRequest(dependencies, call, selection, notes)
}

/**
 * Reviews `routedReply`, if required, for a caller that can discard it. After `escalate` or `redo`, the caller drops
 * the reply's tool calls and calls again. `hasSinglePrefixCache` means that the server caches one prefix per model.
 */
export async function reviewReply(
  dependencies: RoutingDependencies,
  call: RoutedCall,
  routedReply: RoutedReply,
  hasSinglePrefixCache: boolean,
): Promise<ReplyReview | null> {
  const { reply, request } = routedReply
  const cachedPrefix = hasSinglePrefixCache && reply.served ? { served: reply.served, request } : undefined
  const judgeContext = createJudgeContext(dependencies, call, { cachedPrefix })
  return runReplyReview(dependencies, call, judgeContext, routedReply, { isReplaceable: true })
}

/** Buffers events until `flushEvents` is called or a `tool_call` event shows that the reply is not final. */
function createEventBuffer(emitEvent: RoutedCall['onEvent']): {
  onEvent(event: DispatchEvent): void
  flushEvents(): void
} {
  let bufferedEvents: DispatchEvent[] | null = []
  const flushEvents = (): void => {
    for (const event of bufferedEvents ?? []) emitEvent?.(event)
    bufferedEvents = null
  }
  return {
    onEvent(event): void {
      if (event.type === 'tool_call') flushEvents()
      if (bufferedEvents) bufferedEvents.push(event)
      else emitEvent?.(event)
    },
    flushEvents,
  }
}

/**
 * Routes a call for a client that cannot discard a reply. The judge runs concurrently, and its verdict applies from the
 * next call; `pendingReview` settles when the session state is updated. A final reply is buffered if the strategy
 * may supersede it.
 */
export async function routeExternalCall(
  dependencies: RoutingDependencies,
  call: RoutedCall,
): Promise<RoutedReply & { pendingReview: Promise<unknown> }> {
  const drafts: RouteNotes['after'] = []
  for (;;) {
    const { notes, ...selection } = await decideTier(dependencies, call)
    const { decision } = selection
    if (isTierForced(decision) || !call.routing.shouldBufferReply()) {
      const pendingReview = runTranscriptReview(dependencies, call, decision)
      return {
        ...(await sendRequest(dependencies, call, selection, { ...notes, after: [...drafts, ...notes.after] })),
        pendingReview,
      }
    }
    drafts.push(...notes.after)
    const { onEvent, flushEvents } = createEventBuffer(call.onEvent)
    const routedReply = await sendRequest(dependencies, { ...call, onEvent }, selection, { ...notes, after: drafts })
    if (routedReply.reply.toolCalls.length > 0) {
      const detachedContext = createDetachedJudgeContext(dependencies, call)
      const pendingReview = runReplyReview(dependencies, call, detachedContext, routedReply, { isReplaceable: false })
      return { ...routedReply, pendingReview }
    }
    const judgeContext = {
      ...createJudgeContext(dependencies, call),
      getMessages: () => [...call.getTranscript(), ...drafts],
    }
    const review = await runReplyReview(dependencies, call, judgeContext, routedReply, { isReplaceable: true })
    if (!review || !isSuperseded({ review })) {
      flushEvents()
      return { ...routedReply, pendingReview: Promise.resolve() }
    }
    if (review.verdict === 'redo') {
      drafts.push(
        { role: 'assistant', content: routedReply.reply.text },
        { role: 'user', content: buildRedoPrompt(review.text) },
      )
    }
  }
}
