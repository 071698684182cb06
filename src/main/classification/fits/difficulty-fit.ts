import { buildFeatureSpace, createFeatureExtractor, type FeatureSpace, parseSample } from './difficulty-features.ts'
import { memoizeByFit, type PackedArray, packArray, unpackArray } from './packing.ts'
import { fitRidgeRegression, selectPenalty } from './ridge-regression.ts'
import type { MessageSample } from './sample.ts'
import { shuffleExamples } from './shuffle.ts'
import { computeSparseDotProduct } from './sparse-vector.ts'

interface DifficultyExample extends MessageSample<number> {
  /**
   * Null if the outcome of that tier was not observed. Examples with a null `efficient_ok` are excluded from the fit.
   */
  efficient_ok: boolean | null
  capable_ok: boolean | null
  /** Sample weight; 1 by default. */
  weight: number
}

/** Stored as JSON, so its keys cannot be renamed. */
export interface DifficultyFit {
  space: FeatureSpace
  /** Weights that predict the residual between the capable tier's gain and the gain implied by the prior. */
  correction: PackedArray
  /** Weights that predict 1 for messages similar to the training examples and approach 0 for others. */
  familiarity: PackedArray
}

/** The gain at difficulty 0.5: the capable tier corrects about one answer in seven. */
const BREAK_EVEN_GAIN = 0.15
/** Maps a gain of 0 to difficulty 0.14 and a gain of 1/3 to difficulty 0.9. */
const LOG_ODDS_PER_GAIN = 12
/** Assumed success rate of the capable tier when `efficient_ok` is false and `capable_ok` is null. */
const ASSUMED_CAPABLE_SUCCESS_RATE = 0.7
/** Ratio of the outcome variance (about 0.2) to the gain variance explained by one feature group (about 0.01). */
const DEFAULT_PENALTY = 20
/** With this penalty, a single example has a familiarity of 2/3 for its own text. */
const FAMILIARITY_PENALTY = 1
/** `correctionWeight` rises linearly from 0 to 1 between these familiarity values. */
const [MIN_FAMILIARITY, FULL_FAMILIARITY] = [0.5, 0.85]

export function fitDifficulty(inputExamples: readonly DifficultyExample[]): DifficultyFit {
  const examples = shuffleExamples(inputExamples)
    .filter(({ efficient_ok }) => efficient_ok !== null)
    .map((example) => ({ ...parseSample(example), gain: computeGain(example), weight: example.weight }))
  const space = buildFeatureSpace(examples)
  const { featureCount, extractFeatures } = createFeatureExtractor(space)
  const featurizedExamples = examples.map((example) => ({ ...example, ...extractFeatures(example) }))
  const residuals = featurizedExamples.map(({ all, gain, prior, weight }) => ({
    features: all,
    target: gain - BREAK_EVEN_GAIN - prior / LOG_ODDS_PER_GAIN,
    weight,
  }))
  const familiarityObservations = featurizedExamples.map(({ content, weight }) => ({
    features: content,
    target: 1,
    weight,
  }))
  return {
    space,
    correction: packArray(
      fitRidgeRegression(residuals, featureCount, selectPenalty(residuals, featureCount, DEFAULT_PENALTY)),
      16,
    ),
    familiarity: packArray(fitRidgeRegression(familiarityObservations, featureCount, FAMILIARITY_PENALTY), 16),
  }
}

function computeGain({ efficient_ok, capable_ok }: DifficultyExample): number {
  if (capable_ok === null) return efficient_ok ? 0 : ASSUMED_CAPABLE_SUCCESS_RATE
  return Number(capable_ok) - Number(efficient_ok)
}

const getUnpackedFit = memoizeByFit((fit: DifficultyFit) => ({
  ...createFeatureExtractor(fit.space),
  correction: unpackArray(fit.correction),
  familiarity: unpackArray(fit.familiarity),
}))

/**
 * Returns a difficulty in [0, 1], higher where the capable tier gains more. Returns `sample.prior` if familiarity is at
 * most `MIN_FAMILIARITY`.
 */
export function applyDifficultyFit(fit: DifficultyFit, sample: MessageSample<number>): number {
  const { extractFeatures, correction, familiarity } = getUnpackedFit(fit)
  const message = parseSample(sample)
  const { content, all } = extractFeatures(message)
  const correctionWeight = Math.min(
    (computeSparseDotProduct(content, familiarity) - MIN_FAMILIARITY) / (FULL_FAMILIARITY - MIN_FAMILIARITY),
    1,
  )
  if (correctionWeight <= 0) return sample.prior
  return (
    1 /
    (1 + Math.exp(-(message.prior + correctionWeight * LOG_ODDS_PER_GAIN * computeSparseDotProduct(all, correction))))
  )
}
