import { parentPort } from 'node:worker_threads'
import type { BirpcReturn } from 'birpc'
import { createRpcChannel } from './rpc-channel.ts'

/**
 * The worker-side counterpart of `WorkerClient`. Serves `workerFunctions`, and returns a proxy for the client's
 * `hostFunctions`. Calls that were sent earlier are queued, so a worker can initialize before it calls this.
 */
export function serveWorker<HostFunctions extends object = object>(
  workerFunctions: object,
): BirpcReturn<HostFunctions, object> {
  if (!parentPort) throw new Error('serveWorker must be called in a worker thread, but this is the main thread.')
  return createRpcChannel<HostFunctions>(parentPort, workerFunctions)
}
