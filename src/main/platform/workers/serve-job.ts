import { parentPort } from 'node:worker_threads'
import { serveWorker } from './serve-worker.ts'

const PROGRESS_INTERVAL_MS = 100

export interface JobWorkerFunctions {
  /** `abortFlag` is in shared memory, because a synchronous operation receives no messages. 1 requests an abort. */
  runOperation(input: unknown, abortFlag: Int32Array): Promise<unknown>
}

export interface JobHostFunctions<Progress> {
  reportProgress(progress: Progress): void
}

/** The worker-side counterpart of `runJob`. The `onProgress` passed to `operation` throws once the job is aborted. */
export function serveJob<Input, Progress>(
  operation: (input: Input, onProgress: (progress: Progress) => void) => unknown,
): void {
  const host = serveWorker<JobHostFunctions<unknown>>({ runOperation } satisfies JobWorkerFunctions)

  async function runOperation(input: unknown, abortFlag: Int32Array): Promise<unknown> {
    // No other call follows, so let the thread exit once the operation has finished and stdout is flushed.
    parentPort?.unref()
    let lastProgressTime = 0
    return operation(input as Input, (progress) => {
      if (Atomics.load(abortFlag, 0)) throw new Error('The job was aborted.')
      if (Date.now() - lastProgressTime < PROGRESS_INTERVAL_MS) return
      lastProgressTime = Date.now()
      void host.reportProgress.asEvent(progress)
    })
  }
}
