import type { AssistantMessage, ReplyStatus } from '../../../shared/chat/conversation.ts'
import type { DispatchEvent, Reply } from '../../dispatch/types.ts'
import { createRouteHooks } from '../../hooks/route-hooks.ts'
import { appendSystemPrompt, type ChatRequest } from '../../llm/chat-types.ts'
import { measureRequest, type RequestSize } from '../../llm/token-estimates.ts'
import { type RoutedCall, reviewReply, routeCall } from '../../routing/route-call.ts'
import { applyRouteNotes } from '../../routing/route-notes.ts'
import type { TurnContext } from './turn-context.ts'
import type { TurnDependencies } from './turn-dependencies.ts'

const STATUS_BY_FINISH_REASON: Record<Reply['finish'], ReplyStatus> = {
  stop: 'complete',
  length: 'length',
  content_filter: 'failed',
  stopped: 'stopped',
  failed: 'failed',
}

const NO_TOOLS_PROMPT =
  'You have no tools in this conversation, so you cannot read or change files, or run commands. If asked to, say so, and never invent the contents of a file.'

export interface SizedRequest {
  request: ChatRequest
  size: RequestSize
}

export interface StreamedReply {
  message: AssistantMessage
  error: Reply['error']
}

/** Size estimation scans the entire request, so each step computes it once and passes the result along. */
export function toSizedRequest(request: ChatRequest): SizedRequest {
  return { request, size: measureRequest(request) }
}

export function addReply({ timeline, userMessage }: TurnContext, fields: Partial<AssistantMessage>): AssistantMessage {
  return timeline.addMessage<AssistantMessage>({
    kind: 'assistant',
    role: userMessage.role,
    session: userMessage.session,
    text: '',
    reasoning: '',
    toolCalls: [],
    status: 'streaming',
    error: null,
    decision: null,
    served: null,
    attempts: [],
    usage: null,
    firstTokenMs: null,
    durationMs: null,
    feedback: null,
    ...fields,
  })
}

/**
 * Makes one routed call and streams the reply into the timeline. A judge may review the reply only if `isReplaceable`
 * is true.
 */
export async function streamReply(
  dependencies: TurnDependencies,
  turn: TurnContext,
  { request, size }: SizedRequest,
  isReplaceable: boolean,
): Promise<StreamedReply> {
  const { timeline, userMessage, route, signal } = turn
  const { conversationId, turnId } = timeline
  const message = addReply(turn, {})
  const { session: sessionId } = message
  const noToolsPrompt = turn.workspace ? NO_TOOLS_PROMPT : undefined
  let sentRequest = request
  let isServedWithoutTools = false
  const onEvent = (event: DispatchEvent): void => {
    if (event.type === 'trying') timeline.setStage('waiting_for_model', event.model)
    else if (event.type === 'text' || event.type === 'reasoning') timeline.appendDelta(message, event.type, event.text)
    else if (event.type === 'serving') {
      const { served, attempts, withoutTools = false } = event
      isServedWithoutTools = withoutTools
      dependencies.sideQuestions.recordSnapshot({
        conversationId,
        turnId,
        sessionId,
        isShared: !userMessage.isolated,
        messageId: message.id,
        request: withoutTools ? appendSystemPrompt(sentRequest, NO_TOOLS_PROMPT) : sentRequest,
        served,
      })
      timeline.updateMessage(message, { served, attempts })
      timeline.setStage('streaming')
    }
  }
  const hooks = createRouteHooks(
    dependencies.hooks,
    { conversationId, signal },
    { agent_name: turn.role.name, session_key: conversationId, turn: turnId },
  )
  const call: RoutedCall = {
    ...hooks,
    routing: route.session,
    routingInput: { ...route.input, inputTokens: size.tokenCount },
    size,
    noToolsPrompt,
    decisionContext: { conversationId, turnId, messageId: message.id, roleChoice: userMessage.choice ?? undefined },
    buildRequest(notes): ChatRequest {
      sentRequest = applyRouteNotes(request, notes)
      return sentRequest
    },
    getTranscript: () => request.messages,
    maxZone: 'cloud',
    conversationId,
    sessionId,
    runId: turn.runId,
    signal,
    onDecision(decision): void {
      timeline.updateMessage(message, { decision })
      hooks.onDecision(decision)
    },
    onEvent,
    onJudgeRequest: (model) => timeline.setStage('judging', model),
  }
  const callResult = await routeCall(dependencies, call)
  const { finish, error, pii: _, ...reply } = callResult.reply
  const filterError = finish === 'content_filter' ? "The server's content filter ended this reply." : null
  timeline.updateMessage(message, {
    ...reply,
    status: STATUS_BY_FINISH_REASON[finish],
    error: error?.message ?? filterError,
  })
  const hasSingleCacheSlot = !dependencies.dispatch.getCapabilities(reply.served?.endpoint ?? '')
    ?.cachesMultiplePrefixes
  const review = isReplaceable ? await reviewReply(dependencies, call, callResult, hasSingleCacheSlot) : null
  if (review) timeline.updateMessage(message, { review })
  if (isServedWithoutTools && reply.served) {
    timeline.addErrorNoticeOnce(
      `${reply.served.model} doesn’t support tools, so it can’t read or change files, or run commands. Attach a file, or use a model with tools.`,
    )
  }
  route.saveState()
  return { message, error }
}
