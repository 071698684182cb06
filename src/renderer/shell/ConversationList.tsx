import { Braces, FileText, Pencil, Pin, PinOff, Trash } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react'
import { VList, type VListHandle } from 'virtua'
import { exportConversation } from '../data/transfer-actions.ts'
import { deleteConversation, toggleConversationPinned, useConversations } from '../state/conversations.ts'
import { withErrorToast } from '../state/ipc.ts'
import { useNavigation } from '../state/navigation.ts'
import { ContextMenu, focusComposer, MenuItem, MenuSeparator } from '../ui/index.ts'
import {
  type ConversationMenuAnchor,
  ConversationRow,
  ConversationTitleInput,
  focusConversationRow,
} from './ConversationRow.tsx'
import { insertDateHeadings } from './date-headings.ts'

const KEY_OFFSETS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
}

export function ConversationList(): ReactNode {
  const conversations = useConversations()
  const rows = useMemo(() => insertDateHeadings(conversations ?? [], new Date()), [conversations])
  const listRef = useRef<VListHandle>(null)
  const openConversationId = useNavigation((navigation) => navigation.conversationId)
  const [cursorId, setCursorId] = useState(openConversationId)
  const [renamingId, setRenamingId] = useState<string | null>(null)
  const [menu, setMenu] = useState<ConversationMenuAnchor | null>(null)
  const findRowIndex = (id: string | null): number => rows.findIndex((row) => typeof row !== 'string' && row.id === id)
  // Index 0 is a heading, so the minimum is 1.
  const tabStopIndex = Math.max(1, findRowIndex(cursorId))
  const menuConversation = menu && conversations?.find(({ id }) => id === menu.id)

  const moveCursor = (id: string | null): void => {
    setCursorId(id)
    const index = findRowIndex(id)
    if (index >= 0) listRef.current?.scrollToIndex(index === 1 ? 0 : index, { align: 'nearest' })
  }
  const handleConversationOpen = useEffectEvent(moveCursor)
  useEffect(() => handleConversationOpen(openConversationId), [openConversationId])

  const handleKeyDown = (event: KeyboardEvent): void => {
    const id = (event.target as Element).closest('[data-row]')?.getAttribute('data-row')
    const offset = KEY_OFFSETS[event.key]
    if (!id || !conversations || (!offset && event.key !== 'F2')) return
    event.preventDefault()
    // Stop propagation, or the global F2 shortcut would also rename the open conversation.
    event.stopPropagation()
    if (!offset) return void setRenamingId(id)
    const currentIndex = conversations.findIndex((conversation) => conversation.id === id)
    const nextId = conversations[Math.max(0, Math.min(conversations.length - 1, currentIndex + offset))]?.id ?? id
    moveCursor(nextId)
    focusConversationRow(nextId)
  }

  return (
    <nav aria-label="Conversations" className="mt-1 min-h-0 flex-1" onKeyDown={handleKeyDown}>
      {conversations?.length === 0 ? (
        <p className="px-4 pt-3 text-faint text-xs">Your conversations will be listed here.</p>
      ) : (
        <VList ref={listRef} data={rows} keepMounted={rows.length > 0 ? [tabStopIndex] : []} className="px-2 pb-2">
          {(row, index) =>
            typeof row === 'string' ? (
              <h2 key={row} className="select-none px-2 pt-3 pb-1 font-medium text-faint text-xs">
                {row}
              </h2>
            ) : row.id === renamingId ? (
              <ConversationTitleInput key={row.id} conversation={row} onDone={() => setRenamingId(null)} />
            ) : (
              <ConversationRow
                key={row.id}
                conversation={row}
                isTabStop={index === tabStopIndex}
                isMenuOpen={row === menuConversation}
                onOpenMenu={setMenu}
                onRename={setRenamingId}
              />
            )
          }
        </VList>
      )}
      {menuConversation && (
        <ContextMenu
          key={`${menu.x},${menu.y}`}
          label="Conversation actions"
          x={menu.x}
          y={menu.y}
          onClose={() => setMenu(null)}
        >
          <MenuItem icon={Pencil} onSelect={() => setRenamingId(menuConversation.id)}>
            Rename
          </MenuItem>
          <MenuItem
            icon={menuConversation.pinned ? PinOff : Pin}
            onSelect={() => toggleConversationPinned(menuConversation)}
          >
            {menuConversation.pinned ? 'Unpin' : 'Pin'}
          </MenuItem>
          <MenuItem icon={FileText} onSelect={() => exportConversation(menuConversation.id, 'markdown')}>
            Export as Markdown
          </MenuItem>
          <MenuItem icon={Braces} onSelect={() => exportConversation(menuConversation.id, 'json')}>
            Export as JSON
          </MenuItem>
          <MenuSeparator />
          <MenuItem
            icon={Trash}
            danger
            onSelect={() => withErrorToast(deleteConversation(menuConversation)).then(focusComposer)}
          >
            Delete
          </MenuItem>
        </ContextMenu>
      )}
    </nav>
  )
}
