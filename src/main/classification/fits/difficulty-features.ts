import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { extractHeadAndTail } from '../../embedding/excerpt.ts'
import { computeCentroid, splitVectors, type Vector } from '../../embedding/vectors.ts'
import { computeClusterMemberships, findClusterCentroids } from './clustering.ts'
import { concatVectors, type PackedArray, packArray, unpackArray } from './packing.ts'
import type { MessageSample } from './sample.ts'
import { extractShapeFeatures } from './shape-features.ts'
import type { SparseVector } from './sparse-vector.ts'
import { computeIdf, createTermVector, extractTokenTerms, TERM_BUCKET_COUNT } from './term-features.ts'

/** Feature extraction parameters, computed from the example texts without their outcomes. */
export interface FeatureSpace {
  /** Inverse document frequency of each term bucket. */
  rarity: PackedArray
  /** Cluster centroids of the embeddings. */
  topics: PackedArray[]
  /**
   * Cluster centroids of the shape features, which separate formats such as multiple-choice questions and word
   * problems.
   */
  formats: PackedArray[]
  /** Mean and standard deviation (`spread`) of each shape feature. */
  scales: { mean: number; spread: number }[]
}

/** The features of a message that do not depend on a `FeatureSpace`. */
interface ParsedSample {
  vector: Vector
  terms: Int32Array
  shape: number[]
  /** The untrained difficulty estimate, in log-odds. */
  prior: number
}

/** Cluster at several granularities, so that no single arbitrary partition dominates. */
const TOPIC_CLUSTER_COUNTS = [6, 16, 40]
const FORMAT_CLUSTER_COUNTS = [4, 8]
/** Number of characters used from each end of a message. */
const EDGE_CHARS = 1500
const MAX_LOG_ODDS = 12
/** Added to each standard deviation, so that a near-constant feature does not produce large z-scores. */
const MIN_STANDARD_DEVIATION = 0.02
const MAX_Z_SCORE = 3
/** These scales give the shape features about the same total norm as the embedding and the term vector. */
const SHAPE_SCALE = 0.2
const CLUSTER_SHAPE_SCALE = 0.25
/** Large enough that a few hundred labels can cancel a prior that is uncorrelated with them. */
const PRIOR_SCALE = 0.4

export function parseSample({ text, vector, prior }: MessageSample<number>): ParsedSample {
  const normalizedText = text.trim().replaceAll('\r\n', '\n')
  const headAndTail = extractHeadAndTail(normalizedText, EDGE_CHARS)
  const logOdds = clampMagnitude(Math.log(prior / (1 - prior)), MAX_LOG_ODDS)
  return {
    vector,
    terms: extractTokenTerms(headAndTail),
    shape: [...extractShapeFeatures(headAndTail), logOdds],
    prior: logOdds,
  }
}

export function buildFeatureSpace(messages: readonly ParsedSample[]): FeatureSpace {
  const computeMean = (getValue: (message: ParsedSample) => number): number =>
    messages.reduce((sum, message) => sum + getValue(message), 0) / messages.length
  const scales = (messages[0]?.shape ?? []).map((_, i) => {
    const mean = computeMean(({ shape }) => shape[i] as number)
    return {
      mean,
      spread: MIN_STANDARD_DEVIATION + Math.sqrt(computeMean(({ shape }) => ((shape[i] as number) - mean) ** 2)),
    }
  })
  const buildPackedClusters = (getVector: (message: ParsedSample) => Vector, clusterCounts: number[]): PackedArray[] =>
    findClusterCentroids(messages.map(getVector), clusterCounts).map((centroids) =>
      packArray(concatVectors(centroids), 16),
    )
  return {
    rarity: packArray(computeIdf(messages.map(({ terms }) => terms)), 8),
    topics: buildPackedClusters(({ vector }) => vector, TOPIC_CLUSTER_COUNTS),
    formats: buildPackedClusters(
      ({ shape }) => computeCentroid([computeZScores(shape, scales)]),
      FORMAT_CLUSTER_COUNTS,
    ),
    scales,
  }
}

interface FeatureVectors {
  /** Term and embedding features. */
  content: SparseVector
  /** `content` plus the global and per-cluster shape features. */
  all: SparseVector
}

interface FeatureExtractor {
  featureCount: number
  extractFeatures(message: ParsedSample): FeatureVectors
}

export function createFeatureExtractor(space: FeatureSpace): FeatureExtractor {
  const { dimensions } = EMBEDDING_MODEL
  const idf = unpackArray(space.rarity)
  const topics = space.topics.map((centroids) => splitVectors(unpackArray(centroids), dimensions))
  const formats = space.formats.map((centroids) => splitVectors(unpackArray(centroids), space.scales.length))
  const blockSize = 1 + space.scales.length
  return {
    featureCount: TERM_BUCKET_COUNT + dimensions + blockSize * (1 + [...topics, ...formats].flat().length),
    extractFeatures({ vector, terms, shape, prior }): FeatureVectors {
      const indices = Array.from(terms)
      const values = Array.from(createTermVector(terms, idf).values)
      const appendFeatures = (offset: number, numbers: ArrayLike<number>, scale: number): void => {
        for (let i = 0; i < numbers.length; i++) {
          indices.push(offset + i)
          values.push(scale * (numbers[i] as number))
        }
      }
      appendFeatures(TERM_BUCKET_COUNT, vector, 1)
      const contentFeatureCount = indices.length
      const zScores = computeZScores(shape, space.scales)
      appendFeatures(
        TERM_BUCKET_COUNT + dimensions,
        [PRIOR_SCALE * prior, ...zScores.map((value) => SHAPE_SCALE * value)],
        1,
      )
      // Each cluster has its own weights because effects differ: length makes arithmetic harder but extractive
      // questions easier.
      const clusterFeatures = [1, ...zScores.map((value) => CLUSTER_SHAPE_SCALE * value)]
      const memberships = [
        ...computeClusterMemberships(topics, vector),
        ...computeClusterMemberships(formats, computeCentroid([zScores])),
      ]
      for (const [clusterIndex, membership] of memberships.entries()) {
        if (membership > 0)
          appendFeatures(TERM_BUCKET_COUNT + dimensions + blockSize * (1 + clusterIndex), clusterFeatures, membership)
      }
      const all = { indices: new Int32Array(indices), values: new Float32Array(values) }
      return {
        all,
        content: {
          indices: all.indices.subarray(0, contentFeatureCount),
          values: all.values.subarray(0, contentFeatureCount),
        },
      }
    },
  }
}

function computeZScores(shape: readonly number[], scales: FeatureSpace['scales']): Float32Array {
  return new Float32Array(
    scales.map(({ mean, spread: standardDeviation }, i) =>
      clampMagnitude(((shape[i] as number) - mean) / standardDeviation, MAX_Z_SCORE),
    ),
  )
}

function clampMagnitude(value: number, limit: number): number {
  return Math.min(Math.max(value, -limit), limit)
}
