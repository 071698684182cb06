const INITIAL_COOLDOWN_MS = 30_000
const MAX_COOLDOWN_MS = 5 * 60_000

/** Per-key circuit breaker. After a cooldown, a success resets the key and a failure doubles the cooldown. */
export class CircuitBreaker {
  readonly #states = new Map<string, { failureCount: number; cooldownMs: number; openUntil: number }>()
  readonly #failureThreshold: number

  /** The breaker opens after `failureThreshold` consecutive failures. */
  constructor(failureThreshold = 3) {
    this.#failureThreshold = failureThreshold
  }

  /** Returns 0 when the breaker for `key` permits a request. */
  getRemainingCooldownMs(key: string): number {
    return Math.max(0, (this.#states.get(key)?.openUntil ?? 0) - Date.now())
  }

  recordFailure(key: string): void {
    // Ignore failures while the breaker is open, so concurrent requests count once.
    if (this.getRemainingCooldownMs(key) > 0) return
    const previous = this.#states.get(key) ?? { failureCount: 0, cooldownMs: 0 }
    const failureCount = previous.failureCount + 1
    const cooldownMs =
      failureCount < this.#failureThreshold
        ? 0
        : Math.min(MAX_COOLDOWN_MS, previous.cooldownMs * 2 || INITIAL_COOLDOWN_MS)
    this.#states.set(key, { failureCount, cooldownMs, openUntil: Date.now() + cooldownMs })
  }

  recordSuccess(key: string): void {
    this.#states.delete(key)
  }
}
