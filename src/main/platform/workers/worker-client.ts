import { basename } from 'node:path'
import { Worker, type WorkerOptions } from 'node:worker_threads'
import type { BirpcReturn } from 'birpc'
import { createRpcChannel } from './rpc-channel.ts'

export interface WorkerClientOptions<HostFunctions> extends WorkerOptions {
  /** Functions that the worker can call on this thread. */
  hostFunctions?: HostFunctions
  /**
   * Called if the worker throws an uncaught error or exits by itself. Pending calls then reject with `error`, unless
   * this callback passes another reason to `terminate`.
   */
  onCrash?(error: unknown): void
}

export class WorkerExitError extends Error {
  readonly exitCode: number

  constructor(scriptName: string, exitCode: number) {
    super(`Worker "${scriptName}" exited with code ${exitCode}.`)
    this.exitCode = exitCode
  }
}

/**
 * Starts `script`, which must call `serveWorker`, in a worker thread. Once the worker has crashed or been terminated,
 * pending and later calls reject. Use `LazyWorker` to start it on demand and to restart it.
 */
export class WorkerClient<WorkerFunctions extends object, HostFunctions extends object = object> {
  readonly remote: BirpcReturn<WorkerFunctions, object>
  /** Resolves once the thread has exited and released its file handles. */
  readonly exited: Promise<void>
  readonly #thread: Worker
  readonly #scriptName: string
  readonly #terminationController = new AbortController()

  constructor(script: URL, { hostFunctions, onCrash, ...workerOptions }: WorkerClientOptions<HostFunctions> = {}) {
    this.#scriptName = basename(script.pathname)
    this.#thread = new Worker(script, workerOptions)
    this.remote = createRpcChannel(this.#thread, hostFunctions ?? {}, this.#terminationController.signal)
    const handleCrash = (error: unknown): void => {
      if (this.isTerminated) return
      onCrash?.(error)
      this.#terminationController.abort(error)
    }
    this.#thread.on('error', handleCrash)
    this.#thread.on('exit', (exitCode) => handleCrash(new WorkerExitError(this.#scriptName, exitCode)))
    this.exited = new Promise((resolve) => this.#thread.once('exit', () => resolve()))
  }

  get thread(): Pick<Worker, 'stdout' | 'stderr' | 'ref' | 'unref'> {
    return this.#thread
  }

  get isTerminated(): boolean {
    return this.#terminationController.signal.aborted
  }

  /** Awaits `call`. If it is still pending after `timeoutMs`, terminates the worker with `errorMessage`. */
  async terminateOnTimeout<Result>(call: Promise<Result>, timeoutMs: number, errorMessage: string): Promise<Result> {
    const timer = setTimeout(() => this.terminate(new Error(errorMessage)), timeoutMs)
    try {
      return await call
    } finally {
      clearTimeout(timer)
    }
  }

  /**
   * Rejects pending calls with `reason` immediately, and resolves once the thread has exited. Terminating a worker
   * during a native call can abort the process, so await such a call first.
   */
  async terminate(reason = new Error(`Worker "${this.#scriptName}" was terminated.`)): Promise<void> {
    this.#terminationController.abort(reason)
    await this.#thread.terminate()
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.terminate()
  }
}
