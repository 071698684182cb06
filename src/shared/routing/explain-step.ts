/** Routing explanations shared by the renderer and the CLI. */
import type { AssistantMessage, ReplyReview } from '../chat/conversation.ts'
import { TIER_REASONS } from './routing.ts'

/** Returns the text for `decision.reason`, or a failover explanation if `served.tier` differs from `decision.tier`. */
export function explainServedTier({ decision, served }: Pick<AssistantMessage, 'decision' | 'served'>): string {
  if (!decision) return ''
  if (!served?.tier || served.tier === decision.tier) return TIER_REASONS[decision.reason]
  return `The ${decision.tier} tier could not answer, so the ${served.tier} tier did.`
}

export function isSuperseded({ review }: Pick<AssistantMessage, 'review'>): boolean {
  return review?.verdict === 'escalate' || review?.verdict === 'redo'
}

export function describeReview({ judge, verdict }: ReplyReview): string {
  const reviewer = judge === 'advisor' ? 'advisor' : 'judge'
  return {
    approve: `The ${reviewer} approved this reply`,
    redo: `The ${reviewer} asked for a redo`,
    escalate: `The ${reviewer} passed this step to the capable tier`,
    failed: `The ${reviewer} gave no verdict, so this reply stands`,
  }[verdict]
}
