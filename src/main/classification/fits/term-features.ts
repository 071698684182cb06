import { crc32 } from 'node:zlib'
import { computeDotProduct } from '../../embedding/vectors.ts'
import type { SparseVector } from './sparse-vector.ts'

/** Many terms hash to each bucket, so the training text cannot be recovered from a fit. */
export const TERM_BUCKET_COUNT = 2 ** 16

const TOKEN_PATTERN = /[\p{L}\p{N}]+|\S/gu
const NGRAM_LENGTH = 4

/** Returns the hash buckets of the unigrams and bigrams of `text`, including punctuation tokens. */
export function extractTokenTerms(text: string): Int32Array {
  const tokens = text.toLowerCase().match(TOKEN_PATTERN) ?? []
  return hashTerms([...tokens, ...tokens.slice(1).map((token, i) => `${tokens[i]} ${token}`)])
}

/**
 * Returns the hash buckets of the words and character n-grams of `text`. Case and punctuation are dropped because they
 * reflect style, not topic.
 */
export function extractTopicTerms(text: string): Int32Array {
  const words = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => ` ${word} `)
  const extractNgrams = (word: string): string[] =>
    Array.from({ length: word.length - NGRAM_LENGTH + 1 }, (_, i) => word.slice(i, i + NGRAM_LENGTH))
  return hashTerms([...words, ...words.flatMap(extractNgrams)])
}

function hashTerms(terms: readonly string[]): Int32Array {
  return Int32Array.from(new Set(terms.map((term) => crc32(term) % TERM_BUCKET_COUNT)))
}

/** Returns the inverse document frequency of each bucket. */
export function computeIdf(documents: readonly Int32Array[]): Float32Array {
  const counts = new Float32Array(TERM_BUCKET_COUNT)
  for (const terms of documents) for (const term of terms) counts[term] = (counts[term] as number) + 1
  return counts.map((count) => 1 + Math.log((1 + documents.length) / (1 + count)))
}

/** Returns `terms` as an L2-normalized sparse vector weighted by `idf`. */
export function createTermVector(terms: Int32Array, idf: Float32Array): SparseVector {
  const values = new Float32Array(terms).map((term) => idf[term] as number)
  const norm = Math.sqrt(computeDotProduct(values, values))
  return { indices: terms, values: values.map((value) => value / norm) }
}
