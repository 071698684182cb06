import { BrowserWindow, Notification } from 'electron'
import type { App } from '../app.ts'
import { pushToRendererAfterLoad } from './ipc.ts'

/**
 * Shows one notification per conversation with a pending prompt. Notifications contain no conversation text, because
 * they can appear on the lock screen.
 */
export function registerPromptNotifications({ prompts }: App, showWindow: () => void): void {
  const activeNotifications = new Map<string, Notification>()

  function openConversation(conversationId: string): void {
    showWindow()
    pushToRendererAfterLoad('openConversation', conversationId)
  }

  prompts.changes.subscribe((pendingPrompts) => {
    for (const [conversationId, notification] of activeNotifications) {
      if (pendingPrompts.some((prompt) => prompt.conversation === conversationId)) continue
      notification.close()
      activeNotifications.delete(conversationId)
    }
    if (BrowserWindow.getFocusedWindow() || !Notification.isSupported()) return
    for (const { conversation: conversationId, kind } of pendingPrompts) {
      if (activeNotifications.has(conversationId)) continue
      const notification = new Notification({
        title: kind === 'clarify' ? 'Turnout has a question' : 'Turnout needs your approval',
        body: 'A conversation is waiting for you.',
      })
      notification.on('click', () => openConversation(conversationId))
      activeNotifications.set(conversationId, notification)
      notification.show()
    }
  })
}
