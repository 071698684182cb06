import type { WorkerClient } from './worker-client.ts'

/**
 * Starts a worker on the first call, and again on the first call after it crashed or was terminated. An idle worker does
 * not keep the process alive, and is terminated after `idleTimeoutMs`, which may be infinite.
 */
export class LazyWorker<WorkerFunctions extends object> {
  readonly #startWorker: () => WorkerClient<WorkerFunctions>
  readonly #idleTimeoutMs: number
  #worker: WorkerClient<WorkerFunctions> | undefined
  #idleTimer: NodeJS.Timeout | undefined
  #pendingCallCount = 0

  constructor(startWorker: () => WorkerClient<WorkerFunctions>, idleTimeoutMs: number) {
    this.#startWorker = startWorker
    this.#idleTimeoutMs = idleTimeoutMs
  }

  get isIdle(): boolean {
    return this.#pendingCallCount === 0
  }

  /** The worker counts as busy until the promise that `sendCall` returns has settled. */
  async callWorker<Result>(sendCall: (worker: WorkerClient<WorkerFunctions>) => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idleTimer)
    if (!this.#worker || this.#worker.isTerminated) this.#worker = this.#startWorker()
    this.#worker.thread.ref()
    this.#pendingCallCount++
    try {
      return await sendCall(this.#worker)
    } finally {
      this.#pendingCallCount--
      if (this.isIdle) this.#scheduleIdleShutdown()
    }
  }

  /** Terminates the current worker, which rejects its pending calls. */
  async terminate(): Promise<void> {
    clearTimeout(this.#idleTimer)
    await this.#worker?.terminate()
  }

  #scheduleIdleShutdown(): void {
    // A terminating worker stays referenced, so that the process does not exit while `terminate` is awaited.
    if (!this.#worker || this.#worker.isTerminated) return
    this.#worker.thread.unref()
    if (Number.isFinite(this.#idleTimeoutMs)) {
      this.#idleTimer = setTimeout(() => this.terminate(), this.#idleTimeoutMs).unref()
    }
  }
}
