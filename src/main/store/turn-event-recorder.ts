import type { TurnEvent } from '../../shared/chat/turn-events.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Logger } from '../platform/logger.ts'
import type { MessageStore } from './message-store.ts'
import { StoreError } from './store-error.ts'

/** Bounds the streamed text lost in a crash. */
const FLUSH_INTERVAL_MS = 400
/** Delay before retrying a flush that failed because the disk was full. */
const RETRY_DELAY_MS = 2000

/** Persists turn events: `message` events immediately, and `delta` events in batches. */
export class TurnEventRecorder {
  readonly #messages: MessageStore
  readonly #log: Logger
  readonly #pendingDeltas = new Map<string, { text: string; reasoning: string }>()
  #timer: NodeJS.Timeout | undefined

  constructor(messages: MessageStore, log: Logger) {
    this.#messages = messages
    this.#log = log
  }

  recordEvent(event: TurnEvent): void {
    if (event.type === 'message') {
      this.#messages.save(event.message)
      this.#pendingDeltas.delete(event.message.id)
    } else if (event.type === 'delta') {
      const delta = this.#pendingDeltas.getOrInsert(event.id, { text: '', reasoning: '' })
      delta[event.field] += event.text
      this.#timer ??= setTimeout(() => this.flush(), FLUSH_INTERVAL_MS)
    }
  }

  flush(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    try {
      for (const [id, delta] of this.#pendingDeltas) {
        this.#messages.appendText(id, delta)
        this.#pendingDeltas.delete(id)
      }
    } catch (error) {
      // Deltas remain in `#pendingDeltas` for the next flush, and the final `message` event saves the full reply.
      this.#log.warn(`Failed to save a streaming reply: ${getErrorMessage(error)}`)
      if (error instanceof StoreError && error.kind === 'full') {
        this.#timer = setTimeout(() => this.flush(), RETRY_DELAY_MS).unref()
      }
    }
  }
}
