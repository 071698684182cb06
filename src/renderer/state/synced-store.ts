import { create, type StoreApi, type UseBoundStore } from 'zustand'
import type { PushEvents } from '../../shared/ipc/index.ts'
import { withErrorToast } from './ipc.ts'

/**
 * Creates a store synchronized with the main process. It is null until `initialState` resolves, and each `eventName`
 * push replaces its value.
 */
export function createSyncedStore<Name extends keyof PushEvents>(
  eventName: Name,
  initialState: Promise<PushEvents[Name]>,
): UseBoundStore<StoreApi<PushEvents[Name] | null>> {
  const store = create<PushEvents[Name] | null>(() => null)
  window.turnout.on(eventName, (state) => store.setState(state, true))
  // A push event that arrived before the response is newer, so it takes precedence.
  void withErrorToast(initialState).then((state) => store.setState((pushedState) => pushedState ?? state ?? null, true))
  return store
}
