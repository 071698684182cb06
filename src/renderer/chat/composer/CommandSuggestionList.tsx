import type { ReactNode } from 'react'
import type { CommandSuggestion } from './command-suggestions.ts'

interface CommandSuggestionListProps {
  id: string
  suggestions: CommandSuggestion[]
  activeIndex: number
  onSelect: (text: string) => void
}

/** Never receives focus: the composer handles the arrow keys and passes `activeIndex`. */
export function CommandSuggestionList({
  id,
  suggestions,
  activeIndex,
  onSelect,
}: CommandSuggestionListProps): ReactNode {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Commands"
      className="absolute inset-x-0 bottom-full z-10 mb-2 max-h-64 overflow-y-auto rounded-lg border bg-raised p-1 shadow-float"
    >
      {suggestions.map(({ text, summary }, index) => (
        <button
          key={text}
          id={`${id}-${index}`}
          ref={(option) => void (index === activeIndex && option?.scrollIntoView({ block: 'nearest' }))}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === activeIndex}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onSelect(text)}
          className="flex h-7 w-full items-center gap-3 rounded-md px-2.5 text-left hover:bg-wash aria-selected:bg-press"
        >
          <span className="min-w-28 shrink-0 font-mono text-xs">{text}</span>
          <span className="truncate text-faint">{summary}</span>
        </button>
      ))}
    </div>
  )
}
