import type { NextSignals, RunAnomaly, Severity, ToolSignals } from '../../../shared/routing/routing.ts'
import type { ResultSignal } from './types.ts'

/** Number of recent results from which the signal dimensions are computed. */
const RECENT_RESULT_COUNT = 3
/** Maximum number of stored hashes per list, enough to detect the third iteration of a 12-call loop. */
const MAX_STORED_HASHES = 24
/** Tool steps (8 messages) after which a turn without recent changes counts as `spinning` or `exploring`. */
const MIN_IDLE_STEPS = 4
/** Two repetitions can be verification and two failures can be debugging, so an anomaly requires three. */
const REPETITION_THRESHOLD = 3

interface RecentResult extends Omit<ResultSignal, 'action'> {
  step: number
}

/** Accumulated signals of a turn's tool steps. Immutable, JSON-serializable, bounded in size, and free of message text. */
export interface SignalHistory {
  stepCount: number
  recentResults: RecentResult[]
  /** Fingerprints of the most recent distinct failures. */
  failureFingerprints: string[]
  /** Action hashes since the last new change, with one entry per step in which the action occurred. */
  actionHashes: string[]
  /** Hashes of the most recent distinct changes, so that a repeated change does not count as progress. */
  changeHashes: string[]
  /** Number of failed steps since the last successful execution. */
  failureStreak: number
  anomaly: RunAnomaly | null
}

export function createSignalHistory(): SignalHistory {
  return {
    stepCount: 0,
    recentResults: [],
    failureFingerprints: [],
    actionHashes: [],
    changeHashes: [],
    failureStreak: 0,
    anomaly: null,
  }
}

function getMaxSeverity(results: { severity: Severity }[]): Severity {
  return results.reduce<number>((max, { severity }) => Math.max(max, severity), 0) as Severity
}

function isFailure(result: Pick<ResultSignal, 'severity' | 'tests'>): boolean {
  return result.severity > 0 || result.tests === 'fail'
}

function isHardFailure(result: Pick<ResultSignal, 'severity'>): boolean {
  return result.severity >= 0.7
}

function endsWithPassingTests(results: Pick<ResultSignal, 'severity' | 'tests'>[]): boolean {
  return results.findLastIndex(({ tests }) => tests === 'pass') > results.findLastIndex(isFailure)
}

function hasRepeatedFailure(history: SignalHistory, results: ResultSignal[]): boolean {
  return results.some(({ fingerprint }) => fingerprint !== null && history.failureFingerprints.includes(fingerprint))
}

function appendDistinctHashes(existing: string[], added: string[]): string[] {
  const addedSet = new Set(added)
  return [...existing.filter((hash) => !addedSet.has(hash)), ...addedSet].slice(-MAX_STORED_HASHES)
}

/**
 * Returns a copy of `history` with one step appended. `results` contains the results of all tool calls of one reply.
 */
export function appendToolStep(history: SignalHistory, results: ResultSignal[]): SignalHistory {
  if (results.length === 0) return { ...history, anomaly: null }
  const step = history.stepCount + 1
  const changes = results.filter(({ changed }) => changed).map(({ action }) => action)
  const hasNewChange = changes.some((change) => !history.changeHashes.includes(change))
  const previousActions = hasNewChange ? [] : history.actionHashes
  const actions = [...new Set(results.map(({ action }) => action))]
  const failed = results.some(isFailure)
  const hasSuccessfulRun = results.some((result) => result.class === 'other' || result.tests === 'pass')
  const failureStreak = failed ? history.failureStreak + 1 : hasSuccessfulRun ? 0 : history.failureStreak

  let anomaly: RunAnomaly | null = null
  if (getMaxSeverity(results) === 1) anomaly = 'critical'
  else if (hasRepeatedFailure(history, results)) anomaly = 'repeated_failure'
  else if (
    actions.some(
      (action) => previousActions.filter((previous) => previous === action).length + 1 >= REPETITION_THRESHOLD,
    )
  )
    anomaly = 'repeated_action'
  else if (failed && failureStreak >= REPETITION_THRESHOLD) anomaly = 'failing_streak'

  const added = results.slice(-RECENT_RESULT_COUNT).map(({ action: _, ...result }) => ({ ...result, step }))
  return {
    stepCount: step,
    recentResults: [...history.recentResults, ...added].slice(-RECENT_RESULT_COUNT),
    failureFingerprints: appendDistinctHashes(
      history.failureFingerprints,
      results.flatMap(({ fingerprint }) => fingerprint ?? []),
    ),
    actionHashes: [...previousActions, ...actions].slice(-MAX_STORED_HASHES),
    changeHashes: appendDistinctHashes(history.changeHashes, changes),
    failureStreak,
    anomaly,
  }
}

export function computeSignals({ recentResults, stepCount, changeHashes, anomaly }: SignalHistory): ToolSignals {
  const changeCount = recentResults.filter(({ changed }) => changed).length
  const readCount = recentResults.filter((result) => result.class === 'read' || result.class === 'plan').length
  const isIdle = stepCount >= MIN_IDLE_STEPS && changeCount === 0
  const severity = getMaxSeverity(recentResults)
  const spinning = isIdle && readCount === 0 ? 1 : 0
  const exploring = isIdle && readCount > 0 ? 1 : 0
  const production = changeCount === 0 ? 0 : changeCount / (changeCount + readCount)
  const testsPassed = endsWithPassingTests(recentResults)
  // Identical failures within one step count once, because the model received no result between the calls.
  const hasRepeat = recentResults.some(
    (result) =>
      isHardFailure(result) &&
      recentResults.some((other) => other.step < result.step && other.fingerprint === result.fingerprint),
  )
  return {
    severity,
    spinning,
    exploring,
    production,
    score: Math.tanh(0.5 * (severity / 0.7 + spinning + exploring - production)),
    repeatedFailure: hasRepeat && !testsPassed,
    testsPassed,
    hasChanges: changeHashes.length > 0,
    anomaly,
  }
}

/** Summarizes the `results` of one reply for the label of the decision that produced it. */
export function computeNextSignals(history: SignalHistory, results: ResultSignal[]): NextSignals {
  const hasFailedTests = results.some(({ tests }) => tests === 'fail')
  return {
    severity: getMaxSeverity(results),
    tests: endsWithPassingTests(results) ? 'pass' : hasFailedTests ? 'fail' : 'none',
    repeat: hasRepeatedFailure(history, results.filter(isHardFailure)),
  }
}
