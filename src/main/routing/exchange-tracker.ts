import type { LastExchange, MessageIntent } from '../classification/message-classifier.ts'

type ExchangeOutcome = NonNullable<LastExchange['outcome']>

/**
 * Derives the last exchange of the current task from a conversation's turns and replies, in order. Small talk is
 * skipped unless its reply calls a tool, which shows that it resumed the task.
 */
export class ExchangeTracker {
  #currentExchange: Required<LastExchange> | undefined
  #taskExchange: LastExchange | undefined

  /** Undefined if the conversation has had only small talk. */
  get lastExchange(): LastExchange | undefined {
    return this.#taskExchange && { ...this.#taskExchange }
  }

  /** Whether the latest turn is the subject of a complaint that follows: it is part of the task, or there is no task. */
  get isLatestTurnRejectable(): boolean {
    return this.#taskExchange === undefined || this.#taskExchange === this.#currentExchange
  }

  /** The turn counts as stopped until a final reply or another outcome is recorded. */
  recordTurn(role: string, text: string, intent: MessageIntent | undefined): void {
    this.#currentExchange = { role, user: text, assistant: '', toolNames: [], outcome: 'stopped' }
    if (intent !== 'small_talk') this.#taskExchange = this.#currentExchange
  }

  /** A reply without `toolNames` completes the turn. The exchange keeps the latest non-empty `text`. */
  recordReply(text: string, toolNames: readonly string[]): void {
    const exchange = this.#currentExchange
    if (!exchange) return
    exchange.assistant = text || exchange.assistant
    exchange.toolNames = [...new Set([...exchange.toolNames, ...toolNames])]
    exchange.outcome = toolNames.length === 0 ? 'completed' : 'stopped'
    if (toolNames.length > 0) this.#taskExchange = exchange
  }

  recordOutcome(outcome: ExchangeOutcome): void {
    if (this.#currentExchange) this.#currentExchange.outcome = outcome
  }
}
