import { DEFAULT_ROLE, type Role } from '../../../shared/routing/roles.ts'
import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { computeCentroid, computeDotProduct, type EmbedTexts, type Vector } from '../../embedding/vectors.ts'
import type { MessageClassification } from '../message-classifier.ts'
import {
  type BuiltInExamples,
  hasBuiltInDescription,
  loadBuiltInExamples,
  matchBuiltInTopics,
} from './built-in-examples.ts'
import type { EmbeddedText } from './topic-model.ts'

export interface RoleClassification extends Pick<MessageClassification, 'ranking' | 'isConfident'> {
  /** The top role's score, on the cosine similarity scale. */
  score: number
  /** Whether the topic score is high enough to override an opener such as "so". */
  hasStrongTopic: boolean
  /** Whether `DEFAULT_ROLE` matches strongly, rather than only as the fallback. */
  isSmallTalk: boolean
}

/** Evidence for a role other than the message's own text. */
export interface RoleEvidence {
  /** Pasted and attached logs, code and documents. */
  material?: EmbeddedText | undefined
  hasWorkspace?: boolean | undefined
  /** The role of the last turn, if that turn called tools. */
  activeRole?: string | undefined
}

export type RoleClassifier = (message: EmbeddedText, evidence?: RoleEvidence) => RoleClassification

interface RoleScorer {
  role: string
  /** The built-in topics that the role covers. */
  topics: string[]
  /** Returns the similarity to the role's own description and examples. */
  computeOwnScore: (messageVector: Vector) => number
}

/** A role covers many unrelated topics, so its nearest examples are more predictive than their centroid. */
const NEIGHBOR_WEIGHTS = Array.from({ length: 16 }, (_, rank) => 1 / Math.sqrt(rank + 1))
const TOTAL_WEIGHT = NEIGHBOR_WEIGHTS.reduce((sum, weight) => sum + weight)
const CALIBRATION = EMBEDDING_MODEL.calibration.roles
/**
 * The required margin is halved when the top two roles each have this many labels, because a small margin then means
 * that both roles match.
 */
const MARGIN_HALVING_LABEL_COUNT = 50
const MIN_STRONG_TOPIC_PROBABILITY = 0.75
/** The share of the score that comes from pasted or attached material. */
const MATERIAL_WEIGHTS = { specificRequest: 0.2, vagueRequest: 0.85 }
/** Maximum number of topics extracted from one description. */
const MAX_TOPICS = 32

/** The topic that a workspace makes more likely. */
const WORKSPACE_TOPIC = 'code-worker'
/** The topic whose examples span every subject, including those of custom roles. */
const GENERAL_TOPIC = 'knowledge-worker'

export async function createRoleClassifier(roles: readonly Role[], embedTexts: EmbedTexts): Promise<RoleClassifier> {
  const roleTopics = await matchBuiltInTopics(roles, embedTexts)
  const coveredTopics = [...new Set([...roleTopics.values()].flat())]
  const builtInExamples = coveredTopics.length > 0 ? await loadBuiltInExamples(embedTexts) : undefined
  const scorers: RoleScorer[] = []
  for (const role of roles) {
    const computeOwnScore = await createRoleScorer(role, embedTexts)
    scorers.push({ role: role.name, topics: roleTopics.get(role) ?? [], computeOwnScore })
  }

  const computeScores = (input: EmbeddedText): number[] => {
    const topicScores = builtInExamples ? scoreCoveredTopics(builtInExamples, coveredTopics, input) : undefined
    return scorers.map(({ topics, computeOwnScore }) =>
      Math.max(computeOwnScore(input.vector), ...topics.map((topic) => topicScores?.get(topic) ?? -1)),
    )
  }

  const classifyAlone = (scores: readonly number[]): RoleClassification =>
    classifyScores(scorers.map(({ role }, i) => ({ role, score: scores[i] as number })))

  return (message, { material, hasWorkspace, activeRole } = {}) => {
    const messageScores = computeScores(message)
    const materialScores = material ? computeScores(material) : messageScores
    const materialWeight = selectMaterialWeight(classifyAlone(messageScores), classifyAlone(materialScores))
    return classifyScores(
      scorers.map(({ role, topics }, i) => ({
        role,
        score:
          (1 - materialWeight) * (messageScores[i] as number) +
          materialWeight * (materialScores[i] as number) +
          (hasWorkspace && topics.includes(WORKSPACE_TOPIC) ? CALIBRATION.workspaceBonus : 0) +
          (role === activeRole ? CALIBRATION.activeRoleBonus : 0),
      })),
    )
  }
}

/** The request decides if it has a topic, unless that topic is generic ("fix this") and the material has a clear one. */
function selectMaterialWeight(request: RoleClassification, material: RoleClassification): number {
  const isSpecific = request.score >= CALIBRATION.minSpecificRequestScore || !material.hasStrongTopic
  return request.hasStrongTopic && isSpecific ? MATERIAL_WEIGHTS.specificRequest : MATERIAL_WEIGHTS.vagueRequest
}

/**
 * Scores `topics` on the cosine similarity scale, on which they compete with custom roles. The topic model ranks them,
 * and the nearest examples determine the score of the best one.
 */
