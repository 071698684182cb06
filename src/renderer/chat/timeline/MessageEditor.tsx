import type { ReactNode } from 'react'
import type { UserMessage } from '../../../shared/chat/conversation.ts'
import { Button, focusComposer, isCancelKey, isLayerOpen, isSubmitKey, Textarea } from '../../ui/index.ts'
import { AttachButton } from '../attachments/AttachButton.tsx'
import { AttachmentList } from '../attachments/AttachmentList.tsx'
import { handleFilePaste } from '../attachments/paste-and-drop.ts'
import {
  addEditAttachments,
  closeEditor,
  focusEditor,
  type MessageEdit,
  submitEdit,
  updateEdit,
} from './message-edits.ts'

export function MessageEditor({ message, edit }: { message: UserMessage; edit: MessageEdit }): ReactNode {
  const { id: messageId } = message
  const { text, files, pendingCount } = edit
  const canSubmit = (text.trim() !== '' || files.length > 0) && pendingCount === 0
  const handleSubmit = (): void => void (canSubmit && submitEdit(message, edit))
  const cancelEdit = (): void => {
    closeEditor(messageId)
    focusComposer()
  }
  const attachFiles = (newFiles: File[]): void => {
    void addEditAttachments(messageId, newFiles)
    focusEditor(messageId)
  }
  return (
    <fieldset
      aria-label="Editing"
      data-handles-escape
      className="flex min-w-0 flex-col gap-2"
      onKeyDown={(event) => isCancelKey(event) && !event.defaultPrevented && !isLayerOpen() && cancelEdit()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return
        event.preventDefault()
        attachFiles([...event.dataTransfer.files])
      }}
    >
      <AttachmentList
        files={files}
        onRemove={(removedFile) => {
          updateEdit(messageId, () => ({ files: files.filter((file) => file !== removedFile) }))
          focusEditor(messageId)
        }}
      />
      <Textarea
        ref={moveCaretToEnd}
        data-edit={messageId}
        dir="auto"
        aria-label="Edited message"
        className="text-base"
        value={text}
        onChange={({ target }) => updateEdit(messageId, () => ({ text: target.value }))}
        onPaste={(event) => handleFilePaste(event, attachFiles)}
        onKeyDown={(event) => {
          if (!isSubmitKey(event)) return
          event.preventDefault()
          handleSubmit()
        }}
      />
      <div className="flex items-center gap-2">
        <AttachButton onFilesSelected={attachFiles} />
        <p className="flex-1 truncate text-faint text-xs">The earlier version and its replies are kept.</p>
        <Button size="sm" onClick={cancelEdit}>
          Cancel
        </Button>
        <Button size="sm" variant="primary" disabled={!canSubmit} busy={pendingCount > 0} onClick={handleSubmit}>
          Ask again
        </Button>
      </div>
    </fieldset>
  )
}

function moveCaretToEnd(textarea: HTMLTextAreaElement | null): void {
  textarea?.setSelectionRange(textarea.value.length, textarea.value.length)
}
