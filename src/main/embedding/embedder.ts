import { LazyWorker } from '../platform/workers/lazy-worker.ts'
import { WorkerClient } from '../platform/workers/worker-client.ts'
import type { EmbeddingWorkerData, EmbeddingWorkerFunctions } from './embedding.worker.ts'
import type { EmbeddingModelFiles } from './install-embedding-model.ts'
import { closeNativeCallLock, createNativeCallLock } from './native-call-lock.ts'
import type { Vector } from './vectors.ts'

function startEmbeddingWorker(files: EmbeddingModelFiles): WorkerClient<EmbeddingWorkerFunctions> {
  // By default, ONNX Runtime stores a device id and uploads usage events. It reads the native environment, which only the
  // main thread's `process.env` modifies.
  process.env.ORT_DISABLE_TELEMETRY = '1'
  const nativeCallLock = createNativeCallLock()
  const closeLock = (): void => closeNativeCallLock(nativeCallLock)
  process.once('exit', closeLock)
  const worker = new WorkerClient<EmbeddingWorkerFunctions>(new URL('./embedding.worker.ts', import.meta.url), {
    workerData: { ...files, nativeCallLock } satisfies EmbeddingWorkerData,
  })
  void worker.exited.then(() => process.off('exit', closeLock))
  return worker
}

/** Computes embeddings in a worker thread, one at a time and in call order. */
export class Embedder {
  readonly #worker: LazyWorker<EmbeddingWorkerFunctions>
  #lastEmbedding: Promise<Vector> | undefined
  #isClosed = false

  /** The worker is terminated after `idleMs` without a call. */
  constructor(files: EmbeddingModelFiles, idleMs = Number.POSITIVE_INFINITY) {
    this.#worker = new LazyWorker(() => startEmbeddingWorker(files), idleMs)
  }

  embedText(text: string): Promise<Vector> {
    if (this.#isClosed) return Promise.reject(new Error('The embedding model is closed.'))
    this.#lastEmbedding = this.#worker.callWorker(({ remote }) => remote.embedText(text))
    return this.#lastEmbedding
  }

  /** Enqueues `texts` sequentially, so a concurrent `embedText` call is not delayed by the entire list. */
  async embedTexts(texts: readonly string[]): Promise<Vector[]> {
    const vectors: Vector[] = []
    for (const text of texts) vectors.push(await this.embedText(text))
    return vectors
  }

  async close(): Promise<void> {
    this.#isClosed = true
    // Terminating a worker during a native call can abort the process, so wait for all calls first.
    await Promise.allSettled([this.#lastEmbedding])
    await this.#worker.terminate()
  }
}
