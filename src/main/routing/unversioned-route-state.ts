/** The route state that release 0.1.0 stored, and its upgrade to version 1. */
import type { Tier } from '../../shared/endpoints/models.ts'
import type { RunAnomaly, TierReason } from '../../shared/routing/routing.ts'
import type { RouteStateV1 } from './route-state.ts'
import type { SignalHistory } from './signals/signal-history.ts'

export interface UnversionedRouteState {
  settings: string
  taskNumber: number
  task: {
    turns: number
    calls: number
    results: number
    hold: number
    phase: string
    forecast: string | null
    ladder: { latched: boolean; calls: number; category: string | null; streak: number; restUntil: number }
    ledger: { reviews: number; failures: number; stallChecked: boolean; redo: boolean; advice: string | null }
  }
  turn: {
    difficulty: number | null
    tier: Tier
    reason: TierReason
    salt: string
    steps: number
    evidence: {
      steps: number
      recent: SignalHistory['recentResults']
      failures: string[]
      actions: string[]
      changes: string[]
      streak: number
      trouble: RunAnomaly | null
    }
    failing: boolean
    repeats: number
    edits: number
  }
  compacted: boolean
  last: Tier | null
  read: Partial<Record<Tier, { tokens: number; at: number }>>
}

/**
 * Release 0.1.0 stored the fields of every route type in one object. The result is therefore a superset of version 1 of
 * each strategy's state; the unused fields are dropped with the next task.
 */
function upgradeStrategyState({ hold, phase, forecast, ladder, ledger }: UnversionedRouteState['task']): object {
  return {
    remainingHoldCalls: hold,
    phase,
    forecast,
    escalation: {
      latched: ladder.latched,
      latchedCallCount: ladder.calls,
      category: ladder.category,
      verdictStreak: ladder.streak,
      cooldownUntilCall: ladder.restUntil,
    },
    reviewCount: ledger.reviews,
    failureCount: ledger.failures,
    stallChecked: ledger.stallChecked,
    isRedoPending: ledger.redo,
    pendingAdvice: ledger.advice,
  }
}

export function upgradeUnversionedState(state: UnversionedRouteState): RouteStateV1 {
  const { task, turn } = state
  const { evidence } = turn
  return {
    version: 1,
    routeKey: state.settings,
    taskNumber: state.taskNumber,
    task: {
      turnCount: task.turns,
      callCount: task.calls,
      toolResultCount: task.results,
      strategy: { version: 1, state: upgradeStrategyState(task) },
    },
    turn: {
      difficulty: turn.difficulty,
      tier: turn.tier,
      reason: turn.reason,
      salt: turn.salt,
      stepCount: turn.steps,
      lastStepFailed: turn.failing,
      repeatCount: turn.repeats,
      editCount: turn.edits,
      signalHistory: {
        stepCount: evidence.steps,
        recentResults: evidence.recent,
        failureFingerprints: evidence.failures,
        actionHashes: evidence.actions,
        changeHashes: evidence.changes,
        failureStreak: evidence.streak,
        anomaly: evidence.trouble,
      },
    },
    compacted: state.compacted,
    lastTier: state.last,
    promptCache: Object.fromEntries(
      Object.entries(state.read).map(([tier, { tokens, at }]) => [tier, { tokenCount: tokens, timestamp: at }]),
    ),
  }
}
