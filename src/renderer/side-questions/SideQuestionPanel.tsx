import { ArrowUp, Square, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { isExchangePending, type SidePanelView } from '../../shared/chat/side-questions.ts'
import { useAutoScroll } from '../chat/timeline/use-auto-scroll.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { focusComposer, IconButton, isCancelKey, isSubmitKey, PageHeader } from '../ui/index.ts'
import { SideExchangeItem } from './SideExchangeItem.tsx'
import { useSideQuestionView } from './use-side-question-view.ts'

/** Keyed by conversation id, so that drafts persist when switching conversations. */
const useDrafts = create<Record<string, string>>(() => ({}))

/** Renders nothing until a `/btw` command sets `view.open`. */
export function SideQuestionPanel({ conversationId }: { conversationId: string | null }): ReactNode {
  const view = useSideQuestionView(conversationId)
  return view?.open ? <PanelContent key={view.conversation} view={view} /> : null
}

function PanelContent({ view: { conversation: conversationId, exchanges } }: { view: SidePanelView }): ReactNode {
  const { scrollerRef, contentRef, resumeAutoScroll } = useAutoScroll()
  const draft = useDrafts((drafts) => drafts[conversationId] ?? '')
  const setDraft = (text: string): void => useDrafts.setState({ [conversationId]: text })
  const hasPendingAnswer = exchanges.some(isExchangePending)
  const stopAnswer = (): void => void withErrorToast(callMain('side.stop', { conversationId }))
  const dismissPanel = (): void => {
    void withErrorToast(callMain('side.dismiss', { conversationId }))
    focusComposer()
  }
  const handleSubmit = (): void => {
    if (!draft.trim()) return
    setDraft('')
    resumeAutoScroll()
    void withErrorToast(callMain('side.ask', { conversationId, text: draft }))
  }
  return (
    <aside
      aria-label="Side questions"
      onKeyDown={(event) => isCancelKey(event) && (hasPendingAnswer ? stopAnswer() : dismissPanel())}
      className="flex min-h-0 w-88 max-w-[45%] shrink-0 flex-col border-l [anchor-scope:--title]"
    >
      <PageHeader
        title="Side questions"
        actions={<IconButton icon={X} label="Close side questions" onClick={dismissPanel} />}
      />
      <section ref={scrollerRef} aria-label="Side answers" className="min-h-0 flex-1 overflow-y-auto">
        <div ref={contentRef} className="flex flex-col gap-6 px-5 py-4">
          <p className="text-faint text-xs">Nothing here joins the conversation, and no tool runs.</p>
          {exchanges.map((exchange) => (
            <SideExchangeItem key={exchange.id} exchange={exchange} />
          ))}
        </div>
      </section>
      <div className="mx-4 mb-4 flex items-end gap-1 rounded-xl border border-edge bg-raised p-2 shadow-card transition-colors has-[textarea:focus]:border-faint/55">
        <textarea
          dir="auto"
          aria-label="Side question"
          placeholder="Ask on the side…"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={(event) => {
            if (!isSubmitKey(event)) return
            event.preventDefault()
            handleSubmit()
          }}
          className="field-sizing-content max-h-40 min-h-7 min-w-0 flex-1 resize-none px-1.5 py-1 outline-none"
        />
        {hasPendingAnswer && (
          <IconButton
            icon={Square}
            label="Stop side question"
            variant="secondary"
            className="*:size-2.5 *:fill-current"
            onClick={stopAnswer}
          />
        )}
        <IconButton icon={ArrowUp} label="Ask" variant="primary" disabled={!draft.trim()} onClick={handleSubmit} />
      </div>
    </aside>
  )
}
