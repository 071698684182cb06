import clsx from 'clsx'
import { ArrowDown } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import type { ConversationView } from '../../../shared/chat/conversation.ts'
import { isPartialView } from '../../state/apply-turn-event.ts'
import { pageScrollEmitter, turnRequestEmitter, useConversationView } from '../../state/conversation-view.ts'
import { useSettings } from '../../state/settings.ts'
import { focusComposer, IconButton, useHasElapsed } from '../../ui/index.ts'
import { CompactionSummary } from './CompactionSummary.tsx'
import { NoticeItem } from './NoticeItem.tsx'
import { StageIndicator } from './StageIndicator.tsx'
import { StepItem } from './StepItem.tsx'
import { buildTimelineRows, type TimelineRow } from './timeline-rows.ts'
import { UserMessageItem } from './UserMessageItem.tsx'
import { useAutoScroll } from './use-auto-scroll.ts'
import { useScrollRestoration } from './use-scroll-restoration.ts'
import { useScrollToMessage } from './use-scroll-to-message.ts'

const INITIAL_LAYOUT_MS = 100
/** The virtualizer's default estimate would render four times as many rows as fit in the viewport. */
const ESTIMATED_ROW_HEIGHT_PX = 160
const PAGE_SCROLL_RATIO = 0.85
const COLUMN_CLASSES = 'mx-auto max-w-196 @max-md/chat:px-3 px-8'

export function Timeline(): ReactNode {
  const view = useConversationView()
  return view ? <MessageList view={view} /> : <div className="flex-1" />
}

function MessageList({ view }: { view: ConversationView }): ReactNode {
  const { messages, stage } = view
  const { appearance } = useSettings()
  // Even with `follow_replies` off, scroll to the bottom after sending a message and after opening a conversation.
  const isInitialLayoutDone = useHasElapsed(INITIAL_LAYOUT_MS)
  const isStreaming = stage?.name === 'streaming'
  const paused = !appearance.follow_replies && isInitialLayoutDone && isStreaming
  const { scrollerRef, contentRef, isScrolledUp, resumeAutoScroll, stopAutoScroll, beginScrollJump } = useAutoScroll({
    paused,
    measuring: !isStreaming,
  })
  const rows = buildTimelineRows(messages, stage !== null)
  const listRef = useRef<VirtualizerHandle>(null)
  useScrollRestoration(view.conversation.id, listRef, rows, { isScrolledUp, beginScrollJump })
  const highlightedMessageId = useScrollToMessage(listRef, rows, beginScrollJump)
  // Preserve the scroll position when earlier messages are prepended.
  const wasPartial = useRef(false)
  const shift = wasPartial.current && !isPartialView(view)
  useLayoutEffect(() => {
    wasPartial.current = isPartialView(view)
  })
  useEffect(() => turnRequestEmitter.subscribe(resumeAutoScroll), [resumeAutoScroll])
  useEffect(
    () =>
      pageScrollEmitter.subscribe((direction) => {
        if (direction < 0 && scrollerRef.current?.scrollTop) stopAutoScroll()
        scrollerRef.current?.scrollBy({ top: direction * PAGE_SCROLL_RATIO * scrollerRef.current.clientHeight })
      }),
    [scrollerRef, stopAutoScroll],
  )

  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={scrollerRef}
        aria-label="Messages"
        // Stop auto-scroll when the user expands an element, so that it stays visible, except during streaming.
        onClickCapture={(event) =>
          !isStreaming && (event.target as Element).closest('summary, [data-expands]') && stopAutoScroll()
        }
        className="isolate h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
      >
        <div ref={contentRef} className="pb-6">
          <Virtualizer
            ref={listRef}
            scrollRef={scrollerRef}
            data={rows}
            shift={shift}
            itemSize={ESTIMATED_ROW_HEIGHT_PX}
            bufferSize={isInitialLayoutDone ? 600 : 0}
          >
            {(row, index) => (
              <div
                key={row.message.id}
                aria-current={row.message.id === highlightedMessageId || undefined}
                className={clsx(
                  COLUMN_CLASSES,
                  'relative before:pointer-events-none before:absolute before:inset-x-3 before:inset-y-0 before:translate-y-1.5 before:rounded-lg before:transition-colors before:duration-700',
                  row.message.id === highlightedMessageId && 'before:bg-accent/10',
                )}
              >
                <TimelineItem row={row} previousRow={rows[index - 1]} versions={view.versions} />
              </div>
            )}
          </Virtualizer>
          <div className={COLUMN_CLASSES}>
            {stage && <StageIndicator stage={stage} conversationId={view.conversation.id} />}
          </div>
        </div>
      </section>
      {isScrolledUp && (
        <div className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-md bg-raised shadow-float">
          <IconButton
            icon={ArrowDown}
            label="Jump to the latest"
            variant="secondary"
            onClick={() => {
              resumeAutoScroll()
              focusComposer()
            }}
          />
        </div>
      )}
      <ReplyLiveRegion conversationId={view.conversation.id} />
    </div>
  )
}

interface TimelineItemProps {
  row: TimelineRow
  previousRow: TimelineRow | undefined
  versions: ConversationView['versions']
}

function TimelineItem({ row, previousRow, versions }: TimelineItemProps): ReactNode {
  switch (row.kind) {
    case 'user': {
      const { message, answered, running } = row
      // An answered message shows its version switcher in the reply footer, since versions usually differ in the reply.
      const versionIds = answered ? undefined : versions[message.id]
      return <UserMessageItem message={message} versionIds={versionIds} isUnanswered={!answered && !running} />
    }
    case 'step':
      return (
        <StepItem
          step={row}
          versionIds={row.userMessage && versions[row.userMessage.id]}
          followsStep={previousRow?.kind === 'step'}
        />
      )
    case 'summary':
      return <CompactionSummary summary={row.message} />
    case 'notice':
      return <NoticeItem notice={row.message} />
  }
}

/** Announces each reply to screen readers once, when its turn ends. */
function ReplyLiveRegion({ conversationId }: { conversationId: string }): ReactNode {
  const [text, setText] = useState('')
  useEffect(
    () =>
      window.turnout.on('turn', (event) => {
        if (event.type === 'done' && event.conversation === conversationId) setText(event.error ?? event.text)
      }),
    [conversationId],
  )
  return (
    <div aria-live="polite" className="sr-only select-none">
      {text}
    </div>
  )
}
