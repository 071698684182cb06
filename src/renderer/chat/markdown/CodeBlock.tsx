import { isValidElement, memo, type ReactNode, use, useLayoutEffect, useRef, useState } from 'react'
import { CopyButton } from '../../ui/index.ts'
import { CodeBlocksContext, restoreCodeBlocks } from './extract-code-blocks.ts'
import type { HighlightToken } from './highlight.worker.ts'
import { useHighlightTokens } from './use-highlight-tokens.ts'

const LINES_PER_CHUNK = 30

/** Replaces the `pre` element. `children` is its single `code` element. */
export function CodeBlock({ children }: { children?: ReactNode }): ReactNode {
  const code = isValidElement<{ className?: string; children?: string }>(children) ? children.props : {}
  const language = code.className?.match(/language-(\S+)/)?.[1] ?? ''
  const source = restoreCodeBlocks((code.children ?? '').replace(/\n$/, ''), use(CodeBlocksContext))
  const tokens = useHighlightTokens(source, language)
  const lines = source.split('\n')
  const chunkOffsets = Array.from(
    { length: Math.ceil(lines.length / LINES_PER_CHUNK) },
    (_, chunkIndex) => chunkIndex * LINES_PER_CHUNK,
  )
  return (
    <div dir="ltr" className="overflow-clip rounded-lg border bg-raised">
      <div className="sticky top-0 z-1 flex h-8 select-none items-center justify-between border-b bg-linear-to-b bg-raised from-wash to-wash pr-1 pl-3 text-faint text-xs">
        <span className="truncate">{language || 'text'}</span>
        <CopyButton text={source} label="Copy code" />
      </div>
      <pre>
        <code>
          {chunkOffsets.map((offset) => (
            <CodeChunk
              key={offset}
              isNearEnd={offset + 2 * LINES_PER_CHUNK >= lines.length}
              lines={lines.slice(offset, offset + LINES_PER_CHUNK)}
              tokens={tokens.slice(offset, offset + LINES_PER_CHUNK)}
            />
          ))}
        </code>
      </pre>
    </div>
  )
}

/**
 * Up to `LINES_PER_CHUNK` lines, laid out and highlighted only near the viewport, so frame time is independent of the
 * code block's length.
 */
function CodeChunk({
  lines,
  tokens,
  isNearEnd,
}: {
  lines: string[]
  tokens: HighlightToken[][]
  isNearEnd: boolean
}): ReactNode {
  const elementRef = useRef<HTMLSpanElement>(null)
  // A completed reply remounts. Initialize from `isNearEnd` so its last lines stay highlighted until the visibility
  // event fires.
  const [isNearViewport, setIsNearViewport] = useState(isNearEnd)
  useLayoutEffect(() => {
    elementRef.current?.addEventListener('contentvisibilityautostatechange', (event) => {
      setIsNearViewport(!(event as ContentVisibilityAutoStateChangeEvent).skipped)
    })
  }, [])
  return (
    <span
      ref={elementRef}
      className="block w-max min-w-full [content-visibility:auto]"
      style={{ containIntrinsicHeight: `${lines.length}lh` }}
    >
      {isNearViewport
        ? // biome-ignore lint/suspicious/noArrayIndexKey: the index identifies a line
          lines.map((text, index) => <CodeLine key={index} text={text} tokens={tokens[index]} />)
        : `${lines.join('\n')}\n`}
    </span>
  )
}

/** `tokens` can lag behind `text`. The part of `text` that they do not cover renders without highlighting. */
const CodeLine = memo(function CodeLine({
  text,
  tokens = [],
}: {
  text: string
  tokens: HighlightToken[] | undefined
}): ReactNode {
  const highlightedText = tokens.map(([content]) => content).join('')
  if (!text.startsWith(highlightedText)) return `${text}\n`
  return (
    <>
      {tokens.map(([content, color], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the index identifies a token
        <span key={index} style={{ color }}>
          {content}
        </span>
      ))}
      {`${text.slice(highlightedText.length)}\n`}
    </>
  )
})
