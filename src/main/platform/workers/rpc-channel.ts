import { type BirpcReturn, createBirpc } from 'birpc'
import { getErrorMessage } from '../../../shared/util/errors.ts'

/** A `Worker`, or its `parentPort`. */
interface RpcPort {
  postMessage(message: unknown): void
  on(event: 'message', listener: (message: unknown) => void): unknown
}

/**
 * Serves `localFunctions` on `port`, and returns a proxy for the functions that the other thread serves. An error
 * crosses threads as a plain `Error` with the same message. Once `signal` aborts, pending and later calls reject with
 * `signal.reason`.
 */
export function createRpcChannel<RemoteFunctions extends object>(
  port: RpcPort,
  localFunctions: object,
  signal?: AbortSignal,
): BirpcReturn<RemoteFunctions, object> {
  const remote = createBirpc<RemoteFunctions, object>(localFunctions, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    timeout: -1,
    resolver: (_name, localFunction) => localFunction && withCloneableErrors(localFunction),
    onRequest: async (_request, sendRequest) => {
      signal?.throwIfAborted()
      await sendRequest()
    },
  })
  signal?.addEventListener('abort', () => remote.$rejectPendingCalls(({ reject }) => reject(signal.reason)))
  return remote
}

/** A structured clone drops the message of a SQLite error, and birpc treats a falsy thrown value as success. */
function withCloneableErrors(localFunction: (...args: unknown[]) => unknown): (...args: unknown[]) => Promise<unknown> {
  return async (...args) => {
    try {
      return await localFunction(...args)
    } catch (error) {
      throw new Error(getErrorMessage(error))
    }
  }
}
