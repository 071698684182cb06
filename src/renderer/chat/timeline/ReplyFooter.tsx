import clsx from 'clsx'
import { RotateCw, ThumbsDown, ThumbsUp } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AssistantMessage, Feedback, UserMessage } from '../../../shared/chat/conversation.ts'
import { CopyButton, formatCount, formatDuration, formatNumber, IconButton } from '../../ui/index.ts'
import { rateReply, redoTurn } from '../message-actions.ts'
import { RoutingOverrideButtons } from '../routing/RoutingOverrideButtons.tsx'
import { RoutingPopover } from '../routing/RoutingPopover.tsx'
import { getTokensPerSecond } from '../routing/tokens-per-second.ts'
import { VersionSwitcher } from './VersionSwitcher.tsx'

interface ReplyFooterProps {
  reply: AssistantMessage
  userMessage: UserMessage | undefined
  versionIds: string[] | undefined
}

export const ReplyFooter = memo(function ReplyFooter({ reply, userMessage, versionIds }: ReplyFooterProps): ReactNode {
  const isStreaming = reply.status === 'streaming'
  return (
    <footer className="-mx-2 flex @max-2xl/chat:flex-wrap items-start gap-x-1">
      <div className="@max-2xl/chat:contents flex min-w-0 flex-wrap">
        <RoutingPopover reply={reply} choice={userMessage?.choice ?? null} />
        {!isStreaming && <ReplyMetricsLine reply={reply} />}
      </div>
      <div className={clsx('ml-auto flex shrink-0 items-center gap-px pr-1', isStreaming && 'invisible')}>
        {userMessage && versionIds && <VersionSwitcher versionIds={versionIds} currentId={userMessage.id} />}
        {reply.text && <CopyButton text={reply.text} label="Copy reply" />}
        {(reply.served || reply.text) && (
          <>
            <FeedbackButton reply={reply} feedback="up" />
            <FeedbackButton reply={reply} feedback="down" />
          </>
        )}
        <IconButton size="sm" icon={RotateCw} label="Regenerate" onClick={() => redoTurn(reply.id)} />
        <RoutingOverrideButtons reply={reply} compact />
      </div>
    </footer>
  )
})

function ReplyMetricsLine({ reply }: { reply: AssistantMessage }): ReactNode {
  const { usage, firstTokenMs } = reply
  if (firstTokenMs === null) return null
  const tokensPerSecond = getTokensPerSecond(reply)
  const metrics = [
    usage && formatCount(usage.completionTokens, 'token'),
    tokensPerSecond && `${formatNumber(tokensPerSecond)}/s`,
    `first token ${formatDuration(firstTokenMs)}`,
  ]
  return (
    <p data-testid="reply-metrics" className="select-none truncate px-2 text-faint text-xs leading-6">
      {metrics.filter(Boolean).join(' · ')}
    </p>
  )
}

function FeedbackButton({ reply, feedback }: { reply: AssistantMessage; feedback: Feedback }): ReactNode {
  const isSelected = reply.feedback === feedback
  return (
    <IconButton
      size="sm"
      icon={feedback === 'up' ? ThumbsUp : ThumbsDown}
      label={feedback === 'up' ? 'Good reply' : 'Bad reply'}
      aria-pressed={isSelected}
      onClick={() => rateReply(reply.id, isSelected ? null : feedback)}
    />
  )
}
