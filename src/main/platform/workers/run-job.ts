import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { ResourceLimits } from 'node:worker_threads'
import type { JobHostFunctions, JobWorkerFunctions } from './serve-job.ts'
import { WorkerClient } from './worker-client.ts'

export interface JobOptions<Progress> {
  signal?: AbortSignal
  onProgress?(progress: Progress): void
}

/**
 * Runs one long operation in a worker of its own. `script` must call `serveJob`. `signal` aborts the job cooperatively,
 * because terminating a worker during a native call can crash the process. Settles after the worker has exited and
 * released its file handles.
 */
export async function runJob<Result, Progress>(
  script: URL,
  input: unknown,
  { signal, onProgress }: JobOptions<Progress>,
  { stdout, resourceLimits }: { stdout?: Writable | undefined; resourceLimits?: ResourceLimits } = {},
): Promise<Result> {
  signal?.throwIfAborted()
  const worker = new WorkerClient<JobWorkerFunctions, JobHostFunctions<Progress>>(script, {
    resourceLimits,
    stdout: stdout !== undefined,
    hostFunctions: { reportProgress: (progress) => onProgress?.(progress) },
  })
  const abortFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
  const requestAbort = (): void => void Atomics.store(abortFlag, 0, 1)
  signal?.addEventListener('abort', requestAbort)
  const result = worker.remote.runOperation(input, abortFlag)
  try {
    await Promise.all([Promise.allSettled([result]), worker.exited, stdout && pipeline(worker.thread.stdout, stdout)])
  } catch (error) {
    // If the `stdout` consumer has closed, the worker would block on a write indefinitely.
    requestAbort()
    await worker.terminate()
    throw error
  } finally {
    signal?.removeEventListener('abort', requestAbort)
  }
  signal?.throwIfAborted()
  return result as Promise<Result>
}
