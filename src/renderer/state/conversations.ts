import { create } from 'zustand'
import type { ConversationSummary } from '../../shared/chat/conversation.ts'
import { applyListChanges } from './apply-list-changes.ts'
import { callMain, withErrorToast } from './ipc.ts'
import { openConversation, useNavigation } from './navigation.ts'
import { dismissToast, showToast } from './toasts.ts'

/** Exceeds one viewport of rows. The remaining rows load after `FULL_LOAD_DELAY_MS`, to keep startup fast. */
const INITIAL_PAGE_SIZE = 100
const FULL_LOAD_DELAY_MS = 500

/** Sorted with pinned conversations first, then by `updatedAt` descending. */
export const useConversations = create<ConversationSummary[] | null>(() => null)

let revision = 0
let updateQueue: Promise<unknown> = withErrorToast(loadInitialPage())

async function loadInitialPage(): Promise<void> {
  const initialPage = await callMain('conversations.list', { limit: INITIAL_PAGE_SIZE })
  useConversations.setState(initialPage, true)
  if (initialPage.length === INITIAL_PAGE_SIZE) setTimeout(refreshConversations, FULL_LOAD_DELAY_MS)
}

async function fetchChanges(): Promise<void> {
  const changes = await callMain('conversations.getChanges', { since: revision })
  if (revision === 0) useConversations.setState(changes.upserted, true)
  else if (changes.staleIds.length > 0) useConversations.setState((list) => applyListChanges(list ?? [], changes), true)
  revision = changes.revision
}

function refreshConversations(): void {
  updateQueue = updateQueue.then(() => withErrorToast(fetchChanges()))
}

window.turnout.on('conversations', refreshConversations)

export function getConversationTitle(conversation: ConversationSummary | undefined): string {
  return conversation?.title || 'New conversation'
}

/** Opens the next (`direction` 1) or previous (-1) conversation, wrapping around the list. */
export function openAdjacentConversation(direction: 1 | -1): void {
  const list = useConversations.getState() ?? []
  const openConversationId = useNavigation.getState().conversationId
  const index = list.findIndex(({ id }) => id === openConversationId)
  const next = list.at(index < 0 ? Math.min(direction, 0) : (index + direction) % list.length)
  if (next) openConversation(next.id)
}

export async function renameConversation(
  { id, title: previousTitle }: ConversationSummary,
  input: string,
): Promise<void> {
  const title = input.trim()
  if (title && title !== previousTitle) await withErrorToast(callMain('conversations.update', { id, title }))
}

export async function toggleConversationPinned({ id, pinned }: ConversationSummary): Promise<void> {
  await withErrorToast(callMain('conversations.pin', { id, pinned: !pinned }))
}

/** In deletion order, oldest first. */
const undoCallbacks = new Set<() => void>()
/** Only the latest deletion has a toast, so that repeated deletions do not cover the page. */
let undoToastId = ''

export async function deleteConversation(conversation: ConversationSummary): Promise<void> {
  const { id } = conversation
  await callMain('conversations.delete', { id })
  const wasOpen = useNavigation.getState().conversationId === id
  if (wasOpen) useNavigation.setState({ conversationId: null })
  const restoreConversation = async (): Promise<void> => {
    await callMain('conversations.restore', { id })
    if (wasOpen) openConversation(id)
  }
  const undoDeletion = (): void => {
    dismissToast(undoToastId)
    if (undoCallbacks.delete(undoDeletion)) void withErrorToast(restoreConversation())
  }
  undoCallbacks.add(undoDeletion)
  dismissToast(undoToastId)
  undoToastId = showToast(`Deleted “${getConversationTitle(conversation)}”`, {
    action: { label: 'Undo', onClick: undoDeletion },
  })
}

export function undoLastDeletion(): void {
  const undoLatestDeletion = [...undoCallbacks].at(-1)
  if (undoLatestDeletion) undoLatestDeletion()
  else showToast('There is no deletion to undo.')
}
