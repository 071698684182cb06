import { readFile } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import { workerData } from 'node:worker_threads'
import { serveWorker } from '../platform/workers/serve-worker.ts'
import { EMBEDDING_MODEL } from './embedding-model.ts'
import type { EmbeddingModelFiles } from './install-embedding-model.ts'
import { type NativeCallLock, withNativeCallLock } from './native-call-lock.ts'
import { UnigramTokenizer } from './unigram-tokenizer.ts'
import { computeCentroid, splitVectors, type Vector } from './vectors.ts'

export interface EmbeddingWorkerData extends EmbeddingModelFiles {
  nativeCallLock: NativeCallLock
}

const { weightsPath, tokenizerPath, nativeCallLock }: EmbeddingWorkerData = workerData
const { InferenceSession, Tensor } = await withNativeCallLock(nativeCallLock, () => import('onnxruntime-node')).catch(
  (cause: Error) => {
    throw new Error(
      `ONNX Runtime does not load on ${process.platform} ${process.arch}: ${cause.message.split('\n')[0]}`,
    )
  },
)

const MAX_THREAD_COUNT = 4

const tokenizer = new UnigramTokenizer(await readFile(tokenizerPath))
// The model is too small to benefit from more than a few threads.
const session = await withNativeCallLock(nativeCallLock, () =>
  InferenceSession.create(weightsPath, {
    intraOpNumThreads: Math.min(MAX_THREAD_COUNT, availableParallelism()),
    interOpNumThreads: 1,
  }),
)

/**
 * Embeds `text` without batching: quantization is scaled per batch, so a batched vector would depend on the other
 * inputs.
 */
async function computeEmbedding(text: string): Promise<Vector> {
  const ids = tokenizer.encodeText(text)
  const halfTokenLimit = EMBEDDING_MODEL.maxTokens / 2
  const tokenIds =
    ids.length > 2 * halfTokenLimit ? [...ids.slice(0, halfTokenLimit), ...ids.slice(-halfTokenLimit)] : ids
  const createTensor = (values: number[]): InstanceType<typeof Tensor> =>
    new Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length])
  // A published model has all three inputs, and a converted model only `input_ids`. ONNX Runtime reads those it has.
  const output = await session.run({
    input_ids: createTensor(tokenIds),
    attention_mask: createTensor(tokenIds.map(() => 1)),
    token_type_ids: createTensor(tokenIds.map(() => 0)),
  })
  return computeCentroid(splitVectors(output.last_hidden_state?.data as Float32Array, EMBEDDING_MODEL.dimensions))
}

let queue: Promise<unknown> = Promise.resolve()

/** Runs calls one at a time, because `nativeCallLock` admits one holder and does not queue others. */
function embedText(text: string): Promise<Vector> {
  const embedding = queue.then(() => withNativeCallLock(nativeCallLock, () => computeEmbedding(text)))
  queue = embedding.catch(() => {})
  return embedding
}

const workerFunctions = { embedText }
export type EmbeddingWorkerFunctions = typeof workerFunctions

serveWorker(workerFunctions)
