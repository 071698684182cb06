import { raceWithAbort } from '../util/timing.ts'
import { type HookWorkerCall, HookWorkerClient, type HookWorkerOptions } from './hook-worker-client.ts'
import type { HookKind, HookWorkerData } from './worker-protocol.ts'

interface HookVersionOptions {
  getWorkerOptions(): HookWorkerOptions
  getLoadTimeoutSeconds(): number
}

/** One version of a hook file's sources. Its worker is restarted after a crash or timeout. */
export class HookVersion {
  readonly hash: string
  /** The registered hook kinds, in registration order. */
  kinds: HookKind[] = []
  readonly #workerData: HookWorkerData
  readonly #options: HookVersionOptions
  readonly #closeController = new AbortController()
  #workers: HookWorkerClient[] = []
  #loading: Promise<HookKind[]> | undefined
  #referenceCount = 0

  constructor(workerData: HookWorkerData, options: HookVersionOptions) {
    this.hash = workerData.sources.hash
    this.#workerData = workerData
    this.#options = options
  }

  get isTerminated(): boolean {
    return this.#referenceCount === 0 && this.#workers.every((worker) => worker.isTerminated)
  }

  async loadHooks(): Promise<void> {
    this.kinds = (await this.#ensureWorker()).kinds
  }

  /** Keeps the worker and its module state alive until the returned release function is called. */
  acquireReference(): () => void {
    this.#referenceCount++
    return () => {
      if (--this.#referenceCount === 0) void this.#workers.at(-1)?.drainWorker()
    }
  }

  async callHook(call: HookWorkerCall): Promise<{ value: unknown } | undefined> {
    const { worker, kinds } = await this.#ensureWorker()
    if (kinds.join() !== this.kinds.join())
      throw new Error(
        `the restarted worker registered the hooks [${kinds.join(', ')}], expected [${this.kinds.join(', ')}]`,
      )
    return worker.callHook(call)
  }

  async close(): Promise<void> {
    this.#closeController.abort(new Error('Turnout is closing'))
    await this.#workers.at(-1)?.drainWorker()
    for (const worker of this.#workers) worker.terminateWorker('Turnout is closing')
  }

  async #ensureWorker(): Promise<{ worker: HookWorkerClient; kinds: HookKind[] }> {
    this.#closeController.signal.throwIfAborted()
    let worker = this.#workers.at(-1)
    if (!worker?.isAvailable || !this.#loading) {
      worker = new HookWorkerClient(this.#workerData, this.#options.getWorkerOptions())
      this.#workers = [...this.#workers.filter(({ isTerminated }) => !isTerminated), worker]
      this.#loading = worker.loadHooks(this.#options.getLoadTimeoutSeconds())
    }
    return { worker, kinds: await raceWithAbort(this.#loading, AbortSignal.any([this.#closeController.signal])) }
  }
}
