import { ChevronLeft, ChevronRight, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'
import type { Label } from '../../shared/labels/labels.ts'
import { callMain } from '../state/ipc.ts'
import { Button, formatNumber, IconButton, Section } from '../ui/index.ts'
import { DecisionTable } from './DecisionTable.tsx'
import type { DrillDown } from './drill-down.ts'
import { TurnTimelineDialog } from './TurnTimelineDialog.tsx'
import { useLabelQuery } from './use-label-query.ts'

const PAGE_SIZE = 20

interface DecisionsSectionProps {
  filter: LabelFilter
  drillDown: DrillDown | null
  onClear: () => void
}

/** The caller must change `key` when `filter` or `drillDown` changes, to reset pagination to the first page. */
export function DecisionsSection({ filter, drillDown, onClear }: DecisionsSectionProps): ReactNode {
  /** The `before` cursor of each page from the second to the current one. */
  const [cursorStack, setCursorStack] = useState<number[]>([])
  const [selectedLabel, setSelectedLabel] = useState<Label | null>(null)
  const cursor = cursorStack.at(-1)
  const request = {
    filter: { ...filter, ...drillDown?.filter },
    slice: drillDown?.slice ?? {},
    before: cursor,
    limit: PAGE_SIZE,
  }
  const page = useLabelQuery(['labels.getPage', request], () => callMain('labels.getPage', request))
  const containerRef = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!drillDown) return
    containerRef.current?.focus({ preventScroll: true })
    containerRef.current?.scrollIntoView({ block: 'start' })
  }, [drillDown])
  const nextCursor = page?.next === cursor ? null : page?.next
  const rowOffset = cursorStack.length * PAGE_SIZE
  return (
    <div ref={containerRef} tabIndex={-1} className="mt-5 min-h-184 scroll-mt-6 outline-none">
      <Section
        title="Decisions"
        description="Codes and numbers only. No message text is stored with them."
        actions={
          <div className="flex items-center gap-1 text-faint text-xs tabular-nums">
            {drillDown && (
              <Button size="sm" className="mr-2" aria-label={`Clear: ${drillDown.title}`} onClick={onClear}>
                {drillDown.title} <X />
              </Button>
            )}
            {page && page.total > 0 && (
              <span className="mr-1">
                {formatNumber(rowOffset + 1)}–{formatNumber(rowOffset + page.labels.length)} of{' '}
                {formatNumber(page.total)}
              </span>
            )}
            <IconButton
              size="sm"
              icon={ChevronLeft}
              label="Newer"
              aria-disabled={cursorStack.length === 0}
              onClick={() => setCursorStack(cursorStack.slice(0, -1))}
            />
            <IconButton
              size="sm"
              icon={ChevronRight}
              label="Older"
              aria-disabled={!nextCursor}
              onClick={() => nextCursor && setCursorStack([...cursorStack, nextCursor])}
            />
          </div>
        }
      >
        {page?.total === 0 && <p className="rounded-lg border py-10 text-center text-faint">No decision matches.</p>}
        {page && page.total > 0 && <DecisionTable labels={page.labels} onOpenTimeline={setSelectedLabel} />}
      </Section>
      {selectedLabel && <TurnTimelineDialog selectedLabel={selectedLabel} onClose={() => setSelectedLabel(null)} />}
    </div>
  )
}
