import { hash } from 'node:crypto'
import { mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Logger } from '../platform/logger.ts'
import type { Embedder } from './embedder.ts'
import { EMBEDDING_MODEL } from './embedding-model.ts'
import { readPrecomputedVectors } from './precomputed-vectors.ts'
import { splitVectors, type Vector } from './vectors.ts'

const { id: _id, calibration: _calibration, ...encoderParameters } = EMBEDDING_MODEL

/**
 * Disk cache of embeddings. Each file is named by a hash of `encoderParameters` and the text list, so entries need no
 * invalidation.
 */
export class VectorCache {
  readonly #directory: string
  readonly #embedder: Embedder
  readonly #log: Logger
  readonly #pendingLoads = new Map<string, Promise<Vector[]>>()

  constructor(directory: string, embedder: Embedder, log: Logger) {
    this.#directory = directory
    this.#embedder = embedder
    this.#log = log
  }

  async embedTexts(texts: readonly string[]): Promise<Vector[]> {
    if (texts.length === 0) return []
    const file = join(this.#directory, `${hash('sha256', JSON.stringify([encoderParameters, texts]))}.f32`)
    return this.#pendingLoads.getOrInsertComputed(file, () =>
      this.#loadVectors(file, texts).finally(() => this.#pendingLoads.delete(file)),
    )
  }

  async #loadVectors(file: string, texts: readonly string[]): Promise<Vector[]> {
    const { dimensions } = EMBEDDING_MODEL
    const cachedBytes = await readFile(file).catch(() => undefined)
    if (cachedBytes?.length === texts.length * dimensions * Float32Array.BYTES_PER_ELEMENT) {
      return splitVectors(new Float32Array(new Uint8Array(cachedBytes).buffer), dimensions)
    }
    const vectors = await this.#computeVectors(texts)
    try {
      await mkdir(this.#directory, { recursive: true, mode: 0o700 })
      await writeFileAtomic(file, Buffer.concat(vectors.map((vector) => new Uint8Array(vector.buffer))))
    } catch (error) {
      this.#log.warn(`Failed to write the vector cache file ${file}: ${getErrorMessage(error)}`)
    }
    return vectors
  }

  async #computeVectors(texts: readonly string[]): Promise<Vector[]> {
    const precomputedVectors = await readPrecomputedVectors(texts)
    const missingVectors = await this.#embedder.embedTexts(texts.filter((_, i) => !precomputedVectors[i]))
    return precomputedVectors.map((vector) => vector ?? (missingVectors.shift() as Vector))
  }
}
