import type { ConversationListChanges, ConversationSummary } from '../../shared/chat/conversation.ts'

export function applyListChanges(
  list: ConversationSummary[],
  { staleIds, upserted }: ConversationListChanges,
): ConversationSummary[] {
  const excludedIds = new Set([...staleIds, ...upserted.map(({ id }) => id)])
  return [...upserted, ...list.filter(({ id }) => !excludedIds.has(id))].sort(
    (a, b) => Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt,
  )
}
