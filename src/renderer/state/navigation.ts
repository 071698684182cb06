import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'

export type PageName =
  'chat' | 'roles' | 'models' | 'tools' | 'hooks' | 'gateway' | 'analytics' | 'learning' | 'settings'

interface NavigationState {
  page: PageName
  /** Null for a new conversation, which is created when its first message is sent. */
  conversationId: string | null
}

/** Persisted in `sessionStorage`: survives a reload, but resets on each app launch. */
export const useNavigation = create(
  persist<NavigationState>(() => ({ page: 'chat', conversationId: null }), {
    name: 'navigation',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

/** `folded` is true while the sidebar is collapsed to icons. The key is stored in `localStorage`. */
export const useSidebar = create(persist(() => ({ folded: false }), { name: 'sidebar' }))

// 44rem is below the minimum window width, so this matches only when zoomed in.
matchMedia('(width < 44rem)').addEventListener('change', ({ matches }) => useSidebar.setState({ folded: matches }))

/** The id of the message that the timeline should scroll to and highlight. */
export const useScrollTargetId = create<string | null>(() => null)

/**
 * Keyed by conversation id, with no entry if scrolled to the bottom. `offset` is in pixels from the top of `messageId`.
 */
export const savedScrollPositions = new Map<string, { messageId: string; offset: number }>()

export function openPage(page: PageName): void {
  useNavigation.setState({ page })
}

export function openConversation(conversationId: string | null): void {
  useNavigation.setState({ page: 'chat', conversationId })
}

/** `messageId` must be on the conversation's active branch. */
export function openMessage(conversationId: string, messageId: string): void {
  useScrollTargetId.setState(messageId, true)
  openConversation(conversationId)
}
