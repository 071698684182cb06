import type { Decision } from '../../shared/routing/routing.ts'
import type { RoutedCall } from '../routing/route-call.ts'
import type { RouteContext } from './api.ts'
import type { HookService } from './hook-service.ts'

/**
 * Returns the callbacks through which hooks override and observe routing. If `scope.conversationId` is null, only
 * global hooks run.
 */
export function createRouteHooks(
  hooks: HookService,
  scope: { conversationId: string | null; signal: AbortSignal },
  caller: Pick<RouteContext, 'agent_name' | 'session_key' | 'turn'>,
): Required<Pick<RoutedCall, 'getOverride' | 'onDecision' | 'onAdvisorReview'>> {
  const { conversationId } = scope
  const toRouteContext = ({ id, dimensions, threshold: _, ...decision }: Decision): RouteContext => ({
    decision: id,
    ...decision,
    ...dimensions,
    ...caller,
  })
  return {
    getOverride: async (decision) =>
      hooks.hasListeners(conversationId, 'call:pre_route')
        ? hooks.overrideRoute(scope, toRouteContext(decision))
        : null,
    onDecision: (decision) => hooks.emit(conversationId, 'route', toRouteContext(decision)),
    onAdvisorReview: (event) => hooks.emit(conversationId, 'advisor', event),
  }
}
