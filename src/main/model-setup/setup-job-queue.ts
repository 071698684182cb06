import { randomUUID } from 'node:crypto'
import type { SetupJob, SetupProgress } from '../../shared/endpoints/model-setup.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { InsufficientCapacityError } from './capacity-check.ts'
import { createSpeedEstimator } from './speed-estimator.ts'

/** May throw an `InsufficientCapacityError` unless `isConfirmed` is true. */
export type SetupTask = (
  signal: AbortSignal,
  onProgress: (progress: SetupProgress) => void,
  isConfirmed: boolean,
) => Promise<void>

interface JobSpec extends Pick<SetupJob, 'title' | 'tier'> {
  /** Deletes the partial files of an incomplete job when the user removes it. */
  discardFiles?: () => Promise<void>
}

interface JobEntry {
  spec: JobSpec
  job: SetupJob
  task: SetupTask
  abortController: AbortController
  isConfirmed: boolean
}

/** Runs jobs sequentially, so that the first download gets the full bandwidth and completes earliest. */
export class SetupJobQueue {
  readonly #entries = new Map<string, JobEntry>()
  readonly #onChange: () => void
  #queue: Promise<void> = Promise.resolve()

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  get list(): SetupJob[] {
    return Array.from(this.#entries.values(), ({ job }) => job)
  }

  /**
   * Does nothing if a job with the same `title` and `tier` is waiting or running. Replaces such a job in any other
   * status.
   */
  add(spec: JobSpec, task: SetupTask, isConfirmed = false): void {
    const { title, tier } = spec
    const existingJob = this.list.find((job) => job.title === title && job.tier === tier)
    if (existingJob?.status === 'waiting' || existingJob?.status === 'running') return
    const id = existingJob?.id ?? randomUUID()
    const job: SetupJob = { id, title, tier, status: 'waiting', progress: { step: 'Waiting' }, error: null }
    const entry = { spec, job, task, abortController: new AbortController(), isConfirmed }
    this.#entries.set(id, entry)
    this.#queue = this.#queue.then(() => this.#runJob(entry))
    this.#onChange()
  }

  /** Aborts the task but keeps the job, so that `retryJob` can resume it. */
  pauseJob(id: string): void {
    const entry = this.#entries.get(id)
    if (entry?.job.status !== 'running' && entry?.job.status !== 'waiting') return
    entry.abortController.abort()
    entry.job = { ...entry.job, status: 'paused', progress: { step: 'Paused', bytes: entry.job.progress.bytes } }
    this.#onChange()
  }

  /** Enqueues the job again. Retrying a job in status `needs_confirmation` confirms its capacity warning. */
  retryJob(id: string): void {
    const entry = this.#entries.get(id)
    if (entry) this.add(entry.spec, entry.task, entry.isConfirmed || entry.job.status === 'needs_confirmation')
  }

  removeJob(id: string): void {
    const entry = this.#entries.get(id)
    if (!entry) return
    entry.abortController.abort()
    this.#entries.delete(id)
    this.#queue = this.#queue.then(entry.spec.discardFiles).catch((error) => {
      const job: SetupJob = {
        ...entry.job,
        status: 'failed',
        error: `Its files could not be deleted: ${getErrorMessage(error)}`,
      }
      this.#entries.set(id, { ...entry, job })
      this.#onChange()
    })
    this.#onChange()
  }

  /** Aborts all jobs and waits for their cleanup. Partial downloads are kept for resumption. */
  async close(): Promise<void> {
    for (const { abortController } of this.#entries.values()) abortController.abort()
    this.#entries.clear()
    await this.#queue
  }

  async #runJob(entry: JobEntry): Promise<void> {
    const { signal } = entry.abortController
    if (signal.aborted) return
    const updateJob = (change: Partial<SetupJob>): void => {
      if (signal.aborted) return
      entry.job = { ...entry.job, ...change }
      this.#onChange()
    }
    updateJob({ status: 'running', progress: { step: 'Starting' } })
    const addSpeed = createSpeedEstimator()
    try {
      await entry.task(signal, (progress) => updateJob({ progress: addSpeed(progress) }), entry.isConfirmed)
      updateJob({ status: 'done', progress: { step: 'Ready' } })
    } catch (error) {
      updateJob({
        status: error instanceof InsufficientCapacityError ? 'needs_confirmation' : 'failed',
        error: getErrorMessage(error),
      })
    }
  }
}
