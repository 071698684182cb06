import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'

/** Maximum distance from the bottom that still counts as scrolled to the bottom. */
const BOTTOM_THRESHOLD_PX = 32
/** For this long after a jump, row measurement can move the position to the bottom without resuming auto-scroll. */
const JUMP_SETTLE_MS = 600

interface AutoScroll {
  scrollerRef: RefObject<HTMLElement | null>
  contentRef: RefObject<HTMLDivElement | null>
  /** Whether auto-scroll is off and the distance to the bottom exceeds `BOTTOM_THRESHOLD_PX`. */
  isScrolledUp: boolean
  resumeAutoScroll: () => void
  stopAutoScroll: () => void
  /** Call before scrolling to a row. Stops auto-scroll and prevents it from resuming for `JUMP_SETTLE_MS`. */
  beginScrollJump: () => void
}

/**
 * Keeps a container scrolled to the bottom as its content grows, until the user scrolls up. While `paused`, growth does
 * not scroll. While `measuring`, scrolling that accompanies growth is attributed to the virtualizer's size corrections.
 */
export function useAutoScroll({
  paused = false,
  measuring = false,
}: {
  paused?: boolean
  measuring?: boolean
} = {}): AutoScroll {
  const scrollerRef = useRef<HTMLElement>(null)
  const contentRef = useRef<HTMLDivElement>(null)
  const isEnabledRef = useRef(true)
  const isPausedRef = useRef(paused)
  const jumpDeadlineRef = useRef(0)
  const [isScrolledUp, setIsScrolledUp] = useState(false)

  const resumeAutoScroll = useCallback(() => {
    isEnabledRef.current = true
    setIsScrolledUp(false)
    scrollerRef.current?.scrollTo({ top: scrollerRef.current.scrollHeight })
  }, [])
  const isMeasuring = useEffectEvent(() => measuring)
  const stopAutoScroll = useCallback(() => {
    isEnabledRef.current = false
  }, [])
  const beginScrollJump = useCallback(() => {
    isEnabledRef.current = false
    jumpDeadlineRef.current = performance.now() + JUMP_SETTLE_MS
  }, [])

  useLayoutEffect(() => {
    // The render that ends a reply also grows the content, so stop auto-scroll when `paused` is cleared.
    if (isPausedRef.current) stopAutoScroll()
    isPausedRef.current = paused
  }, [paused, stopAutoScroll])

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller || !contentRef.current) return
    const getDistanceToBottom = (): number => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop
    let previous = { top: 0, end: 0 }
    const recordScrollPosition = (): void => {
      previous = { top: scroller.scrollTop, end: scroller.scrollHeight - scroller.clientHeight }
      setIsScrolledUp(!isEnabledRef.current && getDistanceToBottom() > BOTTOM_THRESHOLD_PX)
    }
    const handleScroll = (): void => {
      // Shrinking content also decreases `scrollTop`. Do not treat that as a user scroll.
      const heightDelta = scroller.scrollHeight - scroller.clientHeight - previous.end
      const isLayoutShift = heightDelta < 0 || (heightDelta > 0 && isMeasuring())
      if (scroller.scrollTop < previous.top && !isLayoutShift && getDistanceToBottom() > 1) stopAutoScroll()
      else if (
        scroller.scrollTop > previous.top &&
        getDistanceToBottom() <= BOTTOM_THRESHOLD_PX &&
        performance.now() > jumpDeadlineRef.current
      )
        isEnabledRef.current = true
      recordScrollPosition()
    }
    // `wheel` fires before `scroll`. Stop auto-scroll now, or the next streamed chunk could revert the scroll.
    const handleWheel = (event: WheelEvent): void => {
      if (event.deltaY < 0 && scroller.scrollTop > 0) stopAutoScroll()
    }
    const observer = new ResizeObserver(() => {
      if (isPausedRef.current) stopAutoScroll()
      if (isEnabledRef.current) resumeAutoScroll()
      recordScrollPosition()
    })
    // Scroll before the first frame, so that the virtualizer does not render the top rows needlessly.
    if (isEnabledRef.current) resumeAutoScroll()
    observer.observe(scroller)
    observer.observe(contentRef.current)
    const listenerController = new AbortController()
    scroller.addEventListener('scroll', handleScroll, { passive: true, signal: listenerController.signal })
    scroller.addEventListener('wheel', handleWheel, { passive: true, signal: listenerController.signal })
    return () => {
      observer.disconnect()
      listenerController.abort()
    }
  }, [resumeAutoScroll, stopAutoScroll])

  return { scrollerRef, contentRef, isScrolledUp, resumeAutoScroll, stopAutoScroll, beginScrollJump }
}
