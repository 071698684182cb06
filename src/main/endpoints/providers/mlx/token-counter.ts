import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { LazyWorker } from '../../../platform/workers/lazy-worker.ts'
import { WorkerClient } from '../../../platform/workers/worker-client.ts'
import { raceWithAbort } from '../../../util/timing.ts'

export interface TemplatePrompt {
  template: string
  messages: object[]
  tools: object[] | undefined
}

export interface TokenCounterFunctions {
  /** `directory` contains the model's tokenizer files. */
  countTokens(directory: string, prompt: TemplatePrompt): number
}

/**
 * The worker is terminated after this idle time. A large tokenizer takes about 1 s to load and uses significant memory.
 */
const IDLE_TIMEOUT_MS = 5 * 60_000
/** A chat template is a program, and may not terminate. */
const COUNT_TIMEOUT_MS = 5 * 60_000

/** Counts prompt tokens in a worker thread, using the model's chat template and tokenizer. */
export class TokenCounter {
  readonly #worker = new LazyWorker(
    () => new WorkerClient<TokenCounterFunctions>(new URL('./token-counter.worker.ts', import.meta.url)),
    IDLE_TIMEOUT_MS,
  )

  countTokens(directory: string, prompt: TemplatePrompt, signal: AbortSignal): Promise<number> {
    return this.#worker.callWorker((worker) => {
      const call = worker.remote.countTokens(directory, prompt)
      const tokenCount = worker
        .terminateOnTimeout(call, COUNT_TIMEOUT_MS, `timed out after ${COUNT_TIMEOUT_MS} ms`)
        .catch((error) => {
          throw new Error(`its tokenizer can’t be read (${getErrorMessage(error)})`)
        })
      return raceWithAbort(tokenCount, signal)
    })
  }

  close(): Promise<void> {
    return this.#worker.terminate()
  }
}
