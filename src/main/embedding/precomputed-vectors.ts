/**
 * Vectors of the built-in examples, which would take about 20 seconds to compute on first use. They are written by
 * `scripts/precompute-vectors.ts`. Each record is a key, followed by the vector quantized to int8.
 */
import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { quantizeRows } from './conversion/quantization.ts'
import { EMBEDDING_MODEL } from './embedding-model.ts'
import { computeCentroid, type Vector } from './vectors.ts'

export const PRECOMPUTED_VECTORS_FILE = new URL('./precomputed-vectors.bin', import.meta.url)
const KEY_BYTES = 8
const RECORD_BYTES = KEY_BYTES + EMBEDDING_MODEL.dimensions
const MAX_INT8 = 127

/** Depends on the model and the text, so an outdated record matches nothing. */
function computeKey(text: string): string {
  return hash('sha256', `${EMBEDDING_MODEL.id}\n${text}`).slice(0, 2 * KEY_BYTES)
}

export function encodePrecomputedVectors(vectorsByText: ReadonlyMap<string, Vector>): Buffer {
  const records = Array.from(vectorsByText, ([text, vector]) =>
    Buffer.concat([
      Buffer.from(computeKey(text), 'hex'),
      new Uint8Array(quantizeRows(vector, vector.length, MAX_INT8).values.buffer),
    ]),
  )
  return Buffer.concat(records.sort(Buffer.compare))
}

/** Returns the vector of each element of `texts`, or undefined for a text that is not in `file`. */
export async function readPrecomputedVectors(
  texts: readonly string[],
  file: URL | string = PRECOMPUTED_VECTORS_FILE,
): Promise<(Vector | undefined)[]> {
  const bytes = await readFile(file)
  const vectorOffsets = new Map<string, number>()
  for (let offset = 0; offset + RECORD_BYTES <= bytes.length; offset += RECORD_BYTES) {
    vectorOffsets.set(bytes.toString('hex', offset, offset + KEY_BYTES), offset + KEY_BYTES)
  }
  return texts.map((text) => {
    const offset = vectorOffsets.get(computeKey(text))
    if (offset === undefined) return undefined
    const values = new Int8Array(bytes.buffer, bytes.byteOffset + offset, EMBEDDING_MODEL.dimensions)
    return computeCentroid([new Float32Array(values)])
  })
}
