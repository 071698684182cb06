import { Pencil } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { UserMessage } from '../../../shared/chat/conversation.ts'
import { FindingBadge } from '../../privacy/FindingBadge.tsx'
import { CopyButton, IconButton } from '../../ui/index.ts'
import { AttachmentList } from '../attachments/AttachmentList.tsx'
import { IncompleteTurnNotice } from './IncompleteTurnNotice.tsx'
import { MessageEditor } from './MessageEditor.tsx'
import { startEdit, useMessageEdits } from './message-edits.ts'
import { RoleSwitchNotice } from './RoleSwitchNotice.tsx'
import { UserMessageText } from './UserMessageText.tsx'
import { VersionSwitcher } from './VersionSwitcher.tsx'

interface UserMessageItemProps {
  message: UserMessage
  versionIds: string[] | undefined
  /** Whether the turn ended before any model call. */
  isUnanswered: boolean
}

export const UserMessageItem = memo(function UserMessageItem({
  message,
  versionIds,
  isUnanswered,
}: UserMessageItemProps): ReactNode {
  const edit = useMessageEdits((edits) => edits[message.id])
  return (
    <>
      <article aria-label="Your message" className="group pt-6">
        {edit ? (
          <MessageEditor message={message} edit={edit} />
        ) : (
          <>
            <AttachmentList files={message.attachments} className="mb-1.5 justify-end" />
            <div className="flex items-end justify-end gap-1.5">
              <div className="mb-1.5 flex opacity-0 focus-within:opacity-100 group-hover:opacity-100">
                <CopyButton text={message.text} label="Copy message" />
                <IconButton size="sm" icon={Pencil} label="Edit message" onClick={() => startEdit(message)} />
              </div>
              <UserMessageText text={message.text} />
            </div>
          </>
        )}
        <div className="mt-1 flex justify-end empty:hidden">
          <FindingBadge messageId={message.id} />
        </div>
        {message.refused && (
          <p className="mt-1 text-right text-faint text-xs">
            {message.attachments?.some(({ kind }) => kind === 'image')
              ? 'No model could take it'
              : 'Too long for any model'}
            , so later requests leave it out.
          </p>
        )}
        {versionIds && (
          <div className="mt-1 flex justify-end">
            <VersionSwitcher versionIds={versionIds} currentId={message.id} />
          </div>
        )}
      </article>
      <RoleSwitchNotice message={message} />
      {isUnanswered && (
        <div className="pt-4">
          <IncompleteTurnNotice messageId={message.id}>This message was not answered.</IncompleteTurnNotice>
        </div>
      )}
    </>
  )
})
