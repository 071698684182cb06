import { type ReactNode, useState } from 'react'
import { LazySearchQuery } from '../search/LazySearchQuery.tsx'
import type { QueryResults } from '../search/SearchQuery.ts'
import { ShortcutHint } from '../shell/ShortcutHint.tsx'
import { getConversationTitle, useConversations } from '../state/conversations.ts'
import { CommandDialog, CommandDialogGroup, CommandDialogItem } from './CommandDialog.tsx'
import {
  createConversationEntry,
  filterEntries,
  getActionEntries,
  PAGE_ENTRIES,
  THEME_ENTRIES,
  usePinEntries,
} from './palette-entries.ts'
import { useListSelection } from './use-list-selection.ts'

const RECENT_CONVERSATION_COUNT = 4

export function CommandPalette({ onClose }: { onClose: () => void }): ReactNode {
  const [query, setQuery] = useState('')
  const allConversations = useConversations() ?? []
  const [searchResults, setSearchResults] = useState<QueryResults | null>(null)
  const pinEntries = usePinEntries()
  const hasQuery = query.trim() !== ''
  const conversations = hasQuery
    ? (searchResults?.titles ?? []).map(({ conversationId, snippet }) =>
        createConversationEntry(conversationId, snippet.join('')),
      )
    : allConversations
        .slice(0, RECENT_CONVERSATION_COUNT)
        .map((conversation) => createConversationEntry(conversation.id, getConversationTitle(conversation)))
  const commands = {
    Pages: filterEntries(PAGE_ENTRIES, query),
    Actions: filterEntries(getActionEntries(), query),
    'Who answers': hasQuery ? filterEntries(pinEntries, query) : [],
    Theme: filterEntries(THEME_ENTRIES, query),
  }
  // Title matches load asynchronously. List them after the commands to avoid a layout shift.
  const groups = hasQuery
    ? { ...commands, Conversations: conversations }
    : { Conversations: conversations, ...commands }
  const values = Object.values(groups).flatMap((entries) => entries.map(({ value }) => value))
  return (
    <CommandDialog
      title="Command palette"
      placeholder="Go to a page or a conversation, pick a role or a model, or run a command"
      query={query}
      onQueryChange={setQuery}
      emptyMessage={values.length === 0 ? 'No command or title matches.' : null}
      onClose={onClose}
      {...useListSelection(query, values)}
    >
      <LazySearchQuery query={query} limit={1} onResults={setSearchResults} />
      {Object.entries(groups).map(([heading, entries]) => (
        <CommandDialogGroup key={heading} heading={heading}>
          {entries.map(({ value, label, icon, accelerator, onSelect }) => (
            <CommandDialogItem
              key={value}
              value={value}
              icon={icon}
              onSelect={() => {
                onClose()
                onSelect()
              }}
            >
              <span dir="auto" className="truncate">
                {label}
              </span>
              <ShortcutHint accelerator={accelerator} />
            </CommandDialogItem>
          ))}
        </CommandDialogGroup>
      ))}
    </CommandDialog>
  )
}
