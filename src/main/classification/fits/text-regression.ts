import { setImmediate } from 'node:timers/promises'
import { extractHeadAndTail } from '../../embedding/excerpt.ts'
import type { Vector } from '../../embedding/vectors.ts'
import { fitRidgeRegression } from './ridge-regression.ts'
import { computeSparseDotProduct, type SparseVector } from './sparse-vector.ts'
import { extractTokenTerms, TERM_BUCKET_COUNT } from './term-features.ts'

export interface EmbeddedText {
  text: string
  vector: Vector
}

interface TextRegressionOptions {
  penalty: number
  /** L2 norm of the term features, relative to the embedding's norm of 1. */
  termWeight: number
}

const EDGE_CHARS = 150
/** Scripts written without spaces, in which each character becomes a token. */
const UNSPACED_SCRIPT_PATTERN = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu

/** Returns the hashed terms, the embedding and an intercept. Terms keep the function words that an embedding drops. */
function extractFeatures({ text, vector }: EmbeddedText, termWeight: number): SparseVector {
  const terms = extractTokenTerms(`^ ${extractHeadAndTail(text, EDGE_CHARS).replace(UNSPACED_SCRIPT_PATTERN, ' $& ')}`)
  const indices = new Int32Array(terms.length + vector.length + 1)
  const values = new Float32Array(indices.length).fill(termWeight / Math.sqrt(terms.length))
  indices.set(terms)
  for (let i = 0; i <= vector.length; i++) {
    indices[terms.length + i] = TERM_BUCKET_COUNT + i
    values[terms.length + i] = vector[i] ?? 0.5
  }
  return { indices, values }
}

/** Fits one ridge regression per column of `targets`, and returns a function that predicts every column. */
export async function fitTextRegression(
  examples: readonly (EmbeddedText & { targets: readonly number[] })[],
  { penalty, termWeight }: TextRegressionOptions,
): Promise<(input: EmbeddedText) => number[]> {
  const rows = examples.map((example) => ({ ...example, features: extractFeatures(example, termWeight), weight: 1 }))
  const featureCount = TERM_BUCKET_COUNT + (rows[0]?.vector.length ?? 0) + 1
  const columnWeights: Float32Array[] = []
  for (const column of rows[0]?.targets.keys() ?? []) {
    // Yield between columns, because the fit runs on the main thread.
    await setImmediate()
    const observations = rows.map(({ features, weight, targets }) => ({
      features,
      weight,
      target: targets[column] ?? 0,
    }))
    columnWeights.push(fitRidgeRegression(observations, featureCount, penalty))
  }
  return (input) => {
    const features = extractFeatures(input, termWeight)
    return columnWeights.map((weights) => computeSparseDotProduct(features, weights))
  }
}
