import type { Vector } from '../../embedding/vectors.ts'
import type { LastExchange, MessageContext } from '../message-classifier.ts'

export interface IntentInput {
  text: string
  /** The embedding of the excerpt of `text`. */
  vector: Vector
  lastExchange: LastExchange | undefined
  context: MessageContext | undefined
  /** The top role, if the message has a strong topic. */
  strongTopicRole: string | undefined
  /** Embeds user text without writing it to disk. Resolves to undefined on failure. */
  embedText: (text: string) => Promise<Vector | undefined>
}
