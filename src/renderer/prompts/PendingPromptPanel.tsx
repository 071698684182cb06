import { type ReactNode, useEffect } from 'react'
import { getPromptKey, usePendingPrompts } from '../state/prompts.ts'
import { focusComposer } from '../ui/index.ts'
import { ApprovalCard } from './ApprovalCard.tsx'
import { ClarifyCard } from './ClarifyCard.tsx'

/** Shows the oldest pending prompt of `conversationId` above the composer. */
export function PendingPromptPanel({ conversationId }: { conversationId: string | null }): ReactNode {
  const pendingPrompts = usePendingPrompts().filter((prompt) => prompt.conversation === conversationId)
  const [prompt] = pendingPrompts
  const isEmpty = prompt === undefined
  useEffect(() => {
    if (isEmpty && document.activeElement === document.body) focusComposer()
  }, [isEmpty])
  if (!prompt) return null
  const queuePosition = pendingPrompts.length > 1 && <span>1 of {pendingPrompts.length}</span>
  return (
    <div
      key={getPromptKey(prompt)}
      className="mx-auto flex min-h-0 w-full max-w-196 flex-col @max-md/chat:px-2 px-5 py-2"
    >
      {prompt.kind === 'clarify' ? (
        <ClarifyCard prompt={prompt} queuePosition={queuePosition} />
      ) : (
        <ApprovalCard prompt={prompt} queuePosition={queuePosition} />
      )}
    </div>
  )
}
