import type { UserMessage } from '../../../shared/chat/conversation.ts'
import { getEnabledRoles } from '../../../shared/routing/roles.ts'
import { getHistoryScope } from '../../agent/history.ts'
import { parseRoleReply } from '../../classification/roles/role-prompt.ts'
import type { RoleSelection } from '../../routing/start-turn.ts'
import { raceWithAbort } from '../../util/timing.ts'
import { buildClassifierCall, type ClassifierCallContext } from './classifier-call.ts'
import { groupIntoExchanges } from './exchanges.ts'

/** After this timeout the current role is retained, because further delay costs more than a suboptimal role. */
const CLASSIFIER_TIMEOUT_MS = 2000

async function classifyWithModel(
  context: ClassifierCallContext,
  message: UserMessage,
  signal: AbortSignal,
): Promise<string | null> {
  const { dispatch, settings, timeline } = context
  const roles = getEnabledRoles(settings.roles)
  if (roles.length < 2) return null
  const { path } = timeline
  const scope = getHistoryScope(path, message.session, settings)
  const history = groupIntoExchanges(path.slice(0, path.indexOf(message)).filter(scope.includes))
  const call = await buildClassifierCall(context, { text: message.text, roles, currentRole: message.role, history })
  if (!call || signal.aborted) return null
  timeline.setStage('asking_classifier')
  const { conversationId, turnId } = timeline
  const reply = await dispatch.send({ ...call, purpose: 'classifier', conversationId, turnId, signal })
  if (reply.error) return null
  return parseRoleReply(
    reply.text,
    roles.map(({ name }) => name),
  )
}

/**
 * Asks an LLM for the role of `message` if the on-device `selection` is in doubt. Returns `selection` otherwise, and
 * when the call fails, times out or is aborted.
 */
export async function runRoleRouter(
  context: ClassifierCallContext,
  message: UserMessage,
  selection: RoleSelection,
  signal: AbortSignal,
): Promise<RoleSelection> {
  if (selection.source !== 'doubt') return selection
  const timeoutSignal = AbortSignal.any([signal, AbortSignal.timeout(CLASSIFIER_TIMEOUT_MS)])
  const role = await raceWithAbort(classifyWithModel(context, message, timeoutSignal), timeoutSignal).catch(() => null)
  return role ? { ...selection, role, source: 'llm' } : selection
}
