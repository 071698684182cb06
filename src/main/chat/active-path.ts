import type { Message } from '../../shared/chat/conversation.ts'
import { getMessagePath } from '../store/message-tree.ts'
import type { Store } from '../store/store.ts'

/** Returns the messages from the root to the conversation's head, or null if the conversation does not exist. */
export function getActivePath({ conversations, messages }: Store, conversationId: string): Message[] | null {
  const conversation = conversations.find(conversationId)
  return conversation && getMessagePath(messages.listByConversation(conversationId), conversation.head)
}
