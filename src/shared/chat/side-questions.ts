import type { ServingModel, TokenUsage } from '../endpoints/models.ts'

/**
 * One `/btw` question and its answer. It is held in memory until the app exits and is not added to the conversation.
 */
export interface SideExchange {
  id: string
  question: string
  text: string
  status: 'waiting' | 'thinking' | 'streaming' | 'complete' | 'length' | 'stopped' | 'failed'
  error: string | null
  /** True if a reply was streaming when the question was sent. A single-slot server completes that reply first. */
  isQueuedBehindReply: boolean
  /** True if a digest was sent instead of the conversation, so the prompt cache was not reused. */
  digest: boolean
  served: ServingModel | null
  usage: TokenUsage | null
  firstTokenMs: number | null
}

export interface SidePanelView {
  conversation: string
  open: boolean
  /** Ordered oldest first. */
  exchanges: SideExchange[]
}

export function isExchangePending({ status }: SideExchange): boolean {
  return status === 'waiting' || status === 'thinking' || status === 'streaming'
}
