/** Returns the milliseconds since `startTime`, a `performance.now()` value, rounded to microseconds. */
export function getElapsedMs(startTime: number): number {
  return Math.round((performance.now() - startTime) * 1000) / 1000
}

/** Settles with `promise`, or rejects with `signal.reason` as soon as `signal` aborts. */
export function raceWithAbort<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const handleAbort = (): void => reject(signal.reason)
    if (signal.aborted) handleAbort()
    signal.addEventListener('abort', handleAbort, { once: true })
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', handleAbort))
  })
}

/** Settles with `promise`, or resolves to undefined after `timeoutMs`. */
export function withTimeout<Value>(timeoutMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  const timeout = Promise.withResolvers<undefined>()
  const timer = setTimeout(() => timeout.resolve(undefined), timeoutMs)
  return Promise.race([promise, timeout.promise]).finally(() => clearTimeout(timer))
}
