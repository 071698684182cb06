import { readFileSync } from 'node:fs'
import type { Message } from '../../../shared/chat/conversation.ts'
import type { SideExchange } from '../../../shared/chat/side-questions.ts'
import type { ServingModel } from '../../../shared/endpoints/models.ts'
import { formatOmittedAttachment } from '../../agent/attachments.ts'
import type { HistoryScope } from '../../agent/history.ts'
import { toChatMessages } from '../../agent/transcript.ts'
import type { ChatMessage, ChatRequest } from '../../llm/chat-types.ts'
import { estimateTokens } from '../../llm/token-estimates.ts'
import { truncateText } from '../../util/text.ts'

const QUESTION_PROMPT = readFileSync(new URL('./question-prompt.md', import.meta.url), 'utf8').trim()
const DIGEST_PROMPT = readFileSync(new URL('./digest-prompt.md', import.meta.url), 'utf8').trim()
const MAX_DIGEST_LENGTH = 24_000
const MAX_DIGEST_MESSAGE_LENGTH = 2000
/** Fraction of the context window for the digest. The remainder is reserved for the question and answer. */
const DIGEST_CONTEXT_RATIO = 1 / 2
/** Enough context for a follow-up question. These exchanges are not in the prompt cache, so each token adds latency. */
const MAX_PREVIOUS_EXCHANGES = 2
const MAX_PREVIOUS_TEXT_LENGTH = 600

function getDisplayText(message: Message): string {
  if (message.kind === 'user')
    return [...(message.attachments ?? []).map(formatOmittedAttachment), message.text].join('\n')
  if (message.kind !== 'tool') return message.text
  if (message.status === 'waiting') return '[Not started yet.]'
  return message.status === 'running' ? '[Still running.]' : message.text
}

/** Converts the messages added since a request was sent to the format that the session's next request would use. */
export function toIncrementalMessages(newMessages: readonly Message[]): ChatMessage[] {
  const includedMessages = newMessages.flatMap((message): Message[] => {
    if (message.kind === 'tool') return [{ ...message, status: 'done', text: getDisplayText(message) }]
    return message.kind === 'summary' || message.kind === 'notice' ? [] : [message]
  })
  // Omit the content of new attachments: it is not in the prompt cache, and the model may not support images.
  return toChatMessages(includedMessages, () => null)
}

/** Formats the prompt for `question`, preceded by the most recent answered `previousExchanges`. */
export function formatSideQuestion(question: string, previousExchanges: readonly SideExchange[]): string {
  const formattedExchanges = previousExchanges
    .filter(({ text }) => text !== '')
    .slice(-MAX_PREVIOUS_EXCHANGES)
    .map(
      (exchange) =>
        `Asked: ${truncateText(exchange.question, MAX_PREVIOUS_TEXT_LENGTH)}\nAnswered: ${truncateText(exchange.text, MAX_PREVIOUS_TEXT_LENGTH)}`,
    )
  return [QUESTION_PROMPT, ...formattedExchanges, question].join('\n\n')
}

/**
 * Builds a fallback request for when the cached prefix cannot be reused. It contains the newest messages in `scope` as a
 * single text.
 */
export function buildDigestRequest(
  path: readonly Message[],
  scope: HistoryScope,
  served: ServingModel,
  question: string,
): ChatRequest {
  const lines: string[] = []
  let remainingLength = MAX_DIGEST_LENGTH
  let remainingTokens = (served.window ?? Number.POSITIVE_INFINITY) * DIGEST_CONTEXT_RATIO
  for (const message of path.toReversed()) {
    const text = getDisplayText(message)
    if (!scope.includes(message) || text === '') continue
    if (message.kind === 'user' && message.refused) continue
    const author = message.kind === 'tool' ? `tool ${message.call.name}` : message.kind
    const line = `${author}: ${truncateText(text, Math.min(MAX_DIGEST_MESSAGE_LENGTH, remainingTokens))}`
    remainingLength -= line.length
    remainingTokens -= estimateTokens(line)
    if (remainingLength < 0 || remainingTokens < 0) break
    lines.unshift(line)
  }
  return {
    messages: [
      { role: 'system', content: DIGEST_PROMPT },
      { role: 'user', content: [...lines, question].join('\n\n') },
    ],
  }
}
