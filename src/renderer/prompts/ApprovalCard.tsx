import { ShieldQuestionMark } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  type ApprovalPrompt,
  type ApprovalScope,
  formatApprovalArguments,
  formatApprovalTitle,
  formatCoverage,
} from '../../shared/chat/prompts.ts'
import { callMain } from '../state/ipc.ts'
import { setPromptDraft, submitPromptResponse, usePromptDraft } from '../state/prompts.ts'
import { Button, formatCount, Input, isSubmitKey } from '../ui/index.ts'
import { DiffView } from './DiffView.tsx'
import { PromptCard, PromptOption } from './PromptCard.tsx'

export function ApprovalCard({
  prompt,
  queuePosition,
}: {
  prompt: ApprovalPrompt
  queuePosition: ReactNode
}): ReactNode {
  const { id, request, coverage } = prompt
  const reason = usePromptDraft(prompt).text ?? ''
  const allowToolCall = (scope: ApprovalScope): Promise<void> =>
    submitPromptResponse(callMain('prompts.allow', { id, scope }))
  const denyToolCall = (): Promise<void> => submitPromptResponse(callMain('prompts.deny', { id, reason }))
  const coverageLabel = coverage && <span className="text-faint">{formatCoverage(coverage)}</span>
  return (
    <PromptCard
      label="Approval"
      icon={ShieldQuestionMark}
      title={formatApprovalTitle(request)}
      metadata={queuePosition}
    >
      <div className="flex min-h-9 flex-col gap-2 overflow-y-auto *:shrink-0">
        <dl className="grid grid-cols-[fit-content(30%)_1fr] gap-x-3 gap-y-1 rounded-md bg-wash px-2.5 py-2 font-mono text-xs leading-5 empty:hidden">
          {formatApprovalArguments(request).map(([name, value]) => (
            <ArgumentRow key={name} name={name} value={value} />
          ))}
        </dl>
        {request.diff && <DiffView diff={request.diff} />}
      </div>
      <div className="flex flex-col gap-0.5">
        <PromptOption shortcutDigits={[1]} onClick={() => allowToolCall('once')}>
          Allow once
        </PromptOption>
        {coverageLabel && (
          <>
            <PromptOption shortcutDigits={[2]} onClick={() => allowToolCall('conversation')}>
              Allow for this conversation: {coverageLabel}
            </PromptOption>
            <PromptOption shortcutDigits={[3]} onClick={() => allowToolCall('always')}>
              Always allow: {coverageLabel}
            </PromptOption>
          </>
        )}
      </div>
      <div className="flex gap-2">
        <Input
          dir="auto"
          aria-label="Reason for denying"
          placeholder="Why not, or what to do instead (optional)"
          className="flex-1"
          value={reason}
          onChange={(event) => setPromptDraft(prompt, { text: event.target.value })}
          onKeyDown={(event) => isSubmitKey(event) && denyToolCall()}
        />
        <Button variant="danger" aria-keyshortcuts={coverageLabel ? '4' : '2'} onClick={denyToolCall}>
          Deny
        </Button>
      </div>
    </PromptCard>
  )
}

/** Clicks the DOM button so that the card's input delay applies: the button is disabled just after mount. */
export function clickAllowOnceButton(): void {
  document.querySelector<HTMLElement>('[aria-label=Approval] [aria-keyshortcuts="1"]')?.click()
}

function ArgumentRow({ name, value }: { name: string; value: string }): ReactNode {
  // Show `lineCount`, because blank lines could push the end of a command out of view.
  const lineCount = value.split('\n').length
  return (
    <>
      <dt className="wrap-anywhere text-faint">
        {name}
        {lineCount > 1 && <div>{formatCount(lineCount, 'line')}</div>}
      </dt>
      <dd className="wrap-anywhere whitespace-break-spaces">{value}</dd>
    </>
  )
}
