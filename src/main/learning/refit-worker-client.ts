import { WorkerClient } from '../platform/workers/worker-client.ts'
import { raceWithAbort } from '../util/timing.ts'
import type { RefitHost, RefitJob, RefitResult } from './refit.ts'
import type { RefitWorkerFunctions } from './refit.worker.ts'

/** Runs `job` in a worker thread with its own database connection, so training does not block streaming. */
export async function runRefitInWorker(
  databasePath: string,
  job: RefitJob,
  host: RefitHost,
  signal: AbortSignal,
): Promise<RefitResult> {
  signal.throwIfAborted()
  const script = new URL('./refit.worker.ts', import.meta.url)
  await using worker = new WorkerClient<RefitWorkerFunctions, RefitHost>(script, { hostFunctions: host })
  return await raceWithAbort(worker.remote.runRefit(databasePath, job), signal)
}
