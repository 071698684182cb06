import { useEffect, useState } from 'react'
import type { SidePanelView } from '../../shared/chat/side-questions.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'

/** Subscribes to the main process's side question state for `conversationId`. */
export function useSideQuestionView(conversationId: string | null): SidePanelView | null {
  const [view, setView] = useState<SidePanelView | null>(null)
  useEffect(() => {
    if (conversationId === null) return
    // Discard the `side.get` response if a push event arrives first or `conversationId` changes.
    let isStale = false
    const unsubscribe = window.turnout.on('side', (pushedView) => {
      if (pushedView.conversation !== conversationId) return
      isStale = true
      setView(pushedView)
    })
    void withErrorToast(callMain('side.get', { conversationId })).then(
      (initialView) => !isStale && initialView && setView(initialView),
    )
    return () => {
      isStale = true
      unsubscribe()
    }
  }, [conversationId])
  return view?.conversation === conversationId ? view : null
}
