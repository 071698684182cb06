import { type RefObject, useEffect, useState } from 'react'
import type { VirtualizerHandle } from 'virtua'
import { useScrollTargetId } from '../../state/navigation.ts'
import type { TimelineRow } from './timeline-rows.ts'

const HIGHLIGHT_DURATION_MS = 4000

/** Scrolls to the message in `useScrollTargetId`, and returns its id for `HIGHLIGHT_DURATION_MS`. */
export function useScrollToMessage(
  listRef: RefObject<VirtualizerHandle | null>,
  rows: TimelineRow[],
  beginScrollJump: () => void,
): string | null {
  const targetMessageId = useScrollTargetId()
  const [highlightedMessageId, setHighlightedMessageId] = useState<string | null>(null)
  const index = targetMessageId === null ? -1 : rows.findIndex(({ message }) => message.id === targetMessageId)

  useEffect(() => {
    if (index < 0) return
    beginScrollJump()
    listRef.current?.scrollToIndex(index, { align: 'start', offset: -120 })
    setHighlightedMessageId(targetMessageId)
    useScrollTargetId.setState(null, true)
  }, [listRef, index, targetMessageId, beginScrollJump])

  useEffect(() => {
    if (highlightedMessageId === null) return
    const timer = setTimeout(() => setHighlightedMessageId(null), HIGHLIGHT_DURATION_MS)
    return () => clearTimeout(timer)
  }, [highlightedMessageId])

  return highlightedMessageId
}
