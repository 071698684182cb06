import { useEffect } from 'react'
import { create } from 'zustand'
import type { Attachment } from '../../../shared/chat/conversation.ts'
import { checkAttachmentCount } from '../../../shared/chat/limits.ts'
import { useConversationView } from '../../state/conversation-view.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { readAttachmentBytes } from './read-attachment-bytes.ts'

const NO_ATTACHMENTS: Attachment[] = []

/**
 * Cache of the draft attachments stored in the main process. `pendingBatchCount` is the number of batches still being
 * read and stored.
 */
const useDraftAttachmentStore = create<{ drafts: ReadonlyMap<string | null, Attachment[]>; pendingBatchCount: number }>(
  () => ({
    drafts: new Map(),
    pendingBatchCount: 0,
  }),
)

export interface DraftAttachments {
  files: Attachment[]
  isReading: boolean
  add(files: readonly File[]): Promise<void>
  remove(file: Attachment): Promise<void>
  /** Hides the attachments until `sendPromise` resolves, then reloads them, so they reappear after a failed send. */
  hideAttachmentsDuringSend(sendPromise: Promise<unknown>): Promise<void>
}

function setDraftAttachments(conversationId: string | null, files: Attachment[]): void {
  useDraftAttachmentStore.setState(({ drafts }) => ({ drafts: new Map(drafts).set(conversationId, files) }))
}

async function loadDraftAttachments(conversationId: string | null): Promise<void> {
  const files = await withErrorToast(callMain('attachments.listDraft', { conversationId }))
  if (files) setDraftAttachments(conversationId, files)
}

async function addDraftAttachment(conversationId: string | null, file: File): Promise<void> {
  await callMain('attachments.add', {
    conversationId,
    name: file.name,
    bytes: await readAttachmentBytes(file),
  })
  await loadDraftAttachments(conversationId)
}

async function addDraftAttachments(conversationId: string | null, files: readonly File[]): Promise<void> {
  checkAttachmentCount(files.length + (useDraftAttachmentStore.getState().drafts.get(conversationId)?.length ?? 0))
  useDraftAttachmentStore.setState(({ pendingBatchCount }) => ({ pendingBatchCount: pendingBatchCount + 1 }))
  for (const file of files) await withErrorToast(addDraftAttachment(conversationId, file))
  useDraftAttachmentStore.setState(({ pendingBatchCount }) => ({ pendingBatchCount: pendingBatchCount - 1 }))
}

export function useIsReadingFiles(): boolean {
  return useDraftAttachmentStore((state) => state.pendingBatchCount > 0)
}

export function useDraftAttachments(conversationId: string | null): DraftAttachments {
  const files = useDraftAttachmentStore(({ drafts }) => drafts.get(conversationId) ?? NO_ATTACHMENTS)
  const isReading = useIsReadingFiles()
  const queued = useConversationView((view) => view?.queued)
  // biome-ignore lint/correctness/useExhaustiveDependencies: cancelling a queued message restores its attachments
  useEffect(() => void loadDraftAttachments(conversationId), [conversationId, queued])
  return {
    files,
    isReading,
    add: (newFiles) => withErrorToast(addDraftAttachments(conversationId, newFiles)),
    async remove(file): Promise<void> {
      await withErrorToast(callMain('attachments.remove', { conversationId, attachments: [file] }))
      await loadDraftAttachments(conversationId)
    },
    async hideAttachmentsDuringSend(sendPromise): Promise<void> {
      setDraftAttachments(conversationId, NO_ATTACHMENTS)
      await sendPromise
      await loadDraftAttachments(conversationId)
    },
  }
}
