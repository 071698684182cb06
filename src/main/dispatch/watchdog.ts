import type { Endpoint } from '../endpoints/endpoint.ts'
import { ConnectionError } from '../endpoints/model-errors.ts'
import type { ModelError } from '../llm/chat-types.ts'

/** Shared abort reason, because `abort()` without a reason captures a stack trace. */
const CALL_ENDED_REASON = new Error('The call has ended.')

/**
 * Probes the endpoint until a call produces output, and aborts the call if the server is unresponsive. A server that
 * handles one request at a time also fails probes, so probing is disabled when `isLastResort` is set. The call then
 * waits until it is aborted or TCP keep-alive fails.
 */
export class Watchdog {
  readonly #controller = new AbortController()
  #timer: NodeJS.Timeout | undefined
  #probeController: AbortController | undefined
  #removeAbortListener: (() => void) | undefined

  constructor(endpoint: Endpoint, initialDelayMs: number, isLastResort: boolean) {
    if (!isLastResort) this.#scheduleProbe(endpoint, initialDelayMs)
  }

  /**
   * Returns a signal that aborts when `callerSignal` does, with a `ModelError` when the server is unresponsive, and on
   * `stop`.
   */
  linkSignal(callerSignal: AbortSignal): AbortSignal {
    const forwardAbort = (): void => this.#controller.abort(callerSignal.reason)
    if (callerSignal.aborted) forwardAbort()
    callerSignal.addEventListener('abort', forwardAbort)
    this.#removeAbortListener = (): void => callerSignal.removeEventListener('abort', forwardAbort)
    return this.#controller.signal
  }

  /** Cancels probing, because failover is impossible once output has started. */
  recordActivity(): void {
    clearTimeout(this.#timer)
    this.#probeController?.abort(CALL_ENDED_REASON)
  }

  stop(): void {
    this.recordActivity()
    this.#removeAbortListener?.()
    this.#controller.abort(CALL_ENDED_REASON)
  }

  #scheduleProbe(endpoint: Endpoint, delayMs: number): void {
    this.#timer = setTimeout(async () => {
      this.#probeController = new AbortController()
      const { signal } = this.#probeController
      const failure = await endpoint.pingServer(signal)
      if (signal.aborted) return
      if (isUnresponsive(failure)) this.#controller.abort(failure)
      else this.#scheduleProbe(endpoint, endpoint.pollIntervalMs)
    }, delayMs)
  }
}

/** Excludes `refused`: the server may be draining its connections, and if it crashed the call fails anyway. */
function isUnresponsive(failure: ModelError | null): boolean {
  return failure instanceof ConnectionError && failure.kind !== 'refused'
}
