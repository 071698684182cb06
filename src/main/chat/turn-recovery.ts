import type { AssistantMessage, Message, QueuedMessage, ToolMessage } from '../../shared/chat/conversation.ts'
import type { Store } from '../store/store.ts'
import type { TurnDependencies } from './turn/turn-dependencies.ts'

export function isUnfinishedMessage(message: Message): message is AssistantMessage | ToolMessage {
  return 'status' in message && ['streaming', 'waiting', 'running'].includes(message.status)
}

/** Restores the text and attachments of a queued message that never ran to the conversation's draft. */
export function restoreDraft(
  store: Store,
  conversationId: string,
  { text, attachments }: Omit<QueuedMessage, 'turn'>,
): void {
  if (text !== '') store.conversations.appendToDraft(conversationId, text)
  store.attachments.addToDraft(conversationId, attachments)
}

/** Marks the turns of terminated processes as interrupted. Returns true if there were any. */
export function closeAbandonedTurns({ store, labels }: Pick<TurnDependencies, 'store' | 'labels'>): boolean {
  const abandonedLeases = store.leases.findAbandonedLeases()
  for (const { turnId, conversationId } of abandonedLeases) {
    store.database.transaction(() => {
      // Read inside the transaction, because another process may be closing the same turn.
      const queued = store.leases
        .listQueuedMessages(conversationId)
        .find((queuedMessage) => queuedMessage.turn === turnId)
      if (queued) restoreDraft(store, conversationId, queued)
      for (const message of store.messages.listByTurn(turnId)) {
        if (isUnfinishedMessage(message)) store.messages.save({ ...message, status: 'interrupted' })
      }
      labels.recordTurnOutcome(turnId, 'interrupted')
      store.leases.releaseLease(turnId)
    })
  }
  return abandonedLeases.length > 0
}
