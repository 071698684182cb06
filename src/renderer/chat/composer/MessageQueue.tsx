import { ListEnd, Pencil, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useConversationView } from '../../state/conversation-view.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { focusComposer, formatCount, IconButton } from '../../ui/index.ts'

function cancelQueuedMessage(turnId: string, toDraft: boolean): void {
  void withErrorToast(callMain('turn.cancelQueued', { turnId, toDraft }))
  focusComposer()
}

export function MessageQueue(): ReactNode {
  const queued = useConversationView((view) => view?.queued)
  if (!queued?.length) return null
  return (
    <ul
      aria-label="Queued messages"
      className="mx-3 max-h-32 [@media(height<40rem)]:max-h-9 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-wash"
    >
      {queued.map(({ turn: turnId, text, attachments }) => (
        <li key={turnId} className="flex h-8 items-center gap-2 pr-1 pl-2.5 text-soft">
          <ListEnd className="text-faint" />
          <span dir="auto" className="min-w-0 flex-1 truncate text-left">
            {text || attachments[0]?.name}
          </span>
          {attachments.length > 0 && (
            <span className="text-faint text-xs">{formatCount(attachments.length, 'file')} ·</span>
          )}
          <span className="@max-md/chat:hidden text-faint text-xs">Queued</span>
          <IconButton
            size="sm"
            icon={Pencil}
            label="Take back to edit"
            className="-mr-1.5"
            onClick={() => cancelQueuedMessage(turnId, true)}
          />
          <IconButton
            size="sm"
            icon={X}
            label="Cancel this message"
            onClick={() => cancelQueuedMessage(turnId, false)}
          />
        </li>
      ))}
    </ul>
  )
}
