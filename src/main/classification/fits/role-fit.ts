import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { extractExcerpt } from '../../embedding/excerpt.ts'
import { addScaledVector, computeDotProduct, splitVectors, type Vector } from '../../embedding/vectors.ts'
import { adjustClassification, type RoleClassification } from '../roles/role-classifier.ts'
import { concatVectors, memoizeByFit, type PackedArray, packArray, unpackArray } from './packing.ts'
import type { MessageSample } from './sample.ts'
import { shuffleExamples } from './shuffle.ts'
import { addScaledSparseVector, computeSparseDotProduct, type SparseVector } from './sparse-vector.ts'
import { computeIdf, createTermVector, extractTopicTerms, TERM_BUCKET_COUNT } from './term-features.ts'

interface RoleExample extends MessageSample<RoleClassification> {
  role: string
  /** Sample weight; 1 by default. */
  weight: number
}

/** A support vector machine that adjusts the untrained log-odds. Stored as JSON, so its keys cannot be renamed. */
export interface RoleFit {
  /** Support vectors: the embeddings of the examples with a nonzero coefficient. */
  supports: PackedArray
  /** Inverse document frequency of each term bucket. */
  rarity: PackedArray
  /** `labels` is the role's example count, and `pulls` holds its dual coefficient for each support vector. */
  roles: { role: string; labels: number; pulls: PackedArray; terms: PackedArray }[]
}

/** The log-odds margin at which an example's hinge loss is 0. */
const MARGIN = 4
/**
 * Maximum log-odds that a label of weight 1 adds to its own message, through the embedding and term kernels
 * respectively.
 */
const EMBEDDING_KERNEL_SCALE = 12
const TERM_KERNEL_SCALE = 6
const PASS_COUNT = 4
/** Bounds the fit size and inference time. Further examples update only the term weights. */
const MAX_SUPPORT_VECTORS = 1200

/**
 * Decays with cosine distance, so a label affects similar messages and leaves the prior of unrelated ones unchanged.
 */
function computeKernel(a: Vector, b: Vector): number {
  return EMBEDDING_KERNEL_SCALE * Math.max(computeDotProduct(a, b), 0) ** 2
}

interface RoleWeights {
  role: string
  /** Dual coefficient of each example: positive toward this role, negative away from it. */
  coefficients: Float32Array
  /** Log-odds of each example, from the prior and the support vectors. */
  scores: Float32Array
  terms: Float32Array
}

/** Trains by dual coordinate ascent on the multiclass hinge loss. */
export function fitRoles(inputExamples: readonly RoleExample[]): RoleFit {
  // Sort by descending weight, so the highest-weight examples become support vectors before `MAX_SUPPORT_VECTORS` is
  // reached.
  const examples = shuffleExamples(inputExamples)
    .filter(({ role, prior }) => prior.ranking.some((entry) => entry.role === role))
    .sort((a, b) => b.weight - a.weight)
  const documents = examples.map(({ text }) => extractTopicTerms(extractExcerpt(text)))
  const idf = computeIdf(documents)
  const termVectors = documents.map((terms) => createTermVector(terms, idf))
  const roleNames = new Set(examples.flatMap(({ prior }) => prior.ranking.map(({ role }) => role)))
  const allRoleWeights = [...roleNames].sort().map((role) => ({
    role,
    coefficients: new Float32Array(examples.length),
    scores: Float32Array.from(examples, ({ prior }) =>
      Math.log(prior.ranking.find((entry) => entry.role === role)?.probability ?? 0),
    ),
    terms: new Float32Array(TERM_BUCKET_COUNT),
  }))
  const supports = new Map<number, Float32Array>()

  for (let pass = 0; pass < PASS_COUNT; pass++) {
    for (const [i, example] of examples.entries()) {
      const termVector = termVectors[i] as SparseVector
      const changes = computeCoordinateStep(allRoleWeights, example, i, termVector)
      if (changes.length > 0 && !supports.has(i) && supports.size < MAX_SUPPORT_VECTORS) {
        supports.set(
          i,
          Float32Array.from(examples, ({ vector }) => computeKernel(vector, example.vector)),
        )
      }
      const kernelValues = supports.get(i)
      for (const [{ coefficients, scores, terms }, change] of changes) {
        coefficients[i] = (coefficients[i] as number) + change
        addScaledSparseVector(terms, termVector, TERM_KERNEL_SCALE * change)
        if (kernelValues) addScaledVector(scores, kernelValues, change)
      }
    }
  }

  const supportIndices = [...supports.keys()].filter((i) =>
    allRoleWeights.some(({ coefficients }) => coefficients[i] !== 0),
  )
  const selectSupportValues = (values: Float32Array): Float32Array =>
    Float32Array.from(supportIndices, (i) => values[i] as number)
  return {
    supports: packArray(concatVectors(supportIndices.map((i) => (examples[i] as RoleExample).vector)), 8),
    rarity: packArray(idf, 8),
    roles: allRoleWeights.map(({ role, coefficients, terms }) => ({
      role,
      labels: examples.filter((example) => example.role === role).length,
      pulls: packArray(selectSupportValues(coefficients), 16),
      terms: packArray(terms, 8),
    })),
  }
}

