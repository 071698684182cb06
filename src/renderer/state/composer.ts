import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { Attachment, Pins } from '../../shared/chat/conversation.ts'
import { clearDraftParameters, copyDraftParameters } from './conversation-parameters.ts'
import { refreshConversationView, turnRequestEmitter, useConversationView } from './conversation-view.ts'
import { callMain, withErrorToast } from './ipc.ts'
import { useNavigation } from './navigation.ts'

const NEW_CONVERSATION_KEY = 'new'
const SAVE_DELAY_MS = 400
/** `localStorage` has a quota of a few megabytes and throws when it is exceeded. */
const MAX_PERSISTED_DRAFT_LENGTH = 1_000_000

interface ComposerState {
  /** Draft text not yet stored in the main process, keyed by conversation id. */
  drafts: Record<string, string>
  /** `pins` and `workspace` apply to the new conversation, before it is created. */
  pins: Pins
  workspace: string | null
}

/**
 * The main process stores the drafts of existing conversations. Only the new conversation's draft is persisted here.
 */
const useComposerState = create(
  persist<ComposerState>(() => ({ drafts: {}, pins: {}, workspace: null }), {
    name: 'composer',
    partialize: ({ drafts, ...options }) => ({
      drafts: { [NEW_CONVERSATION_KEY]: drafts[NEW_CONVERSATION_KEY]?.slice(0, MAX_PERSISTED_DRAFT_LENGTH) ?? '' },
      ...options,
    }),
  }),
)

const unsavedDrafts = new Map<string, string>()

function saveDrafts(): void {
  // Ignore errors: the conversation may have been deleted since the draft changed.
  for (const [id, draft] of unsavedDrafts) saveDraft(id, draft).catch(() => {})
  unsavedDrafts.clear()
}

/**
 * Stores `draft`, then removes the local copy if unchanged, so that text appended by the main process becomes visible.
 */
async function saveDraft(id: string, draft: string): Promise<void> {
  const conversation = await callMain('conversations.update', { id, draft })
  const view = useConversationView.getState()
  if (view?.conversation.id === id) useConversationView.setState({ ...view, conversation }, true)
  const { [id]: currentDraft, ...otherDrafts } = useComposerState.getState().drafts
  if (currentDraft === draft && !unsavedDrafts.has(id)) useComposerState.setState({ drafts: otherDrafts })
}

function getDraft(conversationId: string | null): string {
  const activeConversation = useConversationView.getState()?.conversation
  return (
    useComposerState.getState().drafts[conversationId ?? NEW_CONVERSATION_KEY] ??
    (activeConversation?.id === conversationId ? activeConversation.draft : '')
  )
}

window.addEventListener('beforeunload', saveDrafts)

export function useDraft(conversationId: string | null): string {
  const storedDraft = useConversationView((view) => view?.conversation.draft ?? '')
  return useComposerState(({ drafts }) => drafts[conversationId ?? NEW_CONVERSATION_KEY]) ?? storedDraft
}

/** The conversation that received input before its stored draft loaded. The two drafts are concatenated on load. */
let pendingMergeConversationId: string | null = null

useConversationView.subscribe((view) => {
  const id = pendingMergeConversationId
  pendingMergeConversationId = null
  if (view?.conversation.id === id) setDraft(id, view.conversation.draft + getDraft(id))
})

export function setDraft(conversationId: string | null, draft: string): void {
  const isViewLoading =
    useConversationView.getState() === null && useNavigation.getState().conversationId === conversationId
  if (isViewLoading && useComposerState.getState().drafts[conversationId ?? NEW_CONVERSATION_KEY] === undefined)
    pendingMergeConversationId = conversationId
  useComposerState.setState(({ drafts }) => ({
    drafts: { ...drafts, [conversationId ?? NEW_CONVERSATION_KEY]: draft },
  }))
  if (conversationId === null) return
  if (unsavedDrafts.size === 0) setTimeout(saveDrafts, SAVE_DELAY_MS)
  unsavedDrafts.set(conversationId, draft)
}

// A local draft overwrites the stored one when it is saved, so it must include the restored text too.
window.turnout.on('restoredDraft', ({ conversationId, text, draft }) => {
  const localDraft = useComposerState.getState().drafts[conversationId]
  if (localDraft !== undefined) return setDraft(conversationId, localDraft === '' ? text : `${localDraft}\n\n${text}`)
  const view = useConversationView.getState()
  if (view?.conversation.id === conversationId)
    useConversationView.setState({ ...view, conversation: { ...view.conversation, draft } }, true)
})

export function usePins(): Pins {
  const newConversationValue = useComposerState(({ pins }) => pins)
  return useConversationView((view) => view?.conversation.pins) ?? newConversationValue
}

export function useWorkspace(): string | null {
  const newConversationValue = useComposerState(({ workspace }) => workspace)
  const isNew = useNavigation((navigation) => navigation.conversationId === null)
  return useConversationView((view) => view?.conversation.workspace) ?? (isNew ? newConversationValue : null)
}

export async function updateConversationOptions(
  conversationId: string | null,
  change: { pins: Pins } | { workspace: string | null },
): Promise<void> {
  if (conversationId === null) return void useComposerState.setState(change)
  await withErrorToast(callMain('conversations.update', { id: conversationId, ...change }))
  await refreshConversationView()
}

/**
 * Sends `text`, creating a conversation if `conversationId` is null. On failure, restores `text` to the draft and
 * rethrows.
 */
export async function sendMessage(
  conversationId: string | null,
  text: string,
  attachments: Attachment[] = [],
): Promise<void> {
  const sendToConversation = (id: string): Promise<void> =>
    callMain('turn.send', { conversationId: id, text, attachments })
  turnRequestEmitter.emit()
  try {
    await (conversationId === null
      ? createConversation(sendToConversation, attachments)
      : sendToConversation(conversationId))
  } catch (error) {
    setDraft(conversationId, text + getDraft(conversationId))
    throw error
  } finally {
    saveDrafts()
  }
}

/**
 * Creates and opens a conversation, and moves the remaining draft text and attachments to it. Deletes it and rethrows
 * if `initializeConversation` rejects.
 */
export async function createConversation(
  initializeConversation: (id: string) => Promise<unknown>,
  sentAttachments: Attachment[] = [],
): Promise<void> {
  const { pins, workspace } = useComposerState.getState()
  const { id } = await callMain('conversations.create', { pins, workspace })
  try {
    await copyDraftParameters(id)
    await initializeConversation(id)
  } catch (error) {
    await callMain('conversations.delete', { id })
    throw error
  }
  if (sentAttachments.length > 0)
    await callMain('attachments.remove', { conversationId: null, attachments: sentAttachments })
  await callMain('attachments.moveDraft', { conversationId: id })
  setDraft(id, getDraft(null))
  setDraft(null, '')
  useComposerState.setState({ pins: {}, workspace: null })
  clearDraftParameters()
  useNavigation.setState({ conversationId: id })
}