function scoreCoveredTopics(
  { vectors, scoreTopics }: BuiltInExamples,
  topics: readonly string[],
  input: EmbeddedText,
): Map<string, number> {
  const modelScores = scoreTopics(input)
  const scores = topics.map((topic) => {
    const similarity = computeNeighborSimilarity(input.vector, vectors.get(topic) ?? [])
    const modelScore = CALIBRATION.topicModelScale * (modelScores.get(topic) ?? 0)
    return { topic, similarity, combined: CALIBRATION.neighborWeight * similarity + modelScore }
  })
  const best = scores.reduce((a, b) => (b.combined > a.combined ? b : a))
  const penalty = best.topic === GENERAL_TOPIC ? CALIBRATION.generalTopicPenalty : 0
  const offset = Math.max(...scores.map(({ similarity }) => similarity)) - penalty - best.combined
  return new Map(scores.map(({ topic, combined }) => [topic, combined + offset]))
}

/** The learned log-odds shift of one role for one message, and the number of labels it was trained on. */
export interface RoleAdjustment {
  logOddsShift: number
  labelCount: number
}

export function adjustClassification(
  { ranking, score }: RoleClassification,
  getAdjustment: (role: string) => RoleAdjustment,
): RoleClassification {
  const topProbability = ranking[0]?.probability ?? 1
  return classifyScores(
    ranking.map(({ role, probability }) => {
      const { logOddsShift, labelCount } = getAdjustment(role)
      return {
        role,
        labelCount,
        score: score + (Math.log(probability / topProbability) + logOddsShift) / CALIBRATION.softmaxScale,
      }
    }),
  )
}

function classifyScores(
  roleScores: readonly { role: string; score: number; labelCount?: number }[],
): RoleClassification {
  const scores = roleScores.toSorted((a, b) => b.score - a.score)
  const total = scores.reduce((sum, { score }) => sum + Math.exp(CALIBRATION.softmaxScale * score), 0)
  const ranking = scores.map(({ role, score }) => ({
    role,
    probability: Math.exp(CALIBRATION.softmaxScale * score) / total,
  }))
  const [score = 0, secondScore = 0] = scores.map((entry) => entry.score)
  const { role, probability = 0 } = ranking[0] ?? {}
  const labelCount = Math.min(scores[0]?.labelCount ?? 0, scores[1]?.labelCount ?? 0)
  // A fit also lowers the competing scores, so a learned role can win clearly with a score below the minimum.
  const isLearnedMatch = (scores[0]?.labelCount ?? 0) > 0 && probability > 0.5
  const isStrongMatch = probability >= MIN_STRONG_TOPIC_PROBABILITY && score >= CALIBRATION.minStrongTopicScore
  return {
    ranking,
    score,
    isConfident:
      score - secondScore >= CALIBRATION.minConfidentMargin / (1 + labelCount / MARGIN_HALVING_LABEL_COUNT) &&
      (isLearnedMatch ||
        score >= (role === DEFAULT_ROLE ? CALIBRATION.minConfidentDefaultScore : CALIBRATION.minConfidentScore)),
    hasStrongTopic: isStrongMatch && role !== DEFAULT_ROLE,
    isSmallTalk: isStrongMatch && role === DEFAULT_ROLE,
  }
}

/**
 * The score is the maximum of the description, user-example and nearest-neighbor similarities, scaled so that roles
 * with and without examples are comparable.
 */
async function createRoleScorer(role: Role, embedTexts: EmbedTexts): Promise<(messageVector: Vector) => number> {
  const topicVectors = await embedTexts(extractRoleTopics(role))
  const topicCentroid = computeCentroid(topicVectors)
  const userExampleVectors = await embedTexts(role.examples.filter((example) => example.trim()))
  const examples = [...topicVectors, ...userExampleVectors]
  const minScore = role.name === DEFAULT_ROLE ? CALIBRATION.unrelatedScore : -1

  return (messageVector) => {
    const descriptionScore =
      (computeDotProduct(messageVector, topicCentroid) + computeMaxSimilarity(messageVector, topicVectors)) / 2 +
      CALIBRATION.descriptionBonus
    return Math.max(
      minScore,
      hasBuiltInDescription(role) ? minScore : descriptionScore,
      CALIBRATION.singleExampleScale * computeMaxSimilarity(messageVector, userExampleVectors),
      computeNeighborSimilarity(messageVector, examples),
    )
  }
}

/**
 * Returns the full description, the role name and each listed topic separately, because a message usually matches only
 * one topic.
 */
function extractRoleTopics({ name, description }: Role): string[] {
  const title = name.replace(/-worker$/, '').replace(/[-_]/g, ' ')
  const phrases = description.split(/[,;:\n]|\. | and | or /).map((part) => part.trim())
  // Drop negated phrases: "No legal advice" embeds close to "legal advice" and would match the excluded topic.
  const includedPhrases = phrases.filter((part) => part && !/^(?:but )?(?:no|not|never|except|nothing)\b/i.test(part))
  return [`${title}: ${includedPhrases.join(', ')}`, title, ...includedPhrases.slice(0, MAX_TOPICS)]
}

function computeMaxSimilarity(messageVector: Vector, vectors: readonly Vector[]): number {
  return vectors.reduce((max, vector) => Math.max(max, computeDotProduct(messageVector, vector)), -1)
}

/** Returns the weighted mean similarity of the nearest `examples`. Missing neighbors count as 0. */
function computeNeighborSimilarity(messageVector: Vector, examples: readonly Vector[]): number {
  const sortedSimilarities = Float32Array.from(examples, (example) => computeDotProduct(messageVector, example)).sort()
  return (
    NEIGHBOR_WEIGHTS.reduce((sum, weight, i) => sum + weight * (sortedSimilarities.at(-1 - i) ?? 0), 0) / TOTAL_WEIGHT
  )
}
