import { type ReactNode, useState } from 'react'
import { MAX_TITLE_LENGTH } from '../../shared/chat/limits.ts'
import { renameConversation } from '../state/conversations.ts'
import { Button, Dialog, Input } from '../ui/index.ts'
import { getVisibleConversation } from './app-command-handlers.ts'

/** Used by the shortcut and menu commands, because the conversation's sidebar row may be out of view. */
export function RenameDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [conversation] = useState(getVisibleConversation)
  const [title, setTitle] = useState(conversation?.title ?? '')
  if (!conversation) return null
  const saveTitle = (): void => {
    void renameConversation(conversation, title)
    onClose()
  }
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant="primary" disabled={!title.trim()}>
        Rename
      </Button>
    </>
  )
  return (
    <Dialog title="Rename conversation" onClose={onClose} onSubmit={saveTitle} footer={footer}>
      <Input
        aria-label="Title"
        dir="auto"
        maxLength={MAX_TITLE_LENGTH}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
    </Dialog>
  )
}
