import type { Message, SummaryMessage, UserMessage } from '../../shared/chat/conversation.ts'
import type { ChatRequest } from '../llm/chat-types.ts'
import { estimateRequestTokens, estimateTokens } from '../llm/token-estimates.ts'
import { joinParagraphs } from '../util/text.ts'
import { type AttachmentReader, estimateAttachmentTokens } from './attachments.ts'
import { generateSummaryNotes } from './summary-notes.ts'
import { buildSummaryRecord, removeSummaryRecord } from './summary-record.ts'
import { toChatMessages } from './transcript.ts'
import { mergeTurnNotes } from './turn-notes.ts'

/** Fraction of the context window above which too few tokens remain for a reply. */
const COMPACTION_THRESHOLD = 0.8
/**
 * Fractions of the tokens available after the system prompt, tools and user message. They sum to about half, so
 * the next compaction is several steps away.
 */
const RETAINED_RATIO = 0.3
const SUMMARY_RATIO = 0.15
const RECORD_RATIO = 0.1
/** Replaces `RETAINED_RATIO` for tool results not yet sent to the model, which would otherwise repeat those calls. */
const PENDING_RESULTS_RATIO = 0.7
const MAX_SUMMARY_TOKENS = 1500
const MAX_RECORD_TOKENS = 4000
/** With fewer available tokens, no summary can make the request fit. */
const MIN_AVAILABLE_TOKENS = 200

interface CompactionInput {
  /** All messages in the turn's `HistoryScope`, including those that earlier summaries replaced. */
  history: readonly Message[]
  /** The result of `selectContext`. */
  context: readonly Message[]
  /** The message being answered, which is always retained. */
  userMessage: UserMessage
  readAttachmentContent: AttachmentReader
  hasSensitiveData(text: string): boolean
  /** Returns the model's reply to `request`, or an empty string if the call fails. */
  requestSummary(request: ChatRequest): Promise<string>
}

export interface CompactionLimits {
  /** Estimated size of the request before compaction, including the system prompt and tools. */
  requestTokens: number
  contextWindow: number
  /** If true, `contextWindow` is only an upper bound, so fewer messages are retained. */
  hasOverflowed: boolean
}

type ContextSummary = Pick<SummaryMessage, 'text' | 'keptFrom' | 'replaced' | 'tokensBefore' | 'tokensAfter' | 'note'>

function estimateMessageTokens(messages: readonly Message[], readAttachmentContent: AttachmentReader): number {
  return estimateRequestTokens({ messages: toChatMessages(messages, readAttachmentContent) })
}

function estimateUserMessageTokens({ userMessage, readAttachmentContent }: CompactionInput): number {
  return estimateTokens(userMessage.text) + estimateAttachmentTokens(userMessage.attachments, readAttachmentContent)
}

export function isContextNearlyFull(requestTokens: number, contextWindow: number): boolean {
  return requestTokens > contextWindow * COMPACTION_THRESHOLD
}

/**
 * Returns the start index of the newest messages that fit their fraction of `availableTokens`. Never splits a reply
 * from its tool results.
 */
function findRetainedStartIndex(
  input: CompactionInput,
  availableTokens: number,
  retainPendingResults: boolean,
): number {
  const { context, userMessage, readAttachmentContent } = input
  let startIndex = context.length
  let retainedTokens = 0
  for (let index = context.length - 1; index > 0; index--) {
    const message = context[index] as Message
    if (message.kind === 'tool') continue
    // The ending of an unfinished turn, with its partial reply, is counted only if the next user message follows it.
    const nextMessages = context.slice(startIndex, startIndex + 1).filter(({ kind }) => kind === 'user')
    retainedTokens +=
      estimateMessageTokens([...context.slice(index, startIndex), ...nextMessages], readAttachmentContent) -
      estimateMessageTokens(nextMessages, readAttachmentContent) -
      (message.id === userMessage.id ? estimateUserMessageTokens(input) : 0)
    const hasPendingResults = retainPendingResults && startIndex === context.length && context.at(-1)?.kind === 'tool'
    if (retainedTokens > availableTokens * (hasPendingResults ? PENDING_RESULTS_RATIO : RETAINED_RATIO)) break
    startIndex = index
  }
  return startIndex
}

/**
 * Summarizes the older messages of `input.context`, retaining the user message and the newest messages. Returns null if
 * a summary would not reduce the request.
 */
export async function summarizeContext(
  input: CompactionInput,
  { requestTokens: tokensBefore, contextWindow, hasOverflowed }: CompactionLimits,
): Promise<ContextSummary | null> {
  const { context, userMessage, readAttachmentContent } = input
  const fixedTokens =
    tokensBefore - estimateMessageTokens(context, readAttachmentContent) + estimateUserMessageTokens(input)
  const availableTokens = contextWindow - fixedTokens
  if (
    availableTokens < MIN_AVAILABLE_TOKENS ||
    tokensBefore - fixedTokens <= availableTokens * (RETAINED_RATIO + SUMMARY_RATIO)
  )
    return null

  const startIndex = findRetainedStartIndex(input, availableTokens, !hasOverflowed)
  const olderMessages = context.slice(0, startIndex)
  if (olderMessages.every(({ id }) => id === userMessage.id)) return null
  const retainedMessages = context.slice(startIndex).filter(({ id }) => id !== userMessage.id)
  const previousSummary = olderMessages.find(({ kind }) => kind === 'summary')
  const notes = await generateSummaryNotes({
    previousNotes: removeSummaryRecord(previousSummary?.text ?? ''),
    messages: toChatMessages(
      // `toChatMessages` states how a turn ended only if a user message follows it.
      [...olderMessages, ...context.slice(startIndex, startIndex + 1).filter(({ kind }) => kind === 'user')]
        .filter(({ kind }) => kind !== 'summary')
        .map((message) => (message.kind === 'user' ? { ...message, note: undefined } : message)),
      readAttachmentContent,
    ),
    contextWindow,
    maxTokens: Math.floor(Math.min(MAX_SUMMARY_TOKENS, availableTokens * SUMMARY_RATIO)),
    requestSummary: input.requestSummary,
  })
  const sentIds = new Set([userMessage, ...retainedMessages].map(({ id }) => id))
  const record = buildSummaryRecord(
    input.history.filter(({ id }) => !sentIds.has(id)),
    Math.min(MAX_RECORD_TOKENS, availableTokens * RECORD_RATIO),
    input.hasSensitiveData,
  )
  const text = joinParagraphs(notes, record)
  const tokensAfter =
    fixedTokens -
    estimateUserMessageTokens(input) +
    estimateTokens(text) +
    estimateMessageTokens(
      context.filter(({ id }) => sentIds.has(id)),
      readAttachmentContent,
    )
  return {
    text,
    keptFrom: context[startIndex]?.id ?? null,
    replaced: olderMessages.filter(({ id, kind }) => id !== userMessage.id && kind !== 'summary').length,
    tokensBefore,
    tokensAfter,
    note: mergeTurnNotes(olderMessages.filter(({ id }) => id !== userMessage.id)),
  }
}
