import clsx from 'clsx'
import type { ReactNode } from 'react'
import { isSuperseded } from '../../../shared/routing/explain-step.ts'
import { Callout, Spinner } from '../../ui/index.ts'
import { RoutingPopover } from '../routing/RoutingPopover.tsx'
import { ToolCallRow } from '../tools/ToolCallRow.tsx'
import { IncompleteTurnNotice } from './IncompleteTurnNotice.tsx'
import { ReplyContent } from './ReplyContent.tsx'
import { ReplyFooter } from './ReplyFooter.tsx'
import { ReviewResult } from './ReviewResult.tsx'
import { SupersededReply } from './SupersededReply.tsx'
import { TierChangeNotice } from './TierChangeNotice.tsx'
import type { StepRow } from './timeline-rows.ts'
import { getIncompleteReason, isFinalStep } from './turn-completion.ts'

interface StepItemProps {
  step: StepRow
  versionIds: string[] | undefined
  /** Whether the previous row is also a step. */
  followsStep: boolean
}

/** One model call and its tool calls. Only the final step of a turn has a reply footer. */
export function StepItem({ step, versionIds, followsStep }: StepItemProps): ReactNode {
  const { message: reply, userMessage, tools, switchedTier } = step
  const { review } = reply
  const isSupersededReply = isSuperseded(reply)
  const isStreaming = reply.status === 'streaming'
  const hasContent = Boolean(reply.text || reply.reasoning)
  // `StageIndicator` shows progress until the first output arrives.
  if (isStreaming && !reply.served && !hasContent) return null
  // Output without text or reasoning is a tool call, which is not streamed incrementally.
  const isStreamingToolCall = isStreaming && !hasContent
  const isFinal = !isStreamingToolCall && isFinalStep(step)
  const incompleteReason = isFinal ? getIncompleteReason(step) : null
  const routingPopover = <RoutingPopover compact reply={reply} choice={userMessage?.choice ?? null} />
  const toolCallList =
    tools.length > 0 ? (
      <div className="@container relative -mx-2">
        <div className="absolute top-0.5 right-0 flex @max-md:w-24 w-40 justify-end">{routingPopover}</div>
        {tools.map((tool) => (
          <ToolCallRow key={tool.id} tool={tool} />
        ))}
      </div>
    ) : (
      !isFinal && (
        <div className="-mr-2 flex h-7 items-center gap-2 text-faint">
          {isStreamingToolCall && (
            <>
              <Spinner />
              Writing a tool call
            </>
          )}
          {reply.toolCalls.length > 0 && (
            <span className="truncate">Asks to use {reply.toolCalls.map(({ name }) => name).join(', ')}</span>
          )}
          <div className="ml-auto flex min-w-0">{routingPopover}</div>
        </div>
      )
    )
  return (
    <article
      aria-label={isFinal ? 'Reply' : 'Step'}
      aria-busy={isStreaming}
      data-reply={reply.id}
      className={clsx(
        'flex flex-col',
        isFinal ? 'gap-2.5' : 'gap-1.5',
        followsStep ? (isSupersededReply || (hasContent && !switchedTier)) && 'pt-2.5' : 'pt-4',
      )}
    >
      {switchedTier && <TierChangeNotice tier={switchedTier} reply={reply} />}
      {review && isSupersededReply ? (
        <SupersededReply reply={reply} review={review} routingPopover={routingPopover} />
      ) : (
        <>
          <ReplyContent reply={reply} />
          {toolCallList}
          {review && <ReviewResult review={review} />}
        </>
      )}
      {reply.status === 'complete' && !isSupersededReply && !reply.text && reply.toolCalls.length === 0 && (
        <p className="text-faint">The model gave an empty answer.</p>
      )}
      {!isFinal && reply.error && (
        <p className="wrap-anywhere text-faint text-xs">This call failed, and the run went on: {reply.error}</p>
      )}
      {step.warnings
        .filter(({ text }) => text !== incompleteReason)
        .map(({ id, text }) => (
          <div key={id} role="note" className="pb-1">
            <Callout tone="warning">{text}</Callout>
          </div>
        ))}
      {incompleteReason && (
        <IncompleteTurnNotice messageId={reply.id} failed={reply.status === 'failed'}>
          {incompleteReason}
        </IncompleteTurnNotice>
      )}
      {isFinal && <ReplyFooter reply={reply} userMessage={userMessage} versionIds={versionIds} />}
    </article>
  )
}
