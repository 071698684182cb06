import { getErrorMessage } from '../../shared/util/errors.ts'
import { type JobOptions, runJob } from '../platform/workers/run-job.ts'
import type { TransferJobs } from './transfer.worker.ts'

/** Progress is reported as the completed fraction, from 0 to 1. */
export type TransferJobOptions = JobOptions<number>

/** Runs `job` in the transfer worker. On failure, throws an error whose message starts with `errorPrefix`. */
export async function runTransferJob<Name extends keyof TransferJobs>(
  job: Name,
  input: Parameters<TransferJobs[Name]>[0],
  errorPrefix: string,
  jobOptions: TransferJobOptions = {},
): Promise<Awaited<ReturnType<TransferJobs[Name]>>> {
  try {
    return await runJob<Awaited<ReturnType<TransferJobs[Name]>>, number>(
      new URL('./transfer.worker.ts', import.meta.url),
      { job, input },
      jobOptions,
    )
  } catch (error) {
    throw new Error(`${errorPrefix}: ${jobOptions.signal?.aborted ? 'it was stopped.' : getErrorMessage(error)}`, {
      cause: error,
    })
  }
}
