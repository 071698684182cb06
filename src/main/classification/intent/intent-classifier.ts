import type { EmbedTexts } from '../../embedding/vectors.ts'
import type { LastExchange, MessageContext, MessageIntent } from '../message-classifier.ts'
import { analyzeStructure, isFragment, measureTextSize, splitClauses } from '../message-structure.ts'
import { computeDependency, isContinuation } from './continuation.ts'
import type { IntentInput } from './intent-input.ts'
import { createIntentModel, type IntentModel, type IntentScores } from './intent-model.ts'

export interface IntentClassification {
  intent: MessageIntent
  /** Whether the message retains the current role and task. */
  continuation: boolean
  /** False if the meaning of the message depends on its conversation. */
  isSelfContained: boolean
}

export type IntentClassifier = (input: IntentInput) => Promise<IntentClassification>

/** A complaint labels the previous reply as rejected, so it needs a margin over every other class. */
const MIN_COMPLAINT_MARGIN = 0.15
/** Higher for a clause, because the rest of the message may change its meaning. */
const MIN_CLAUSE_COMPLAINT_MARGIN = 0.4
/** Below this score, a short message cannot start with a complaint, which saves the embedding of its first clause. */
const MIN_PARTIAL_COMPLAINT_SCORE = 0.15
const MIN_SMALL_TALK_MARGIN = 0.1
/** The margin over small talk at which the last clause of a message is a request. */
const MIN_TRAILING_REQUEST_MARGIN = 0.4
/** A clause of at most this size is an interjection, such as "no" or "hmm". */
const MAX_INTERJECTION_SIZE = 4
/** A larger text has content beyond a reaction to the reply, and its embedding mostly reflects that content. */
const MAX_REACTION_SIZE = 120
/** Without the embedding model, a message of at most this size retains the role and tier of the last exchange. */
const MAX_ASSUMED_FOLLOW_UP_SIZE = 30
const THUMBS_UP_PATTERN = /^(?:👍\p{Emoji_Modifier}?\uFE0F?\s*)+$/u
const QUESTION_MARK_PATTERN = /[?？؟]/

/**
 * Returns whether `text` is a thumbs-up that approves no further work. After a question, an unfinished turn or any
 * reply in a workspace, where the reply may be a plan, it can mean "proceed".
 */
function isAcknowledgement({ text, lastExchange, context }: IntentInput): boolean {
  if (!lastExchange || context?.hasWorkspace || context?.attachments.length) return false
  const { assistant, outcome = 'completed' } = lastExchange
  return THUMBS_UP_PATTERN.test(text.trim()) && outcome === 'completed' && !QUESTION_MARK_PATTERN.test(assistant)
}

/** Returns by how much the score of `className` exceeds the highest other score. */
function computeMargin(scores: IntentScores, className: keyof IntentScores): number {
  const otherScores = Object.entries(scores).flatMap(([name, score]) => (name === className ? [] : [score]))
  return scores[className] - Math.max(...otherScores)
}

async function detectIntent(model: IntentModel, input: IntentInput, scores: IntentScores): Promise<MessageIntent> {
  if (isAcknowledgement(input)) return 'small_talk'
  const { text, context, lastExchange, embedText } = input
  const scoreClause = async (clause: string): Promise<IntentScores | undefined> => {
    const vector = measureTextSize(clause) <= MAX_REACTION_SIZE ? await embedText(clause) : undefined
    return vector && model({ text: clause, vector })
  }
  const isReaction = analyzeStructure(text).size <= MAX_REACTION_SIZE
  const clauses = splitClauses(text)

  if (isReaction && computeMargin(scores, 'complaint') >= MIN_COMPLAINT_MARGIN) return 'complaint'
  if (isReaction && !context?.attachments.length && computeMargin(scores, 'smallTalk') >= MIN_SMALL_TALK_MARGIN) {
    // Thanks can dominate the embedding of a message that ends with a request.
    const lastScores = clauses.length > 1 ? await scoreClause(clauses.at(-1) as string) : undefined
    const endsWithRequest =
      lastScores &&
      Math.max(lastScores.continuation, lastScores.request) - lastScores.smallTalk > MIN_TRAILING_REQUEST_MARGIN
    return endsWithRequest ? 'request' : 'small_talk'
  }
  if (!lastExchange || clauses.length < 2 || (isReaction && scores.complaint < MIN_PARTIAL_COMPLAINT_SCORE))
    return 'request'
  // Details dominate the embedding of a complaint that they follow, so the first clause is scored alone.
  const leadClause = clauses.find((clause) => measureTextSize(clause) > MAX_INTERJECTION_SIZE)
  const leadScores = leadClause && (await scoreClause(leadClause))
  return leadScores && computeMargin(leadScores, 'complaint') >= MIN_CLAUSE_COMPLAINT_MARGIN ? 'complaint' : 'request'
}

export async function createIntentClassifier(embedTexts: EmbedTexts): Promise<IntentClassifier> {
  const model = await createIntentModel(embedTexts)
  return async (input) => {
    const scores = model(input)
    const intent = await detectIntent(model, input, scores)
    if (intent === 'complaint') return { intent, continuation: true, isSelfContained: false }
    if (intent === 'small_talk')
      return { intent, continuation: input.lastExchange !== undefined, isSelfContained: false }
    const dependency = computeDependency(input.text, scores)
    const continuation = await isContinuation(input, dependency)
    return { intent, continuation, isSelfContained: !continuation || dependency <= 0 }
  }
}

/**
 * Classifies `text` without the embedding model. It never reports a complaint or small talk, so no reply is labeled and
 * no tier is lowered on a guess.
 */
export function classifyIntentByStructure(
  text: string,
  context?: MessageContext,
  lastExchange?: LastExchange,
): IntentClassification {
  const isShort =
    isFragment(text) || (lastExchange !== undefined && analyzeStructure(text).size <= MAX_ASSUMED_FOLLOW_UP_SIZE)
  const continuation = isShort && !context?.attachments.length
  return { intent: 'request', continuation, isSelfContained: !isFragment(text) }
}
