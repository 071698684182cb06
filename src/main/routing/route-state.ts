import type { Tier } from '../../shared/endpoints/models.ts'
import type { TaskProgress, TurnParameters, TurnProgress } from '../../shared/routing/route-strategy.ts'
import type { AnyRouteStrategy } from '../../shared/routing/routes.ts'
import { createSignalHistory, type SignalHistory } from './signals/signal-history.ts'

/** Increment when the shape of `RouteState` changes, and add the upgrade to `restoreRouteState`. */
export const ROUTE_STATE_VERSION = 2

/** State that is reset for each turn. */
interface RouteTurnState extends TurnParameters, TurnProgress {
  signalHistory: SignalHistory
}

/** State that is reset for each task. */
interface RouteTaskState extends TaskProgress {
  /** The strategy's private state and the `stateVersion` that wrote it. */
  strategy: { version: number; state: unknown }
  /** The `turnCount` of the task's latest complaint, or null if it has had none. */
  complaintTurnCount: number | null
}

/** JSON-serializable, with a size that is independent of the conversation length. */
export interface RouteState {
  version: number
  /** The serialized route settings with which `task` was created. */
  routeKey: string
  /** 1-based; 0 before the first task. */
  taskNumber: number
  task: RouteTaskState
  /** The task's latest turn. */
  turn: RouteTurnState
  /** Set during a small talk turn, which leaves every other field but `promptCache` unchanged. */
  smallTalk: { difficulty: number } | null
  /** Whether a compaction occurred since the last decision. */
  compacted: boolean
  /** The tier of the most recent call, excluding small talk. */
  lastTier: Tier | null
  /** Per tier, the number of cached prompt tokens and the timestamp of its last call. */
  promptCache: Partial<Record<Tier, { tokenCount: number; timestamp: number }>>
}

/** The state before complaints and small talk were tracked. */
export interface RouteStateV1 extends Omit<RouteState, 'version' | 'task' | 'smallTalk'> {
  version: 1
  task: Omit<RouteTaskState, 'complaintTurnCount'>
}

export function createTaskState(strategy: AnyRouteStrategy): RouteTaskState {
  return {
    turnCount: 0,
    callCount: 0,
    toolResultCount: 0,
    complaintTurnCount: null,
    strategy: { version: strategy.stateVersion, state: strategy.createState() },
  }
}

export function createTurnState(difficulty: number | null): RouteTurnState {
  return {
    difficulty,
    tier: 'efficient',
    reason: 'easy_turn',
    salt: '',
    stepCount: 0,
    lastStepFailed: false,
    repeatCount: 0,
    editCount: 0,
    signalHistory: createSignalHistory(),
  }
}

export function createRouteState(strategy: AnyRouteStrategy, routeKey: string): RouteState {
  return {
    version: ROUTE_STATE_VERSION,
    routeKey,
    taskNumber: 0,
    task: createTaskState(strategy),
    turn: createTurnState(null),
    smallTalk: null,
    compacted: false,
    lastTier: null,
    promptCache: {},
  }
}
