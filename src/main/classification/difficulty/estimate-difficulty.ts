import { readExampleFile } from '../../embedding/example-file.ts'
import { computeDotProduct, type EmbedTexts, type Vector } from '../../embedding/vectors.ts'
import { fitRidgeRegression } from '../fits/ridge-regression.ts'
import type { MessageContext } from '../message-classifier.ts'
import { analyzeStructure } from '../message-structure.ts'
import { computeStructureScore } from './structure-score.ts'

/** Line format: a grade from 0 (trivial) to 4 (hard), a space, and a message. */
const EXAMPLES_URL = new URL('./difficulty-examples.txt', import.meta.url)

/** The grade that maps to a difficulty of 0.5. */
const THRESHOLD_GRADE = 2
const LOG_ODDS_PER_GRADE = 1.5
const PENALTY = 0.5
/** Above this size, a positive embedding score is scaled down, because the structure score already counts the detail. */
const MAX_EXAMPLE_SIZE = 160

/** Returns the log-odds of difficulty that the meaning of a message adds to its structure score. */
export type EmbeddingScorer = (messageVector: Vector) => number

/** Fits a ridge regression to the part of each example's grade that its structure score does not explain. */
export async function createEmbeddingScorer(embedTexts: EmbedTexts): Promise<EmbeddingScorer> {
  const lines = await readExampleFile(EXAMPLES_URL)
  const texts = lines.map((line) => line.slice(2).normalize('NFKC'))
  const vectors = await embedTexts(texts)
  const indices = Int32Array.from(vectors[0]?.keys() ?? [])
  const observations = lines.map((line, i) => ({
    features: { indices, values: vectors[i] as Vector },
    target: LOG_ODDS_PER_GRADE * (Number(line[0]) - THRESHOLD_GRADE) - computeStructureScore(texts[i] as string),
    weight: 1,
  }))
  const weights = fitRidgeRegression(observations, indices.length, PENALTY)
  return (messageVector) => computeDotProduct(messageVector, weights)
}

/**
 * Returns a difficulty in (0, 1), higher where the capable tier gains more. Uses only the structure of `message` and
 * `context` if `embeddingScore` is undefined.
 */
export function estimateDifficulty(message: string, embeddingScore = 0, context?: MessageContext): number {
  const embeddingWeight = embeddingScore > 0 ? Math.min(MAX_EXAMPLE_SIZE / analyzeStructure(message).size, 1) : 1
  return 1 / (1 + Math.exp(-(computeStructureScore(message, context) + embeddingWeight * embeddingScore)))
}