/** Returns the coefficient changes for the pair of roles that most violates the margin, bounded by `example.weight`. */
function computeCoordinateStep(
  allRoleWeights: readonly RoleWeights[],
  example: RoleExample,
  i: number,
  termVector: SparseVector,
): [RoleWeights, number][] {
  const states = allRoleWeights
    .map((roleWeights) => {
      const isLabeledRole = roleWeights.role === example.role
      return {
        roleWeights,
        excess:
          (roleWeights.scores[i] as number) +
          computeSparseDotProduct(termVector, roleWeights.terms) -
          (isLabeledRole ? MARGIN : 0),
        capacity: (isLabeledRole ? example.weight : 0) - (roleWeights.coefficients[i] as number),
      }
    })
    .sort((a, b) => a.excess - b.excess)
  const [toIncrease, toDecrease] = [states.find(({ capacity }) => capacity > 0), states.at(-1)]
  if (!toIncrease || !toDecrease) return []
  const step = Math.min(
    (toDecrease.excess - toIncrease.excess) / (2 * (EMBEDDING_KERNEL_SCALE + TERM_KERNEL_SCALE)),
    toIncrease.capacity,
  )
  return step > 0
    ? [
        [toIncrease.roleWeights, step],
        [toDecrease.roleWeights, -step],
      ]
    : []
}

const getUnpackedFit = memoizeByFit((fit: RoleFit) => ({
  supports: splitVectors(unpackArray(fit.supports), EMBEDDING_MODEL.dimensions),
  idf: unpackArray(fit.rarity),
  roles: new Map(
    fit.roles.map(({ role, labels: labelCount, pulls: coefficients, terms }) => [
      role,
      { labelCount, coefficients: unpackArray(coefficients), terms: unpackArray(terms) },
    ]),
  ),
}))

/** `roleNames` lists the enabled roles. A role that is absent from `fit` retains its untrained log-odds. */
export function applyRoleFit(
  fit: RoleFit,
  sample: MessageSample<RoleClassification>,
  roleNames: readonly string[],
): RoleClassification {
  const model = getUnpackedFit(fit)
  const kernelValues = Float32Array.from(model.supports, (support) => computeKernel(support, sample.vector))
  const termVector = createTermVector(extractTopicTerms(extractExcerpt(sample.text)), model.idf)
  const ranking = sample.prior.ranking.filter(({ role }) => roleNames.includes(role))
  return adjustClassification({ ...sample.prior, ranking }, (role) => {
    const roleModel = model.roles.get(role)
    if (!roleModel) return { logOddsShift: 0, labelCount: 0 }
    return {
      logOddsShift:
        computeDotProduct(kernelValues, roleModel.coefficients) + computeSparseDotProduct(termVector, roleModel.terms),
      labelCount: roleModel.labelCount,
    }
  })
}
