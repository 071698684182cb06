import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { extractExcerpt } from '../../embedding/excerpt.ts'
import type { Vector } from '../../embedding/vectors.ts'
import { fitRidgeRegression } from '../fits/ridge-regression.ts'
import { computeSparseDotProduct, type SparseVector } from '../fits/sparse-vector.ts'
import { computeIdf, createTermVector, extractTopicTerms, TERM_BUCKET_COUNT } from '../fits/term-features.ts'

/** A text and the embedding of its excerpt. */
export interface EmbeddedText {
  text: string
  vector: Vector
}

/** Returns a score for each topic: near 1 for the topic of `input`, and near 0 for the others. */
export type TopicModel = (input: EmbeddedText) => Map<string, number>

const { dimensions } = EMBEDDING_MODEL
const CALIBRATION = EMBEDDING_MODEL.calibration.topics
const FEATURE_COUNT = TERM_BUCKET_COUNT + dimensions
const EMBEDDING_INDICES = Int32Array.from({ length: dimensions }, (_, i) => TERM_BUCKET_COUNT + i)

function extractTerms(text: string): Int32Array {
  return extractTopicTerms(extractExcerpt(text))
}

/**
 * The embedding carries the meaning across languages. The terms add the names of tools and libraries, which are the
 * same in every language and which a general-purpose embedding model represents poorly.
 */
function createFeatures(vector: Vector, terms: Int32Array, idf: Float32Array): SparseVector {
  const indices = new Int32Array(dimensions + terms.length)
  indices.set(EMBEDDING_INDICES)
  indices.set(terms, dimensions)
  const values = new Float32Array(indices.length)
  values.set(vector)
  values.set(
    createTermVector(terms, idf).values.map((value) => value * CALIBRATION.termScale),
    dimensions,
  )
  return { indices, values }
}

/** Fits one ridge regression per topic, against all other topics. */
export async function fitTopicModel(examples: readonly (EmbeddedText & { topic: string })[]): Promise<TopicModel> {
  const documents = examples.map(({ text }) => extractTerms(text))
  const knownTerms = new Set(documents.flatMap((terms) => [...terms]))
  // Unknown terms have no weight, but count toward the norm, so they would dilute a tool name in another language.
  const idf = computeIdf(documents).map((value, term) =>
    knownTerms.has(term) ? value : value * CALIBRATION.unknownTermScale,
  )
  const rows = examples.map(({ topic, vector }, i) => ({
    topic,
    features: createFeatures(vector, documents[i] as Int32Array, idf),
  }))
  const topicWeights: [string, Float32Array][] = []
  for (const topic of new Set(examples.map((example) => example.topic))) {
    await yieldToEventLoop()
    const observations = rows.map((row) => ({ features: row.features, target: Number(row.topic === topic), weight: 1 }))
    topicWeights.push([topic, fitRidgeRegression(observations, FEATURE_COUNT, CALIBRATION.penalty)])
  }
  return ({ text, vector }) => {
    const features = createFeatures(vector, extractTerms(text), idf)
    return new Map(topicWeights.map(([topic, weights]) => [topic, computeSparseDotProduct(features, weights)]))
  }
}
