import clsx from 'clsx'
import { Ellipsis, Hand } from 'lucide-react'
import { type MouseEvent, memo, type ReactNode, useRef } from 'react'
import type { ConversationSummary } from '../../shared/chat/conversation.ts'
import { MAX_TITLE_LENGTH } from '../../shared/chat/limits.ts'
import { getConversationTitle, renameConversation } from '../state/conversations.ts'
import { openConversation, useNavigation } from '../state/navigation.ts'
import { usePendingPrompts } from '../state/prompts.ts'
import { useUnreadConversations } from '../state/unread.ts'
import { focusElementWhenRendered, Input, isCancelKey, isSubmitKey, Spinner, StatusDot } from '../ui/index.ts'

export interface ConversationMenuAnchor {
  id: string
  x: number
  y: number
}

interface ConversationRowProps {
  conversation: ConversationSummary
  /** Whether this row is the list's single tab stop (roving tabindex). */
  isTabStop: boolean
  isMenuOpen: boolean
  onOpenMenu: (anchor: ConversationMenuAnchor) => void
  onRename: (id: string) => void
}

export function focusConversationRow(id: string): void {
  focusElementWhenRendered(`[data-row="${CSS.escape(id)}"] > button`)
}

/** Uses only native elements, because a full viewport of rows renders during startup. */
export const ConversationRow = memo(function ConversationRow(props: ConversationRowProps): ReactNode {
  const { conversation, isTabStop, isMenuOpen, onOpenMenu, onRename } = props
  const { id } = conversation
  const isActive = useNavigation((navigation) => navigation.page === 'chat' && navigation.conversationId === id)
  const title = getConversationTitle(conversation)
  // `pointerdown` on the button closes an open menu, and the following `click` must not reopen it.
  const wasMenuOpenRef = useRef(false)
  const buttonProps = {
    type: 'button',
    tabIndex: isTabStop ? 0 : -1,
    onContextMenu: (event: MouseEvent): void => {
      event.preventDefault()
      onOpenMenu({ id, x: event.clientX, y: event.clientY })
    },
  } as const
  return (
    <div
      data-row={id}
      className={clsx(
        'group flex h-7.5 items-center rounded-md pr-0.75',
        isActive ? 'bg-press' : 'text-soft hover:bg-wash',
        isMenuOpen && 'inset-ring inset-ring-edge',
      )}
    >
      <button
        {...buttonProps}
        aria-current={isActive ? 'true' : undefined}
        onClick={() => openConversation(id)}
        onDoubleClick={() => onRename(id)}
        className="flex h-full min-w-0 flex-1 items-center gap-2 rounded-md px-2 -outline-offset-2"
      >
        <span dir="auto" title={title} className="truncate">
          {title}
        </span>
        <ConversationStatusIcon conversation={conversation} />
      </button>
      <button
        {...buttonProps}
        aria-label="Conversation actions"
        aria-haspopup="menu"
        aria-expanded={isMenuOpen}
        onPointerDown={() => {
          wasMenuOpenRef.current = isMenuOpen
        }}
        onClick={({ currentTarget, detail: clickCount }) => {
          if (clickCount > 0 && wasMenuOpenRef.current) return
          const { left, bottom } = currentTarget.getBoundingClientRect()
          onOpenMenu({ id, x: left, y: bottom })
        }}
        className="grid size-6 not-aria-expanded:not-group-hover:not-focus-visible:w-0 shrink-0 place-items-center overflow-hidden rounded-md text-soft -outline-offset-2 hover:bg-press hover:text-ink"
      >
        <Ellipsis />
      </button>
    </div>
  )
})

function ConversationStatusIcon({ conversation: { id, running } }: { conversation: ConversationSummary }): ReactNode {
  const hasPendingPrompt = usePendingPrompts((prompts) => prompts.some((prompt) => prompt.conversation === id))
  const isUnread = useUnreadConversations((unreadById) => unreadById[id])
  const renderStatusIcon = (label: string, icon: ReactNode): ReactNode => (
    <span role="img" aria-label={label} title={label} className="ml-auto flex w-3.5 shrink-0 justify-center">
      {icon}
    </span>
  )
  if (hasPendingPrompt) return renderStatusIcon('Waiting for you', <Hand className="text-warning" />)
  if (running) return renderStatusIcon('Running', <Spinner className="size-3" />)
  return isUnread && renderStatusIcon('New reply', <StatusDot tone="accent" />)
}

export function ConversationTitleInput({
  conversation,
  onDone,
}: {
  conversation: ConversationSummary
  onDone: () => void
}): ReactNode {
  return (
    <Input
      autoFocus
      dir="auto"
      aria-label="Title"
      maxLength={MAX_TITLE_LENGTH}
      defaultValue={conversation.title}
      className="block max-h-7.5 w-full"
      onFocus={(event) => event.target.select()}
      onBlur={(event) => {
        void renameConversation(conversation, event.target.value)
        onDone()
      }}
      onKeyDown={(event) => {
        if (isCancelKey(event)) event.currentTarget.value = ''
        else if (!isSubmitKey(event)) return
        event.preventDefault()
        event.currentTarget.blur()
        focusConversationRow(conversation.id)
      }}
    />
  )
}
