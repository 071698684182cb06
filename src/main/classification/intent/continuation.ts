import { DEFAULT_ROLE } from '../../../shared/routing/roles.ts'
import { extractExcerpt, extractHeadAndTail } from '../../embedding/excerpt.ts'
import { computeDotProduct } from '../../embedding/vectors.ts'
import { analyzeStructure } from '../message-structure.ts'
import { normalizeMessageText } from '../message-text.ts'
import type { IntentInput } from './intent-input.ts'
import type { IntentScores } from './intent-model.ts'

/** Evidence for a continuation, on the scale of `IntentScores`. A message continues the task if the sum is positive. */
const EVIDENCE_WEIGHTS = {
  /** Per doubling of the size above `TYPICAL_SIZE`, because a long message usually brings its own subject. */
  size: -0.12,
  /** Per unit of cosine similarity to the last user message above `UNRELATED_SIMILARITY`. */
  similarity: 1.5,
  /** Multiplies the fraction of the message's terms that occur in the last reply. */
  replyOverlap: 1.2,
  noStrongTopic: 0.1,
  otherRoleTopic: -0.25,
  /** The default role has no task for a specialist topic to continue. */
  topicAfterDefaultRole: -1,
  /** An attachment or pasted code gives "this" a referent in the message itself. */
  ownMaterial: -0.5,
  /** Tool calls, a stop and a failure all prompt questions about the turn. */
  eventfulTurn: 0.15,
} as const
const TYPICAL_SIZE = 80
const UNRELATED_SIMILARITY = 0.2
/** Without a previous exchange, only a clear reference counts. */
const MIN_DEPENDENCY_WITHOUT_EXCHANGE = 0.25

const EDGE_CHARS = 2000
/** Character pairs in scripts without spaces. Elsewhere runs of 5 letters, which excludes most function words. */
const TERM_PATTERN = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2}|[\p{L}\p{M}]{5}/gu

/** Returns a positive score if the wording of `text` depends on a previous turn, whichever turn that is. */
export function computeDependency(text: string, scores: IntentScores): number {
  const sizeDoublings = Math.max(Math.log2(analyzeStructure(text).size / TYPICAL_SIZE), 0)
  return Math.max(scores.continuation, scores.complaint) - scores.request + EVIDENCE_WEIGHTS.size * sizeDoublings
}

function computeReplyOverlap(text: string, reply: string): number {
  const terms = extractExcerpt(text).toLowerCase().match(TERM_PATTERN) ?? []
  const replyText = extractHeadAndTail(reply, EDGE_CHARS).toLowerCase()
  return terms.filter((term) => replyText.includes(term)).length / (terms.length + 1)
}

/** Returns whether a request continues the last exchange. `dependency` is the result of `computeDependency`. */
export async function isContinuation(input: IntentInput, dependency: number): Promise<boolean> {
  const { text, vector, lastExchange, context, strongTopicRole, embedText } = input
  const hasOwnMaterial = Boolean(context?.attachments.length) || analyzeStructure(text).codeLineCount > 2
  if (!lastExchange) return dependency > MIN_DEPENDENCY_WITHOUT_EXCHANGE && !strongTopicRole && !hasOwnMaterial

  const { role, user, assistant, toolNames = [], outcome = 'completed' } = lastExchange
  let evidence = dependency + EVIDENCE_WEIGHTS.replyOverlap * computeReplyOverlap(text, assistant)
  if (!strongTopicRole) evidence += EVIDENCE_WEIGHTS.noStrongTopic
  else if (strongTopicRole !== role)
    evidence += role === DEFAULT_ROLE ? EVIDENCE_WEIGHTS.topicAfterDefaultRole : EVIDENCE_WEIGHTS.otherRoleTopic
  if (hasOwnMaterial) evidence += EVIDENCE_WEIGHTS.ownMaterial
  if (toolNames.length > 0 || outcome !== 'completed') evidence += EVIDENCE_WEIGHTS.eventfulTurn
  if (evidence > 0) return true

  const lastVector = await embedText(extractExcerpt(normalizeMessageText(user)))
  const similarity = lastVector ? computeDotProduct(vector, lastVector) : 0
  return evidence + EVIDENCE_WEIGHTS.similarity * Math.max(similarity - UNRELATED_SIMILARITY, 0) > 0
}
