import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Logger } from '../platform/logger.ts'
import { runJob } from '../platform/workers/run-job.ts'
import type { Database } from './database.ts'
import { hasExpiredConversations } from './purge.ts'

const RETRY_DELAY_MS = 60_000

/**
 * Purges deleted conversations in a worker thread, because removing a long one from a large FTS index takes seconds.
 */
export class PurgeScheduler {
  readonly #database: Database
  readonly #log: Logger
  readonly #abortController = new AbortController()
  #activePurge: Promise<void> | undefined
  #retryAt = 0
  #needsWalTruncation = false

  constructor(database: Database, log: Logger) {
    this.#database = database
    this.#log = log
  }

  /**
   * Starts a purge if a deleted conversation has expired and no purge is running. Inexpensive enough to poll every
   * second.
   */
  purgeIfDue(): void {
    if (this.#activePurge || Date.now() < this.#retryAt) return
    if (this.#needsWalTruncation) this.#needsWalTruncation = !this.#database.truncateWriteAheadLog()
    if (!hasExpiredConversations(this.#database, Date.now())) return
    this.#activePurge = this.#runPurge().finally(() => {
      this.#activePurge = undefined
    })
  }

  /** Aborts the active purge. The remaining rows are purged after the next startup. */
  async close(): Promise<void> {
    this.#abortController.abort()
    await this.#activePurge
  }

  async #runPurge(): Promise<void> {
    const { signal } = this.#abortController
    try {
      const workerUrl = new URL('./purge.worker.ts', import.meta.url)
      this.#needsWalTruncation = !(await runJob<boolean, null>(workerUrl, this.#database.path, { signal }))
    } catch (error) {
      this.#retryAt = Date.now() + RETRY_DELAY_MS
      if (!signal.aborted) this.#log.warn(`Couldn't purge a deleted conversation: ${getErrorMessage(error)}`)
    }
  }
}
