import { create } from 'zustand'
import type { AttachmentRef, UserMessage } from '../../../shared/chat/conversation.ts'
import { checkAttachmentCount } from '../../../shared/chat/limits.ts'
import { useConversationView } from '../../state/conversation-view.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { useScrollTargetId } from '../../state/navigation.ts'
import { focusElementWhenRendered } from '../../ui/index.ts'
import type { DisplayedAttachment } from '../attachments/AttachmentList.tsx'
import { readAttachmentBytes } from '../attachments/read-attachment-bytes.ts'
import { redoTurn } from '../message-actions.ts'

export interface MessageEdit {
  text: string
  /** `source` is set for newly added files. They are stored on submit, so cancelling leaves no orphaned attachments. */
  files: (DisplayedAttachment & { source?: Uint8Array<ArrayBuffer> })[]
  /** The number of file reads and submits in progress. */
  pendingCount: number
}

/** Keyed by message id. Not component state, because a virtualized row unmounts when it scrolls out of view. */
export const useMessageEdits = create<Record<string, MessageEdit>>(() => ({}))

export function updateEdit(messageId: string, getChanges: (edit: MessageEdit) => Partial<MessageEdit>): void {
  useMessageEdits.setState(({ [messageId]: edit }) => (edit ? { [messageId]: { ...edit, ...getChanges(edit) } } : {}))
}

export function focusEditor(messageId: string): void {
  focusElementWhenRendered(`[data-edit="${CSS.escape(messageId)}"]`)
}

export function startEdit({ id, text, attachments = [] }: UserMessage): void {
  useMessageEdits.setState((edits) => ({ [id]: edits[id] ?? { text, files: attachments, pendingCount: 0 } }))
  focusEditor(id)
}

export function closeEditor(messageId: string): void {
  useMessageEdits.setState(({ [messageId]: _, ...otherEdits }) => otherEdits, true)
}

export function editLastMessage(): void {
  const message = useConversationView.getState()?.messages.findLast((candidate) => candidate.kind === 'user')
  if (!message) return
  useScrollTargetId.setState(message.id, true)
  startEdit(message)
}

async function trackPendingOperation(messageId: string, runOperation: () => Promise<void>): Promise<void> {
  updateEdit(messageId, ({ pendingCount }) => ({ pendingCount: pendingCount + 1 }))
  await withErrorToast(runOperation())
  updateEdit(messageId, ({ pendingCount }) => ({ pendingCount: Math.max(0, pendingCount - 1) }))
}

async function addEditAttachment(messageId: string, file: File): Promise<void> {
  const { name } = file
  const source = await readAttachmentBytes(file)
  const { mediaType, content } = await callMain('attachments.preview', { name, bytes: source })
  const kind = mediaType.startsWith('image/') ? 'image' : 'text'
  const attachment = { id: crypto.randomUUID(), name, kind, mediaType, bytes: content.length, content, source } as const
  updateEdit(messageId, ({ files }) => ({ files: [...files, attachment] }))
}

export function addEditAttachments(messageId: string, files: File[]): Promise<void> {
  return trackPendingOperation(messageId, async () => {
    checkAttachmentCount(files.length + (useMessageEdits.getState()[messageId]?.files.length ?? 0))
    for (const file of files) await withErrorToast(addEditAttachment(messageId, file))
  })
}

export function submitEdit(
  { id: messageId, conversation: conversationId }: UserMessage,
  { text, files }: MessageEdit,
): Promise<void> {
  return trackPendingOperation(messageId, async () => {
    const attachments = new Map<string, AttachmentRef>()
    for (const { id, name, source } of files) {
      const file = source ? await callMain('attachments.store', { conversationId, name, bytes: source }) : { id, name }
      attachments.set(file.id + file.name, file)
    }
    if (await redoTurn(messageId, { text, attachments: [...attachments.values()] })) closeEditor(messageId)
  })
}
