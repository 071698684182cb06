import { refreshConversationView } from './conversation-view.ts'
import { callMain } from './ipc.ts'
import { openMessage } from './navigation.ts'

/** Opens `conversationId` at `messageId`, switching branches if the message is not on the active one. */
export async function revealMessage(conversationId: string, messageId: string): Promise<void> {
  const view = await callMain('conversations.open', { id: conversationId })
  if (!view?.messages.some(({ id }) => id === messageId)) {
    await callMain('conversations.showVersion', { messageId })
    await refreshConversationView()
  }
  openMessage(conversationId, messageId)
}
