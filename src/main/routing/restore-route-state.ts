import { getRouteStrategy, type Route } from '../../shared/routing/routes.ts'
import {
  createRouteState,
  createTaskState,
  ROUTE_STATE_VERSION,
  type RouteState,
  type RouteStateV1,
} from './route-state.ts'
import { type UnversionedRouteState, upgradeUnversionedState } from './unversioned-route-state.ts'

export type SavedRouteState = RouteState | RouteStateV1 | UnversionedRouteState

function upgradeRouteState(savedState: SavedRouteState): RouteState {
  const state = 'version' in savedState ? savedState : upgradeUnversionedState(savedState)
  if (state.version !== 1) return state as RouteState
  return { ...state, version: 2, task: { ...state.task, complaintTurnCount: null }, smallTalk: null }
}

/**
 * Returns the state with which `route` resumes from `savedState`. A state of the current version is updated in place,
 * so a pending verdict still applies to it. Resets the task if it was created with different route settings, and
 * discards a state of an unknown version.
 */
export function restoreRouteState(route: Route, savedState?: SavedRouteState | null): RouteState {
  const strategy = getRouteStrategy(route.type)
  const routeKey = JSON.stringify(route)
  const state = savedState && upgradeRouteState(savedState)
  if (state?.version !== ROUTE_STATE_VERSION) return createRouteState(strategy, routeKey)
  if (state.routeKey !== routeKey) return Object.assign(state, { routeKey, task: createTaskState(strategy) })
  const stored = state.task.strategy
  if (stored.version !== strategy.stateVersion) {
    const upgraded =
      stored.version < strategy.stateVersion ? strategy.upgradeState?.(stored.state, stored.version) : null
    state.task.strategy = { version: strategy.stateVersion, state: upgraded ?? strategy.createState() }
  }
  return state
}
