import { serveWorker } from '../platform/workers/serve-worker.ts'
import { Database } from '../store/database.ts'
import { type RefitHost, type RefitJob, type RefitResult, runRefit } from './refit.ts'

const workerFunctions = {
  runRefit(databasePath: string, job: RefitJob): Promise<RefitResult> {
    const database = new Database(databasePath)
    return runRefit(database, job, host).finally(() => database.close())
  },
}
export type RefitWorkerFunctions = typeof workerFunctions

const host = serveWorker<RefitHost>(workerFunctions)
