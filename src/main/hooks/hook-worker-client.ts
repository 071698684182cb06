import { getErrorMessage } from '../../shared/util/errors.ts'
import { WorkerClient, WorkerExitError } from '../platform/workers/worker-client.ts'
import { withTimeout } from '../util/timing.ts'
import type { PausableTimeout } from './pausable-timeout.ts'
import type { HookHostRpc, HookKind, HookWorkerData, HookWorkerRpc } from './worker-protocol.ts'

/** A draining worker that does not respond within this time is treated as blocked and terminated. */
const PING_TIMEOUT_MS = 1000
const MAX_HEAP_MB = 512

export interface HookWorkerOptions {
  env: NodeJS.ProcessEnv
  onOutput(text: string): void
  onCrash(errorMessage: string): void
}

export type HookCallback = (input: unknown) => Promise<unknown>

export interface HookWorkerCall {
  index: number
  context: object
  input?: unknown
  onCallback?: HookCallback | undefined
  timeout: PausableTimeout
}

/** The RPC client for one worker thread that runs one hook file. */
export class HookWorkerClient {
  readonly #worker: WorkerClient<HookWorkerRpc, HookHostRpc>
  readonly #pendingCalls = new Map<number, HookWorkerCall>()
  #nextCallId = 0
  #isDraining = false

  constructor(workerData: HookWorkerData, { env, onOutput, onCrash }: HookWorkerOptions) {
    this.#worker = new WorkerClient(new URL('./hook.worker.ts', import.meta.url), {
      workerData,
      env,
      stdout: true,
      stderr: true,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
      hostFunctions: { invokeCallback: (callId, input) => this.#invokeCallback(callId, input) },
      onCrash: (error) => {
        const errorMessage =
          error instanceof WorkerExitError
            ? `it exited with code ${error.exitCode}`
            : `it crashed: ${getErrorMessage(error)}`
        onCrash(errorMessage)
        this.terminateWorker(errorMessage)
      },
    })
    const { stdout, stderr } = this.#worker.thread
    for (const stream of [stdout, stderr]) stream.setEncoding('utf8').on('data', onOutput)
  }

  /** True if the worker accepts new calls. */
  get isAvailable(): boolean {
    return (
      !this.#isDraining && !this.isTerminated && !this.#pendingCalls.values().some(({ timeout }) => timeout.isExpired)
    )
  }

  get isTerminated(): boolean {
    return this.#worker.isTerminated
  }

  async loadHooks(timeoutSeconds: number): Promise<HookKind[]> {
    try {
      // Wait for worker startup first, so it does not count toward `timeoutSeconds`.
      await this.#worker.remote.flushOutput()
      return await this.#worker.terminateOnTimeout(
        this.#worker.remote.loadHooks(),
        timeoutSeconds * 1000,
        `it was still loading after ${timeoutSeconds} s`,
      )
    } catch (error) {
      this.terminateWorker(getErrorMessage(error))
      throw error
    }
  }

  /** Returns undefined if `call.timeout` expires. */
  async callHook(call: HookWorkerCall): Promise<{ value: unknown } | undefined> {
    const callId = this.#nextCallId++
    this.#pendingCalls.set(callId, call)
    call.timeout.resumeTimer()
    try {
      const resultPromise = this.#worker.remote.callHook(callId, call.index, call.context, call.input)
      const result = await Promise.race([resultPromise.then((value) => ({ value })), call.timeout.expired])
      if (result) return result
      void this.drainWorker()
      return undefined
    } finally {
      call.timeout.pauseTimer()
      this.#pendingCalls.delete(callId)
      if (this.#isDraining && this.#pendingCalls.size === 0) void this.drainWorker()
    }
  }

  /**
   * Stops accepting calls and terminates the worker once in-flight calls finish, or as soon as it is found
   * unresponsive.
   */
  async drainWorker(): Promise<void> {
    this.#isDraining = true
    const isResponsive = this.#worker.remote.flushOutput().then(
      () => true,
      () => false,
    )
    if (!(await withTimeout(PING_TIMEOUT_MS, isResponsive)) || this.#pendingCalls.size === 0)
      this.terminateWorker('it stopped responding')
  }

  terminateWorker(errorMessage: string): void {
    // Not awaited, because a worker in a blocking system call terminates only after that call returns.
    void this.#worker.terminate(new Error(errorMessage))
  }

  async #invokeCallback(callId: number, input: unknown): Promise<unknown> {
    const call = this.#pendingCalls.get(callId)
    if (!call?.onCallback) throw new Error('this call to the hook is already over')
    call.timeout.pauseTimer()
    try {
      return await call.onCallback(input)
    } finally {
      call.timeout.resumeTimer()
    }
  }
}
