import clsx from 'clsx'
import { type ReactElement, type ReactNode, useMemo } from 'react'
import { VList } from 'virtua'
import { escapeInvisibleCharacters, parseDiffPath } from '../../shared/chat/prompts.ts'
import { type DiffLine, parseDiffLines } from './parse-diff-lines.ts'

/** Longer diffs render in a virtualized list. */
const VIRTUALIZATION_THRESHOLD_LINES = 200

const LINE_CLASSES: Record<DiffLine['kind'], string> = {
  added: 'bg-success/12',
  removed: 'bg-danger/12',
  context: 'text-soft',
  meta: 'bg-wash text-faint',
}

function renderDiffLine({ kind, text, oldLineNumber, newLineNumber }: DiffLine, index: number): ReactElement {
  return (
    <div key={index} className={clsx('flex', LINE_CLASSES[kind])}>
      <span aria-hidden className="w-10 shrink-0 select-none pr-1 text-right text-faint">
        {oldLineNumber}
      </span>
      <span aria-hidden className="w-10 shrink-0 select-none pr-2 text-right text-faint">
        {newLineNumber}
      </span>
      <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-2">{text}</span>
    </div>
  )
}

export function DiffView({ diff }: { diff: string }): ReactNode {
  const lines = useMemo(() => parseDiffLines(diff), [diff])
  const countLines = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length
  return (
    <figure aria-label="Changes" className="overflow-hidden rounded-md border font-mono text-xs leading-5">
      <figcaption className="flex gap-2 border-b px-2.5 py-0.5">
        <span className="wrap-anywhere min-w-0 flex-1 text-soft">
          {escapeInvisibleCharacters(parseDiffPath(diff) ?? '')}
        </span>
        <span className="text-success">+{countLines('added')}</span>
        <span className="text-danger">−{countLines('removed')}</span>
      </figcaption>
      {lines.length > VIRTUALIZATION_THRESHOLD_LINES ? (
        <VList
          role="region"
          aria-label="Changed lines"
          tabIndex={0}
          data={lines}
          style={{ height: 'min(16rem, 28vh)' }}
        >
          {renderDiffLine}
        </VList>
      ) : (
        <div className="max-h-[min(16rem,28vh)] overflow-y-auto">{lines.map(renderDiffLine)}</div>
      )}
    </figure>
  )
}
