import type { Message } from '../../../shared/chat/conversation.ts'
import { hasSamePromptPrefix, resolveEnabledRole } from '../../../shared/routing/roles.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import { getHistoryScope } from '../../agent/history.ts'
import { RouteSession } from '../../routing/route-session.ts'
import type { Store } from '../../store/store.ts'

/** Returns whether the next request in `sessionId` extends the request that was sent for `previousMessage`. */
function extendsPromptPrefix(
  settings: Settings,
  path: readonly Message[],
  previousMessage: Message,
  sessionId: string | undefined,
): boolean {
  if (previousMessage.session === sessionId) return true
  const message = path.findLast(({ session }) => session === sessionId)
  return (
    message !== undefined &&
    getHistoryScope(path, message.session, settings).includes(previousMessage) &&
    hasSamePromptPrefix(
      resolveEnabledRole(settings.roles, previousMessage.role),
      resolveEnabledRole(settings.roles, message.role),
    )
  )
}

/**
 * Restores the route state saved by the last turn on `path`. Marks the prompt cache as lost if a request in `sessionId`
 * has a different prefix.
 */
export function resumeRoute(
  store: Store,
  settings: Settings,
  { route, path, sessionId }: { route: string; path: readonly Message[]; sessionId: string | undefined },
): RouteSession {
  for (const message of path.toReversed()) {
    const state = message.kind === 'user' && store.routeStates.find<RouteSession['state']>(message.id)
    if (!state) continue
    const routeSession = new RouteSession(settings, route, state)
    if (!extendsPromptPrefix(settings, path, message, sessionId)) routeSession.invalidatePromptCache()
    return routeSession
  }
  return new RouteSession(settings, route)
}
