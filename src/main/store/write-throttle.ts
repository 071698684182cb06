import type { Database } from './database.ts'

/** Time after another connection's last commit during which the write lock is considered contended. */
const CONTENTION_PERIOD_MS = 5000
/** The maximum sleep of SQLite's busy handler between lock attempts, so a longer pause has no benefit. */
const MAX_PAUSE_MS = 100

/**
 * Returns a wrapper that throttles a worker's continuous writes. SQLite's write lock has no wait queue, so other
 * writers would starve: under contention, the wrapper sleeps for three times the duration of each write. Set `always`
 * if the worker has no idle time between writes; otherwise no other writer could commit and contention would never be
 * detected.
 */
export function createWriteThrottle(
  database: Database,
  { always = false } = {},
): <Result>(runWrite: () => Result) => Result {
  const sleepBuffer = new Int32Array(new SharedArrayBuffer(4))
  let lastVersion = database.dataVersion
  let contendedUntil = 0
  return (runWrite) => {
    const startedAt = performance.now()
    const result = runWrite()
    const endedAt = performance.now()
    const currentVersion = database.dataVersion
    if (currentVersion !== lastVersion) contendedUntil = endedAt + CONTENTION_PERIOD_MS
    lastVersion = currentVersion
    const pauseFactor = endedAt < contendedUntil ? 3 : Number(always)
    Atomics.wait(sleepBuffer, 0, 0, Math.min(MAX_PAUSE_MS, pauseFactor * (endedAt - startedAt)))
    return result
  }
}
