import { crc32 } from 'node:zlib'
import { computeDotProduct } from '../../embedding/vectors.ts'
import { addScaledSparseVector, computeSparseDotProduct, type SparseVector } from './sparse-vector.ts'

interface Observation {
  features: SparseVector
  target: number
  weight: number
}

const MAX_PASSES = 30
/** Converged when one pass changes the dual coefficients by at most this fraction of their total magnitude. */
const TOLERANCE = 0.02

/** Solves weighted ridge regression for `featureCount` weights by dual coordinate descent. */
export function fitRidgeRegression(
  observations: readonly Observation[],
  featureCount: number,
  penalty: number,
): Float32Array {
  const weights = new Float32Array(featureCount)
  const states = observations.map((observation, sortKey) => ({
    ...observation,
    sortKey,
    dualCoefficient: 0,
    squaredNorm: computeDotProduct(observation.features.values, observation.features.values),
  }))
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    let totalChange = 0
    let totalMagnitude = 0
    for (const state of states) {
      const regularizer = penalty / state.weight
      const step =
        (state.target - computeSparseDotProduct(state.features, weights) - regularizer * state.dualCoefficient) /
        (state.squaredNorm + regularizer)
      state.dualCoefficient += step
      state.sortKey = crc32(String(state.sortKey))
      addScaledSparseVector(weights, state.features, step)
      totalChange += Math.abs(step)
      totalMagnitude += Math.abs(state.dualCoefficient)
    }
    if (totalChange <= TOLERANCE * totalMagnitude) break
    // Shuffle after each pass, because a fixed order converges much more slowly.
    states.sort((a, b) => a.sortKey - b.sortKey)
  }
  return weights
}

/** With fewer observations, the validation error cannot distinguish the candidate penalties. */
const MIN_VALIDATION_OBSERVATIONS = 2000
const HOLDOUT_RATIO = 0.25

/** Returns `defaultPenalty` multiplied by 1/3, 1 or 3, whichever has the lowest holdout error. */
export function selectPenalty(
  observations: readonly Observation[],
  featureCount: number,
  defaultPenalty: number,
): number {
  if (observations.length < MIN_VALIDATION_OBSERVATIONS) return defaultPenalty
  const holdoutCount = Math.round(HOLDOUT_RATIO * observations.length)
  const penalties = [defaultPenalty / 3, defaultPenalty, defaultPenalty * 3]
  const errors = penalties.map((penalty) => {
    const weights = fitRidgeRegression(observations.slice(holdoutCount), featureCount, penalty)
    return observations
      .slice(0, holdoutCount)
      .reduce(
        (sum, { features, target, weight }) =>
          sum + weight * (target - computeSparseDotProduct(features, weights)) ** 2,
        0,
      )
  })
  return penalties[errors.indexOf(Math.min(...errors))] as number
}
