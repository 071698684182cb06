import { DEFAULT_ROLE, resolveEnabledRole } from '../../shared/routing/roles.ts'
import type { Decision } from '../../shared/routing/routing.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import type { MessageClassifier } from '../classification/message-classifier.ts'
import { parseClientMessage } from '../routing/client-message.ts'
import { ExchangeTracker } from '../routing/exchange-tracker.ts'
import { RouteSession } from '../routing/route-session.ts'
import { iterateRunEvents } from '../routing/signals/openai-messages.ts'
import { isWorkspaceTool } from '../routing/signals/tool-call-analysis.ts'
import { getClassifiedText, startRoutedTurn } from '../routing/start-turn.ts'

export interface RoutingReplayOptions {
  settings: Settings
  classifier: Pick<MessageClassifier, 'classifyMessage'>
  /** Route name that overrides each role's route. */
  route?: string
  /** The tools offered to the model. With those that `messages` call, they show whether there is a workspace. */
  offeredToolNames?: readonly string[]
}

export interface ReplayedCall {
  role: string
  decision: Decision
  /** The route session, in its state after `decision`. */
  session: RouteSession
  /** True if the recorded reply has no tool calls. Null for the trailing call, which has no recorded reply. */
  isFinal: boolean | null
}

/**
 * Yields a routing decision for each model call in `messages`, then one for the next call. Calls no chat model or
 * judge.
 */
export async function* replayRouting(
  messages: readonly unknown[],
  { settings, classifier, route, offeredToolNames = [] }: RoutingReplayOptions,
): AsyncGenerator<ReplayedCall> {
  let role = resolveEnabledRole(settings.roles, DEFAULT_ROLE)
  let session = new RouteSession(settings, route ?? role.route)
  const exchanges = new ExchangeTracker()
  const events = [...iterateRunEvents(messages)]
  const calledToolNames = events.flatMap((event) => (event.type === 'call' ? event.toolNames : []))
  const hasWorkspace = [...offeredToolNames, ...calledToolNames].some(isWorkspaceTool)
  const routeNextCall = (isFinal: boolean | null): ReplayedCall => ({
    role: role.name,
    decision: session.selectTier().decision,
    session,
    isFinal,
  })

  for (const event of events) {
    if (event.type === 'step') session.recordToolResults(event.events)
    else if (event.type === 'compacted') session.recordCompaction()
    else if (event.type === 'call') {
      yield routeNextCall(event.toolNames.length === 0)
      exchanges.recordReply(event.text, event.toolNames)
    } else {
      const { text, context } = parseClientMessage(event.text, hasWorkspace)
      const { selection, routeSession } = await startRoutedTurn(classifier, settings, {
        text,
        context,
        lastExchange: exchanges.lastExchange,
        currentRole: role.name,
        isAutoRoleEnabled: settings.multi_role_router.auto,
        route,
        resumeRoute: (name) => new RouteSession(settings, name, session.state),
      })
      role = resolveEnabledRole(settings.roles, selection.role)
      session = routeSession
      exchanges.recordTurn(role.name, getClassifiedText(text, context.attachments), selection.intent)
    }
  }
  yield routeNextCall(null)
}
