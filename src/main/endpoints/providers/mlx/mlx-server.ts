import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { MlxServerState } from '../../../../shared/endpoints/mlx-state.ts'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { ModelError } from '../../../llm/chat-types.ts'
import { MlxProcess } from './mlx-process.ts'
import type { CachedMlxModel } from './model-cache.ts'

/** Backoff after the first failure. Doubles with each consecutive failure. */
export const INITIAL_BACKOFF_MS = 500
const MAX_BACKOFF_MS = 60_000
/** After this many consecutive failures, the process is restarted only by a new request. */
const MAX_RESTARTS = 4
/** Uptime after which the failure count resets. */
const STABLE_UPTIME_MS = 60_000

interface MlxServerOptions {
  initialBackoffMs: number
  onChange: () => void
  onLine: (line: string) => void
}

/** Supervises the server process of one model, restarting it after a crash until `stop` is called. */
export class MlxServer {
  readonly model: CachedMlxModel
  /** Number of unreleased leases. */
  leaseCount = 0
  idleTimer: NodeJS.Timeout | undefined
  readonly #options: MlxServerOptions
  readonly #stopController = new AbortController()
  #status: MlxServerState['status'] = 'loading'
  #errorMessage: string | null = null
  #process: MlxProcess | null = null
  #nextProcess = Promise.withResolvers<MlxProcess>()
  #failureCount = 0
  #retryAt = 0
  #supervisorLoop: Promise<void> | null = null

  constructor(model: CachedMlxModel, options: MlxServerOptions) {
    this.model = model
    this.#options = options
  }

  get state(): MlxServerState {
    return {
      model: this.model.name,
      status: this.#status,
      errorMessage: this.#errorMessage,
      pid: this.#process?.pid ?? null,
    }
  }

  /** True while the process is running, starting or waiting to restart. */
  get isActive(): boolean {
    return this.#supervisorLoop !== null
  }

  /**
   * Resolves when the model is loaded, waiting for any load or restart. Rejects immediately during the backoff after a
   * failed load, so that calls fail over.
   */
  waitUntilReady(): Promise<MlxProcess> {
    if (!this.#supervisorLoop) {
      if (Date.now() < this.#retryAt) return Promise.reject(new ModelError('server', this.#errorMessage ?? ''))
      this.#resetNextProcess()
      this.#supervisorLoop = this.#runSupervisorLoop()
    }
    return this.#nextProcess.promise
  }

  async stop(): Promise<void> {
    clearTimeout(this.idleTimer)
    this.#stopController.abort()
    await this.#process?.stop()
    await this.#supervisorLoop
  }

  async #runSupervisorLoop(): Promise<void> {
    const { signal } = this.#stopController
    while (!signal.aborted) {
      const hasLoaded = await this.#runProcess()
      if (signal.aborted) break
      const backoffMs = Math.min(MAX_BACKOFF_MS, this.#options.initialBackoffMs * 2 ** this.#failureCount++)
      this.#retryAt = Date.now() + backoffMs
      this.#options.onLine(this.#errorMessage ?? '')
      if (!hasLoaded || this.#failureCount > MAX_RESTARTS) break
      this.#setStatus('restarting')
      await sleep(backoffMs, undefined, { signal }).catch(() => {})
    }
    this.#supervisorLoop = null
    this.#nextProcess.reject(
      new ModelError('server', (!signal.aborted && this.#errorMessage) || 'The model was unloaded.'),
    )
    this.#setStatus('failed')
  }

  /** Runs one process until it exits. Returns true if the model loaded. */
  async #runProcess(): Promise<boolean> {
    const process = new MlxProcess()
    this.#process = process
    this.#setStatus('loading')
    try {
      await process.start(this.model, this.#options.onLine)
      const loadedAt = Date.now()
      this.#errorMessage = null
      this.#setStatus('loaded')
      this.#nextProcess.resolve(process)
      if (!process.exitSignal.aborted) await once(process.exitSignal, 'abort')
      this.#resetNextProcess()
      if (Date.now() - loadedAt > STABLE_UPTIME_MS) this.#failureCount = 0
      this.#errorMessage = `The MLX server stopped: ${getErrorMessage(process.exitSignal.reason)}.`
      return true
    } catch (error) {
      this.#errorMessage = `MLX couldn’t load the model: ${getErrorMessage(error).replace(/\.$/, '')}.`
      return false
    } finally {
      await process.stop()
      this.#process = null
    }
  }

  #resetNextProcess(): void {
    this.#nextProcess = Promise.withResolvers()
    // Prevent an unhandled rejection when no caller awaits the restart.
    this.#nextProcess.promise.catch(() => {})
  }

  #setStatus(status: MlxServerState['status']): void {
    this.#status = status
    this.#options.onChange()
  }
}
