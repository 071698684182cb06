import { create } from 'zustand'
import { useNavigation } from './navigation.ts'

/** Keyed by conversation id. True if a turn ended while the conversation was not visible. */
export const useUnreadConversations = create<Record<string, boolean>>(() => ({}))

window.turnout.on('turn', (event) => {
  if (event.type !== 'done' || event.outcome === 'stopped') return
  const { page, conversationId } = useNavigation.getState()
  if (page !== 'chat' || conversationId !== event.conversation)
    useUnreadConversations.setState({ [event.conversation]: true })
})

useNavigation.subscribe(({ page, conversationId }) => {
  if (page === 'chat' && conversationId)
    useUnreadConversations.setState(({ [conversationId]: _, ...remaining }) => remaining, true)
})
