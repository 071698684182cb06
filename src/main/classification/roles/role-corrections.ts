import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { computeDotProduct, type Vector } from '../../embedding/vectors.ts'
import type { MessageClassification } from '../message-classifier.ts'
import { computeTextDigest } from '../message-text.ts'

/** A user's re-route of a message to `role`. */
export interface RoleCorrection {
  digest: string
  role: string
  /** Null until the text is embedded with the current model. */
  vector: Vector | null
}

const { minCorrectionSimilarity } = EMBEDDING_MODEL.calibration
/** Total probability left to the other roles. It is small because a re-route is an explicit user choice. */
const RESIDUAL_PROBABILITY = 0.05

/**
 * Returns the role of the correction with the same digest as `text`, or else of the most similar one above
 * `minCorrectionSimilarity`. Ties resolve to the newest.
 */
export function findCorrectedRole(
  corrections: readonly RoleCorrection[],
  roleNames: readonly string[],
  text: string,
  vector?: Vector,
): string | undefined {
  if (corrections.length === 0) return undefined
  const digest = computeTextDigest(text)
  let bestMatch: { role?: string; similarity: number } = { similarity: minCorrectionSimilarity }
  for (const correction of corrections) {
    if (!roleNames.includes(correction.role)) continue
    if (correction.digest === digest) return correction.role
    const similarity = vector && correction.vector ? computeDotProduct(vector, correction.vector) : 0
    if (similarity > bestMatch.similarity) bestMatch = { role: correction.role, similarity }
  }
  return bestMatch.role
}

export function applyRoleCorrection(classification: MessageClassification, role: string): MessageClassification {
  const otherEntries = classification.ranking.filter((entry) => entry.role !== role)
  const scaledEntries = otherEntries.map((entry) => ({
    ...entry,
    probability: entry.probability * RESIDUAL_PROBABILITY,
  }))
  const probability = scaledEntries.reduce((remaining, entry) => remaining - entry.probability, 1)
  return { ...classification, ranking: [{ role, probability }, ...scaledEntries], isConfident: true, corrected: true }
}
