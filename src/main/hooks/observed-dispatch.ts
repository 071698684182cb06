import { randomUUID } from 'node:crypto'
import { formatModelId } from '../../shared/endpoints/models.ts'
import type { Call, Dispatch, Reply } from '../dispatch/types.ts'
import type { AuxiliaryContext, Observed, RequestContext, ResponseContext } from './api.ts'

interface HookEventSink {
  hasListeners(conversationId: string | null, eventNames: readonly (keyof Observed)[]): boolean
  /** Waits for `predecessor` before calling the observers. Never rejects. */
  notifyObservers(
    conversationId: string | null,
    name: keyof Observed,
    context: object,
    predecessor?: Promise<void>,
  ): Promise<void>
}

const REPLY_EVENTS = ['pre_api_request', 'post_api_request'] as const
const AUXILIARY_EVENTS = ['pre_auxiliary_call', 'post_auxiliary_call'] as const

function toRequestContext({ purpose, target, request, ...call }: Call): RequestContext & Partial<AuxiliaryContext> {
  const [task = purpose, plugin] = purpose.split(/:(.*)/s)
  return {
    request_id: randomUUID(),
    session_key: call.conversationId,
    session_id: call.sessionId,
    run_id: call.runId ?? null,
    target: 'tier' in target ? target.tier : target.model,
    message_count: request.messages.length,
    tool_count: request.tools?.length ?? 0,
    ...(purpose !== 'reply' && { aux_task: task }),
    ...(plugin !== undefined && { plugin_id: plugin }),
  }
}

function toResponseContext({ served, usage, ...reply }: Reply): Omit<ResponseContext, keyof RequestContext> {
  return {
    model_name: served && formatModelId(served),
    finish_reason: reply.finish,
    error: reply.error?.message ?? null,
    usage: usage && {
      prompt_tokens: usage.promptTokens,
      completion_tokens: usage.completionTokens,
      cached_tokens: usage.cachedTokens,
    },
    duration_ms: reply.durationMs,
  }
}

/** Wraps `dispatch` to emit a hook event before and after each model call. The call does not await either event. */
export function createObservedDispatch(dispatch: Dispatch, eventSink: HookEventSink): Dispatch {
  return {
    ...dispatch,
    async send(call): Promise<Reply> {
      const eventNames = call.purpose === 'reply' ? REPLY_EVENTS : AUXILIARY_EVENTS
      if (!eventSink.hasListeners(call.conversationId, eventNames)) return dispatch.send(call)
      const context = toRequestContext(call)
      const preNotification = eventSink.notifyObservers(call.conversationId, eventNames[0], context)
      const reply = await dispatch.send(call)
      void eventSink.notifyObservers(
        call.conversationId,
        eventNames[1],
        { ...context, ...toResponseContext(reply) },
        preNotification,
      )
      return reply
    },
  }
}
