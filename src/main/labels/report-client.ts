import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Logger } from '../platform/logger.ts'
import { LazyWorker } from '../platform/workers/lazy-worker.ts'
import { WorkerClient } from '../platform/workers/worker-client.ts'
import type { Database } from '../store/database.ts'
import { listUnpackedBlocks } from './analytics/label-block-cache.ts'
import type { ReportWorkerFunctions } from './reports.worker.ts'

const PACK_INTERVAL_MS = 5000
/** The worker caches every label in memory, so it is terminated after this idle time. */
const IDLE_TIMEOUT_MS = 120_000

type ReportRpc = WorkerClient<ReportWorkerFunctions>['remote']

/**
 * Runs label queries in a worker with its own database connection, so they don't block streaming on the main thread.
 */
export class LabelReportClient {
  readonly #database: Database
  readonly #worker: LazyWorker<ReportWorkerFunctions>

  constructor(database: Database) {
    this.#database = database
    this.#worker = new LazyWorker(
      () => new WorkerClient(new URL('./reports.worker.ts', import.meta.url), { workerData: database.path }),
      IDLE_TIMEOUT_MS,
    )
  }

  runQuery<Result>(sendQuery: (worker: ReportRpc) => Promise<Result>): Promise<Result> {
    return this.#worker.callWorker(({ remote }) => sendQuery(remote))
  }

  /** Periodically packs label blocks written by any process, to reduce the Analytics page's load time. */
  startBackgroundPacking(log: Logger): void {
    const packPendingBlocks = async (): Promise<void> => {
      const hasUnpackedBlocks = listUnpackedBlocks(this.#database).length > 0
      if (hasUnpackedBlocks && this.#worker.isIdle) await this.runQuery((worker) => worker.warmCache())
    }
    const logFailure = (error: unknown): void => log.warn(`Couldn't pack labels: ${getErrorMessage(error)}`)
    setInterval(() => packPendingBlocks().catch(logFailure), PACK_INTERVAL_MS).unref()
  }

  close(): Promise<void> {
    return this.#worker.terminate()
  }
}
