import { create } from 'zustand'
import type { ConversationSummary } from '../../shared/chat/conversation.ts'
import { APP_COMMAND_NAMES, APP_COMMANDS, type AppCommandName } from '../../shared/ipc/app-commands.ts'
import { copyLastReply, regenerateLastReply } from '../chat/message-actions.ts'
import { editLastMessage } from '../chat/timeline/message-edits.ts'
import { exportConversation, startBackup, startChatGptImport, startRestore } from '../data/transfer-actions.ts'
import {
  deleteConversation,
  openAdjacentConversation,
  toggleConversationPinned,
  undoLastDeletion,
  useConversations,
} from '../state/conversations.ts'
import { withErrorToast } from '../state/ipc.ts'
import { openConversation, openPage, useNavigation, useSidebar } from '../state/navigation.ts'
import { showToast } from '../state/toasts.ts'
import { matchesAccelerator } from './accelerators.ts'

export type OverlayName = 'palette' | 'search' | 'shortcuts' | 'rename'

export const useOverlay = create<OverlayName | null>(() => null)

export function showOverlay(overlay: OverlayName | null): void {
  useOverlay.setState(overlay, true)
}

/** Returns the open conversation, or undefined if there is none or the chat page is not active. */
export function getVisibleConversation(): ConversationSummary | undefined {
  const { page, conversationId } = useNavigation.getState()
  return page === 'chat' ? useConversations.getState()?.find(({ id }) => id === conversationId) : undefined
}

const withVisibleConversation = (runAction: (conversation: ConversationSummary) => unknown) => (): void => {
  const conversation = getVisibleConversation()
  if (conversation) runAction(conversation)
  else showToast('Open a conversation first.')
}

const COMMAND_HANDLERS: Record<AppCommandName, () => unknown> = {
  new_conversation: () => openConversation(null),
  palette: () => showOverlay('palette'),
  search: () => showOverlay('search'),
  sidebar: () => useSidebar.setState(({ folded: isCollapsed }) => ({ folded: !isCollapsed })),
  next_conversation: () => openAdjacentConversation(1),
  previous_conversation: () => openAdjacentConversation(-1),
  copy_reply: withVisibleConversation(() => withErrorToast(copyLastReply())),
  regenerate: withVisibleConversation(regenerateLastReply),
  edit_message: withVisibleConversation(editLastMessage),
  rename: withVisibleConversation(() => showOverlay('rename')),
  pin: withVisibleConversation(toggleConversationPinned),
  export_markdown: withVisibleConversation(({ id }) => exportConversation(id, 'markdown')),
  export_json: withVisibleConversation(({ id }) => exportConversation(id, 'json')),
  delete: withVisibleConversation((conversation) => withErrorToast(deleteConversation(conversation))),
  undo_delete: undoLastDeletion,
  import_chatgpt: startChatGptImport,
  back_up: startBackup,
  restore: startRestore,
  settings: () => openPage('settings'),
  shortcuts: () => showOverlay('shortcuts'),
}

export function runAppCommand(name: AppCommandName): void {
  showOverlay(null)
  COMMAND_HANDLERS[name]()
}

window.turnout.on('menu', runAppCommand)

// Duplicates the menu accelerators, because on Windows and Linux the renderer would first handle Ctrl+Tab as Tab.
window.addEventListener('keydown', (event) => {
  if (event.isComposing) return
  const name = APP_COMMAND_NAMES.find((commandName) => matchesAccelerator(event, APP_COMMANDS[commandName].keys))
  if (!name) return
  event.preventDefault()
  if (!event.repeat || name === 'next_conversation' || name === 'previous_conversation') runAppCommand(name)
})
