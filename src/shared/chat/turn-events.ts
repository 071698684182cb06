import type { Tier } from '../endpoints/models.ts'
import type { Message, QueuedMessage, TurnOutcome, TurnStage } from './conversation.ts'

export interface DoneEvent {
  type: 'done'
  role: string
  /** The tier and `endpoint/model` that served the last reply, or null if no model responded. */
  tier: Tier | null
  model: string | null
  text: string
  outcome: TurnOutcome
  error: string | null
}

export type TurnEventBody =
  /**
   * A complete message. An existing id replaces that message; a new id is appended to its parent and becomes the head.
   */
  | { type: 'message'; message: Message }
  /** A chunk of a streaming reply. `offset` is the field's length before the chunk, so duplicates can be detected. */
  | { type: 'delta'; id: string; field: 'text' | 'reasoning'; offset: number; text: string }
  | { type: 'stage'; stage: TurnStage }
  | { type: 'queue'; queued: QueuedMessage[] }
  | DoneEvent

/** An event emitted by a turn. The store, the renderer and `turnout chat --json` consume the same stream. */
export type TurnEvent = TurnEventBody & { conversation: string }

export function createDoneEvent(fields: Partial<DoneEvent>): DoneEvent {
  return { type: 'done', role: '', tier: null, model: null, text: '', outcome: 'completed', error: null, ...fields }
}
