import { getOtherTier, isWithinZone, type ServingModel } from '../../../shared/endpoints/models.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import {
  buildRoleFollowUpPrompt,
  buildRoleRequest,
  ROLE_SAMPLING,
  type RolePromptInput,
} from '../../classification/roles/role-prompt.ts'
import { parseTarget } from '../../dispatch/candidates.ts'
import { buildFollowUpRequest, shouldCachePrefix } from '../../dispatch/prompt-cache.ts'
import type { Dispatch } from '../../dispatch/types.ts'
import { findLastServedReply } from '../side-questions/prompt-prefix-store.ts'
import { createPinnedCall, type SideQuestionService } from '../side-questions/side-question-service.ts'
import type { TurnTimeline } from '../turn/turn-timeline.ts'

export interface ClassifierCallContext {
  dispatch: Dispatch
  sideQuestions: SideQuestionService
  settings: Settings
  timeline: TurnTimeline
}

/** A server that loads models on demand may evict another model to load this one. */
function isPermanentlyLoaded(dispatch: Dispatch, { endpoint }: ServingModel): boolean {
  return dispatch.getCapabilities(endpoint)?.loadsModelsOnDemand === false
}

function evictsPromptCache(
  dispatch: Dispatch,
  classifierModel: ServingModel,
  conversationModel: ServingModel,
): boolean {
  return (
    classifierModel.endpoint === conversationModel.endpoint &&
    (classifierModel.model === conversationModel.model || !isPermanentlyLoaded(dispatch, classifierModel))
  )
}

/**
 * Builds a role classification call that does not evict the conversation's prompt cache. Returns null if that is
 * impossible.
 */
export async function buildClassifierCall(
  { dispatch, sideQuestions, settings, timeline }: ClassifierCallContext,
  question: RolePromptInput,
): Promise<ReturnType<typeof createPinnedCall> | null> {
  const target = parseTarget(settings.multi_role_router.classifier, { pinned: false })
  const request = buildRoleRequest(question)
  const sessionId = timeline.path.at(-1)?.session ?? null
  const defaultCall = { target, maxZone: 'cloud' as const, sessionId, request }
  const lastReply = findLastServedReply(timeline.path)
  const classifierModel = lastReply && (await dispatch.predictModel(target, timeline.conversationId))
  if (!lastReply || !classifierModel) return defaultCall

  const promptPrefix = await sideQuestions.prefixes.findPrefix(timeline.conversationId)
  // Drop the trailing user message from the prefix, because the question includes a truncated copy.
  const messages = promptPrefix?.request.messages ?? []
  const prefixRequest = promptPrefix && {
    ...promptPrefix.request,
    ...ROLE_SAMPLING,
    messages: messages.at(-1)?.role === 'user' ? messages.slice(0, -1) : messages,
  }
  if (!prefixRequest || !shouldCachePrefix(prefixRequest)) return defaultCall
  // Pin the model, so failover cannot select the conversation's model.
  if (!evictsPromptCache(dispatch, classifierModel, lastReply.served))
    return createPinnedCall({ served: classifierModel, sessionId: promptPrefix.sessionId, request })

  // Skip reasoning models: reasoning would exceed the timeout, and disabling it changes the prefix in some chat
  // templates.
  const followUp = buildFollowUpRequest(prefixRequest, buildRoleFollowUpPrompt(question), {
    contextWindow: lastReply.served.window,
  })
  if (followUp && lastReply.reasoning === '') return createPinnedCall({ ...promptPrefix, request: followUp })

  const otherTierModel =
    'tier' in target
      ? await dispatch.predictModel({ tier: getOtherTier(target.tier), pinned: true }, timeline.conversationId)
      : null
  if (
    !otherTierModel ||
    !isPermanentlyLoaded(dispatch, otherTierModel) ||
    !isWithinZone(otherTierModel.zone, classifierModel.zone)
  )
    return null
  return evictsPromptCache(dispatch, otherTierModel, lastReply.served)
    ? null
    : createPinnedCall({ served: otherTierModel, sessionId: promptPrefix.sessionId, request })
}
