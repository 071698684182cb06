import clsx from 'clsx'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { Message } from '../../../shared/chat/conversation.ts'
import { useConversationView } from '../../state/conversation-view.ts'
import { Button, formatNumber, formatPercent, Popover, Progress } from '../../ui/index.ts'

const WARNING_USAGE_RATIO = 0.7

interface ContextUsage {
  tokenCount: number
  contextWindow: number | null
  model: string
}

/** Uses the token usage reported for the latest reply, or `tokensAfter` of a later summary if there is one. */
function getContextUsage(messages: readonly Message[]): ContextUsage | null {
  const index = messages.findLastIndex((message) => message.kind === 'assistant' && message.usage)
  const reply = messages[index]
  if (reply?.kind !== 'assistant' || !reply.usage || !reply.served) return null
  const summary = messages.slice(index).findLast((message) => message.kind === 'summary')
  const tokenCount = summary?.tokensAfter ?? reply.usage.promptTokens + reply.usage.completionTokens
  return { tokenCount, contextWindow: reply.served.window, model: reply.served.model }
}

export function ContextMeter(): ReactNode {
  const contextUsage = useConversationView(useShallow((view) => view && getContextUsage(view.messages)))
  if (!contextUsage) return null
  const { tokenCount, contextWindow, model } = contextUsage
  const usageRatio = contextWindow ? Math.min(1, tokenCount / contextWindow) : null
  const isNearLimit = usageRatio !== null && usageRatio >= WARNING_USAGE_RATIO
  const usageLabel = usageRatio === null ? `${formatNumber(tokenCount)} tokens` : formatPercent(usageRatio)
  return (
    <Popover
      label="Context"
      side="top"
      align="end"
      className="flex w-72 flex-col gap-2 p-3"
      trigger={
        <Button size="sm" variant="ghost" aria-label={`Context used: ${usageLabel}`}>
          {usageRatio !== null && (
            <svg aria-hidden viewBox="0 0 16 16" fill="none" className="size-3.5 -rotate-90">
              <circle cx={8} cy={8} r={7} strokeWidth={1.25} className="stroke-faint" />
              <circle
                cx={8}
                cy={8}
                r={2.5}
                strokeWidth={5}
                pathLength={1}
                strokeDasharray={`${usageRatio} 1`}
                className={isNearLimit ? 'stroke-warning' : 'stroke-accent'}
              />
            </svg>
          )}
          <span
            className={clsx('font-normal tabular-nums @max-lg:hidden', isNearLimit ? 'text-warning' : 'text-faint')}
          >
            {usageLabel}
          </span>
        </Button>
      }
    >
      <p className="font-medium tabular-nums">
        {formatNumber(tokenCount)} {contextWindow !== null && `of ${formatNumber(contextWindow)} `}tokens
      </p>
      {usageRatio !== null && (
        <Progress label="Context used" value={usageRatio} tone={isNearLimit ? 'warning' : 'accent'} />
      )}
      <p className="wrap-anywhere text-faint text-xs">
        What {model} held after its latest reply.{' '}
        {contextWindow === null
          ? 'Its server doesn’t say how much fits.'
          : 'A longer conversation moves to a model with more room. When none has room, older messages are summarised, keeping your instructions and file names.'}
      </p>
    </Popover>
  )
}
