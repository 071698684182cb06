/** The timeout for one hook call. It is paused while the hook awaits a callback into Turnout. */
export class PausableTimeout {
  readonly #expiry = Promise.withResolvers<void>()
  /** Resolves when the timeout expires. */
  readonly expired = this.#expiry.promise
  #timeoutMs: number
  #elapsedMs = 0
  #resumedAt: number | null = null
  #pauseCount = 1
  #timer: NodeJS.Timeout | undefined

  /** The timer is initially paused; call `resumeTimer` to start it. */
  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs
  }

  get elapsedMs(): number {
    return this.#elapsedMs + (this.#resumedAt === null ? 0 : performance.now() - this.#resumedAt)
  }

  get isExpired(): boolean {
    return this.#resumedAt !== null && this.elapsedMs >= this.#timeoutMs
  }

  pauseTimer(): void {
    this.#pauseCount++
    this.#resetTimer()
  }

  resumeTimer(): void {
    this.#pauseCount--
    this.#resetTimer()
  }

  /** Reduces the remaining time to at most `maxRemainingMs`. */
  limitRemainingTime(maxRemainingMs: number): void {
    this.#timeoutMs = Math.min(this.#timeoutMs, this.elapsedMs + maxRemainingMs)
    this.#resetTimer()
  }

  #resetTimer(): void {
    clearTimeout(this.#timer)
    this.#elapsedMs = this.elapsedMs
    this.#resumedAt = this.#pauseCount === 0 ? performance.now() : null
    if (this.#resumedAt !== null)
      this.#timer = setTimeout(this.#expiry.resolve, Math.max(0, this.#timeoutMs - this.#elapsedMs))
  }
}
