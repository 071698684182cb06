import type { Role } from '../../shared/routing/roles.ts'
import { createEmbeddingScorer, estimateDifficulty } from '../classification/difficulty/estimate-difficulty.ts'
import {
  applyDifficultyFit,
  applyRoleFit,
  computeAccuracy,
  computeApgr,
  type DifficultyFit,
  fitDifficulty,
  fitRoles,
  type RoleFit,
} from '../classification/fits/index.ts'
import { createRoleClassifier } from '../classification/roles/role-classifier.ts'
import type { EmbedTexts } from '../embedding/vectors.ts'
import type { StoredExample } from './example-store.ts'
import { computeApgrContributions, isSignificantImprovement } from './significance.ts'

const FOLD_COUNT = 4
const HOLDOUT_FOLD = 0
/** With fewer holdout examples, the significance test lacks power, so it is cross-validated over all folds. */
const MIN_SINGLE_FOLD_EXAMPLES = 500

/** Trains and scores fits on one learner's examples, split into training and holdout sets. */
export interface HoldoutEvaluation<Fit> {
  exampleCount: number
  /** Number of examples that have the labels required for scoring. */
  testableCount: number
  holdoutCount: number
  trainFit(subset: 'training' | 'all'): Fit
  /** Scores `fit` on the holdout set, or the untrained router if `fit` is undefined. */
  scoreFit(fit: Fit | undefined): number
  /**
   * Returns whether `fit` significantly outperforms the untrained router. Small data sets are cross-validated with
   * additional fits.
   */
  isSignificant(fit: Fit): boolean
}

interface EvaluationMethod<Sample, Fit, Result> {
  trainFit(samples: Sample[]): Fit
  predictSample(fit: Fit | undefined, sample: Sample): Result
  computeScore(results: Result[]): number
  /** Returns each result's contribution to the score. */
  computeContributions(results: Result[]): number[]
}

/** Deterministic in `digest`, so no evaluated fit has been trained on a text of the holdout fold. */
function getFoldIndex(digest: string): number {
  return Number.parseInt(digest.slice(0, 2), 16) % FOLD_COUNT
}

function createHoldoutEvaluation<Sample extends StoredExample, Fit, Result>(
  samples: Sample[],
  method: EvaluationMethod<NoInfer<Sample>, Fit, Result>,
  testableSamples: Sample[] = samples,
): HoldoutEvaluation<Fit> {
  const getTestSamples = (fold: number): Sample[] =>
    testableSamples.filter(({ digest }) => getFoldIndex(digest) === fold)
  const trainWithoutFold = (fold: number): Fit =>
    method.trainFit(samples.filter(({ digest }) => getFoldIndex(digest) !== fold))
  const predictFold = (fit: Fit | undefined, fold: number): Result[] =>
    getTestSamples(fold).map((sample) => method.predictSample(fit, sample))
  const holdoutCount = getTestSamples(HOLDOUT_FOLD).length
  return {
    exampleCount: samples.length,
    testableCount: testableSamples.length,
    holdoutCount,
    trainFit: (subset) => (subset === 'all' ? method.trainFit(samples) : trainWithoutFold(HOLDOUT_FOLD)),
    scoreFit: (fit) => method.computeScore(predictFold(fit, HOLDOUT_FOLD)),
    isSignificant(fit: Fit): boolean {
      const folds = holdoutCount < MIN_SINGLE_FOLD_EXAMPLES ? [...Array(FOLD_COUNT).keys()] : [HOLDOUT_FOLD]
      return isSignificantImprovement(
        folds.flatMap((fold) => {
          const baselineContributions = method.computeContributions(predictFold(undefined, fold))
          const fitContributions = method.computeContributions(
            predictFold(fold === HOLDOUT_FOLD ? fit : trainWithoutFold(fold), fold),
          )
          return fitContributions.map((contribution, index) => contribution - (baselineContributions[index] as number))
        }),
      )
    },
  }
}

/** Excludes examples whose role is not in `roles`. */
export async function createRoleEvaluation(
  examples: StoredExample[],
  roles: Role[],
  embedTexts: EmbedTexts,
): Promise<HoldoutEvaluation<RoleFit>> {
  const classifyRole = await createRoleClassifier(roles, embedTexts)
  const roleNames = roles.map(({ name }) => name)
  const samples = examples.flatMap(({ role, ...example }) =>
    role !== null && roleNames.includes(role) ? [{ ...example, role, weight: 1, prior: classifyRole(example) }] : [],
  )
  return createHoldoutEvaluation(samples, {
    trainFit: fitRoles,
    predictSample: (fit, sample) => ({
      role: sample.role,
      predicted: (fit ? applyRoleFit(fit, sample, roleNames) : sample.prior).ranking[0]?.role,
    }),
    computeScore: computeAccuracy,
    computeContributions: (results) => results.map(({ role, predicted }) => Number(role === predicted)),
  })
}

export async function createDifficultyEvaluation(
  examples: StoredExample[],
  embedTexts: EmbedTexts,
): Promise<HoldoutEvaluation<DifficultyFit>> {
  const scoreEmbedding = await createEmbeddingScorer(embedTexts)
  const samples = examples.map((example) => ({
    ...example,
    weight: 1,
    prior: estimateDifficulty(example.text, scoreEmbedding(example.vector)),
  }))
  return createHoldoutEvaluation(
    samples,
    {
      trainFit: fitDifficulty,
      predictSample: (fit, sample) => ({
        difficulty: fit ? applyDifficultyFit(fit, sample) : sample.prior,
        efficient_ok: sample.efficient_ok === true,
        // In production usually only one tier is observed, so an unobserved capable outcome counts as a success.
        capable_ok: sample.capable_ok !== false,
      }),
      computeScore: computeApgr,
      computeContributions: (results) =>
        computeApgrContributions(
          results.map((result) => ({ ...result, gain: Number(result.capable_ok) - Number(result.efficient_ok) })),
        ),
    },
    samples.filter(({ efficient_ok }) => efficient_ok !== null),
  )
}
