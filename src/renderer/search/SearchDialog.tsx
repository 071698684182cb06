import { Bot, MessageSquare, Plus, User } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { MAX_SEARCH_HITS, type SearchSnippet } from '../../shared/ipc/search.ts'
import { CommandDialog, CommandDialogGroup, CommandDialogItem } from '../palette/CommandDialog.tsx'
import { useListSelection } from '../palette/use-list-selection.ts'
import { withErrorToast } from '../state/ipc.ts'
import { openConversation } from '../state/navigation.ts'
import { revealMessage } from '../state/reveal-message.ts'
import { LazySearchQuery } from './LazySearchQuery.tsx'
import type { QueryResults } from './SearchQuery.ts'

const PAGE_SIZE = 30
const SHOW_MORE_VALUE = 'more'

/** Prefills the input when the dialog reopens, so that the user can open another result without retyping. */
let lastQuery = ''

export function SearchDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [{ query, limit }, setRequest] = useState({ query: lastQuery, limit: PAGE_SIZE })
  const [results, setResults] = useState<QueryResults | null>(null)
  const { titles = [], messages = [], hasMore = false } = results ?? {}
  const values = [...titles.map((hit) => hit.conversationId), ...messages.map((hit) => hit.messageId)]
  const selection = useListSelection(results?.query ?? '', [...values, SHOW_MORE_VALUE])
  const emptyMessage = results
    ? `Nothing holds “${results.query.trim()}”.`
    : 'Search every title and message, on every branch.'
  return (
    <CommandDialog
      title="Search conversations"
      placeholder="Search conversations"
      query={query}
      onQueryChange={(nextQuery) => {
        lastQuery = nextQuery
        setRequest({ query: nextQuery, limit: PAGE_SIZE })
      }}
      emptyMessage={values.length === 0 ? emptyMessage : null}
      onClose={onClose}
      {...selection}
    >
      <LazySearchQuery query={query} limit={limit} onResults={setResults} />
      <CommandDialogGroup heading="Titles">
        {titles.map(({ conversationId, snippet, timestamp }) => (
          <CommandDialogItem
            key={conversationId}
            value={conversationId}
            icon={MessageSquare}
            onSelect={() => {
              onClose()
              openConversation(conversationId)
            }}
          >
            <HighlightedSnippet snippet={snippet} className="truncate" />
            <DateLabel timestamp={timestamp} />
          </CommandDialogItem>
        ))}
      </CommandDialogGroup>
      <CommandDialogGroup heading="Messages">
        {messages.map(({ conversationId, messageId, title, kind, snippet, timestamp }) => (
          <CommandDialogItem
            key={messageId}
            value={messageId}
            icon={kind === 'user' ? User : Bot}
            onSelect={() => {
              onClose()
              void withErrorToast(revealMessage(conversationId, messageId))
            }}
          >
            <span className="min-w-0 flex-1">
              <span dir="auto" className="block truncate text-left font-medium">
                {title}
              </span>
              <HighlightedSnippet snippet={snippet} className="wrap-anywhere line-clamp-2 text-soft" />
            </span>
            <DateLabel timestamp={timestamp} />
          </CommandDialogItem>
        ))}
      </CommandDialogGroup>
      {hasMore && limit < MAX_SEARCH_HITS && (
        <CommandDialogItem
          value={SHOW_MORE_VALUE}
          icon={Plus}
          onSelect={() => {
            selection.onSelectionChange(values.at(-1) ?? '')
            setRequest({ query, limit: limit + PAGE_SIZE })
          }}
        >
          Show more
        </CommandDialogItem>
      )}
    </CommandDialog>
  )
}

function HighlightedSnippet({ snippet, className }: { snippet: SearchSnippet; className: string }): ReactNode {
  return (
    <span dir="auto" className={`text-left ${className}`}>
      {snippet.map((segment, index) =>
        index % 2 === 0 ? (
          segment
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: the index identifies a segment
          <mark key={index} className="rounded-xs bg-accent/20 text-ink">
            {segment}
          </mark>
        ),
      )}
    </span>
  )
}

function DateLabel({ timestamp }: { timestamp: number }): ReactNode {
  return (
    <span className="ml-auto shrink-0 text-faint text-xs">
      {new Date(timestamp).toLocaleDateString(undefined, { dateStyle: 'medium' })}
    </span>
  )
}
