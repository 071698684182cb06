import { type RefObject, useEffect, useEffectEvent, useLayoutEffect } from 'react'
import type { VirtualizerHandle } from 'virtua'
import { savedScrollPositions, useScrollTargetId } from '../../state/navigation.ts'
import type { TimelineRow } from './timeline-rows.ts'

/** Saves the scroll position on unmount if `isScrolledUp`, and restores it when the conversation is reopened. */
export function useScrollRestoration(
  conversationId: string,
  listRef: RefObject<VirtualizerHandle | null>,
  rows: TimelineRow[],
  { isScrolledUp, beginScrollJump }: { isScrolledUp: boolean; beginScrollJump: () => void },
): void {
  const restoreScrollPosition = useEffectEvent(() => {
    const position = savedScrollPositions.get(conversationId)
    if (!position) return
    savedScrollPositions.delete(conversationId)
    const index = rows.findIndex(({ message }) => message.id === position.messageId)
    if (index < 0 || useScrollTargetId.getState() !== null) return
    beginScrollJump()
    listRef.current?.scrollToIndex(index, { offset: position.offset })
  })
  const saveScrollPosition = useEffectEvent(() => {
    if (!isScrolledUp || !listRef.current) return
    const { scrollOffset, findItemIndex, getItemOffset } = listRef.current
    const index = findItemIndex(scrollOffset)
    const messageId = rows[index]?.message.id
    if (messageId) savedScrollPositions.set(conversationId, { messageId, offset: scrollOffset - getItemOffset(index) })
  })
  useEffect(() => restoreScrollPosition(), [])
  // A layout effect's cleanup runs while `listRef` is still attached.
  useLayoutEffect(() => () => saveScrollPosition(), [])
}
