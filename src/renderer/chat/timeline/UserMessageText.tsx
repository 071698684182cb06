import { type ReactNode, useRef, useState } from 'react'
import { Button, formatCount } from '../../ui/index.ts'

const COLLAPSED_LINE_COUNT = 10
const COLLAPSED_LENGTH = 800

/** Truncates `text` to the collapsed limits. Returns it unchanged unless it exceeds twice either limit. */
function getCollapsedText(text: string): string {
  const collapsedText = text.slice(0, COLLAPSED_LENGTH).split('\n', COLLAPSED_LINE_COUNT).join('\n')
  const exceedsLimit = text.length > 2 * COLLAPSED_LENGTH || text.split('\n').length > 2 * COLLAPSED_LINE_COUNT
  return exceedsLimit ? `${collapsedText.replace(/[\uD800-\uDBFF]$/, '').trimEnd()}…` : text
}

/** Collapses long text, so that it neither pushes the reply out of view nor needs a nested scroll container. */
export function UserMessageText({ text }: { text: string }): ReactNode {
  const [isExpanded, setIsExpanded] = useState(false)
  const containerRef = useRef<HTMLDivElement>(null)
  const collapsedText = getCollapsedText(text)
  if (!text) return null
  return (
    <div ref={containerRef} className="max-w-[82%] scroll-mt-6 rounded-xl bg-press px-3.5 py-1.75">
      <p dir="auto" className="wrap-anywhere whitespace-pre-wrap text-base">
        {isExpanded ? text : collapsedText}
      </p>
      {collapsedText !== text && (
        <Button
          size="sm"
          variant={isExpanded ? 'secondary' : 'ghost'}
          data-expands
          className="sticky bottom-2 mt-1 -ml-2"
          onClick={() => {
            if (isExpanded) containerRef.current?.scrollIntoView()
            setIsExpanded(!isExpanded)
          }}
        >
          {isExpanded ? 'Show less' : `Show all ${formatCount(text.length, 'character')}`}
        </Button>
      )}
    </div>
  )
}
