import type { AssistantMessage, Message, ToolMessage } from '../../shared/chat/conversation.ts'
import type { TurnEvent } from '../../shared/chat/turn-events.ts'
import type { Tier } from '../../shared/endpoints/models.ts'
import { describeReview, explainServedTier, isSuperseded } from '../../shared/routing/explain-step.ts'
import { truncateText } from '../util/text.ts'
import { logStatus, printOutput } from './terminal.ts'

const MAX_ARGUMENTS_LENGTH = 160
const MAX_REVIEW_LENGTH = 300

function formatToolLine({ call, args, result }: ToolMessage): string {
  const argumentsText = truncateText(args ? JSON.stringify(args) : call.arguments, MAX_ARGUMENTS_LENGTH).replaceAll(
    '\n',
    ' ',
  )
  return `${call.name} ${argumentsText}: ${result?.outcome}${result?.hook ? ` by ${result.hook}` : ''}`
}

function formatReviewLines(reply: AssistantMessage): string[] {
  const { review, toolCalls } = reply
  if (!review) return []
  const reviewText = truncateText(review.text, MAX_REVIEW_LENGTH).replaceAll('\n', ' ')
  const verdict = `${describeReview(review)}${reviewText ? `: ${reviewText}` : '.'}`
  if (!isSuperseded(reply)) return [verdict]
  const skippedCallsNote = toolCalls.length > 0 ? ` Not run: ${toolCalls.map(({ name }) => name).join(', ')}.` : ''
  return [verdict, `That reply is superseded.${skippedCallsNote}`]
}

/** Prints turn events in human-readable form: reply text streams to stdout, and status messages go to stderr. */
export class TurnPrinter {
  #isLineUnterminated = false
  #tier: Tier | null = null
  #lastReviewedReplyId = ''
  readonly #printedErrors = new Set<string>()
  /** The id of the most recent reply and the text printed for it so far. */
  #printedReply = { id: '', text: '', hasEnded: false }

  readonly printEvent = (event: TurnEvent): void => {
    if (event.type === 'delta' && event.field === 'text') {
      this.#printedReply.text += event.text
      this.#printText(event.text)
    } else if (event.type === 'message') {
      this.#printMessage(event.message)
    } else if (event.type === 'stage' && event.stage?.name === 'judging') {
      this.#printStatus(`A judge is reading: ${event.stage.detail ?? 'a model'}…`)
    } else if (event.type === 'queue' && event.queued.length > 0) {
      logStatus('Waiting for the turn that is running in this conversation…')
    } else if (event.type === 'done') {
      if (this.#printedReply.id === '' && event.text) this.#printText(event.text)
      const summaryFields = [
        event.role,
        event.tier,
        event.model,
        event.conversation && `conversation ${event.conversation}`,
      ]
      if (summaryFields.some(Boolean)) this.#printStatus(`[${summaryFields.filter(Boolean).join(' · ')}]`)
    }
  }

  hasPrintedError(errorMessage: string): boolean {
    return this.#printedErrors.has(errorMessage)
  }

  #printMessage(message: Message): void {
    if (message.kind === 'assistant') this.#printReply(message)
    else if (message.kind === 'tool' && message.status === 'done') this.#printStatus(formatToolLine(message))
    else if (message.kind === 'summary')
      this.#printStatus(`Compacted ${message.replaced} earlier messages to fit the context window.`)
    else if (message.kind === 'notice' && message.topic === 'problem') {
      this.#printedErrors.add(message.text)
      this.#printStatus(message.text)
    }
  }

  #printReply(reply: AssistantMessage): void {
    const { id, text, status, served, attempts } = reply
    if (id !== this.#printedReply.id) this.#printedReply = { id, text: '', hasEnded: false }
    if (served?.tier) {
      if (this.#tier && this.#tier !== served.tier)
        this.#printStatus(`Moved to ${served.tier}. ${explainServedTier(reply)}`)
      this.#tier = served.tier
    }
    if (status === 'streaming') return
    if (text !== this.#printedReply.text) {
      // Streamed output cannot be retracted, so a reply modified by a hook is printed again in full.
      if (this.#printedReply.text !== '') this.#printStatus('The reply was changed after it streamed:')
      this.#printText(text)
    }
    this.#terminateLine()
    if (!this.#printedReply.hasEnded) {
      if (served) for (const { model, detail } of attempts) logStatus(`Failed over from ${model}: ${detail}`)
      if (status === 'length') logStatus('The reply was truncated at its token limit.')
    }
    this.#printedReply = { id, text, hasEnded: true }
    if (reply.review && this.#lastReviewedReplyId !== id) {
      this.#lastReviewedReplyId = id
      for (const line of formatReviewLines(reply)) logStatus(line)
    }
  }

  #printText(text: string): void {
    printOutput(text)
    if (text !== '') this.#isLineUnterminated = !text.endsWith('\n')
  }

  #printStatus(line: string): void {
    this.#terminateLine()
    logStatus(line)
  }

  #terminateLine(): void {
    if (this.#isLineUnterminated) this.#printText('\n')
  }
}
