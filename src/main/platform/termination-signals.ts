const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/**
 * Calls `onSignal` on the first SIGINT, SIGTERM or SIGHUP. The listeners are then removed, so a second signal
 * terminates the process.
 */
export function onTerminationSignal(onSignal: () => void): void {
  const handleSignal = (): void => {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, handleSignal)
    onSignal()
  }
  for (const signal of TERMINATION_SIGNALS) process.on(signal, handleSignal)
}

/** Returns a signal that aborts with `reason` on SIGINT, SIGTERM or SIGHUP. */
export function createTerminationSignal(reason?: Error): AbortSignal {
  const abortController = new AbortController()
  onTerminationSignal(() => abortController.abort(reason))
  return abortController.signal
}
