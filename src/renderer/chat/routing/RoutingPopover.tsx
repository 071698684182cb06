import clsx from 'clsx'
import { ChevronDown } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import type { ServingModel } from '../../../shared/endpoints/models.ts'
import type { RoleChoice } from '../../../shared/routing/routing.ts'
import { Badge, formatTime, Popover, StatusDot, TierLabel } from '../../ui/index.ts'
import { describeMissingModel, RoutingDetails } from './RoutingDetails.tsx'
import { RoutingOverrideButtons } from './RoutingOverrideButtons.tsx'

interface RoutingPopoverProps {
  reply: AssistantMessage
  choice: RoleChoice | null
  /** Shows only the tier and the model. Used for the steps of an agent run. */
  compact?: boolean
}

function getFallbackLabel(attempts: AssistantMessage['attempts']): string {
  return attempts.every(({ code }) => code === 'zone') ? 'kept private' : 'fallback'
}

/** Strips Ollama's default `:latest` tag. `RoutingDetails` shows the full name. */
function formatModelName({ model }: ServingModel): string {
  return model.replace(/:latest$/, '')
}

/**
 * Shows the model that served `reply`, which differs from the routed model after a fallback. Clicking opens
 * `RoutingDetails`.
 */
export const RoutingPopover = memo(function RoutingPopover({ reply, choice, compact }: RoutingPopoverProps): ReactNode {
  return (
    <Popover
      label={`Why this ${compact ? 'step' : 'reply'} went here`}
      side="top"
      align={compact ? 'end' : 'start'}
      className="w-96"
      trigger={
        <button
          type="button"
          data-testid={compact ? 'step-served-by' : 'served-by'}
          className="flex h-6 min-w-0 max-w-full items-center gap-2 whitespace-nowrap rounded-md px-2 text-faint text-xs transition-colors hover:bg-press aria-expanded:bg-press"
        >
          {compact ? <CompactRoutingLabel reply={reply} /> : <FullRoutingLabel reply={reply} />}
        </button>
      }
    >
      <RoutingDetails reply={reply} choice={choice} isStep={Boolean(compact)} />
      <div className="flex items-center gap-2 border-t bg-wash px-3.5 py-2.5">
        <RoutingOverrideButtons reply={reply} />
        <Timestamp time={reply.createdAt} />
      </div>
    </Popover>
  )
})

/** A separate component, so that the date is formatted only while the popover is open. */
function Timestamp({ time }: { time: number }): ReactNode {
  return <time className="ml-auto whitespace-nowrap text-faint text-xs">{formatTime(time)}</time>
}

function FullRoutingLabel({ reply }: { reply: AssistantMessage }): ReactNode {
  const { served, role, attempts } = reply
  return (
    <>
      <span className="font-medium text-soft">{role}</span> {served?.tier && <TierLabel tier={served.tier} />}{' '}
      <span className="truncate">
        {served ? `${formatModelName(served)} on ${served.endpoint}` : describeMissingModel(reply)}
      </span>{' '}
      {served && attempts.length > 0 && <Badge tone="warning">{getFallbackLabel(attempts)}</Badge>}
      <ChevronDown className="-ml-1 size-3" />
    </>
  )
}

function CompactRoutingLabel({ reply }: { reply: AssistantMessage }): ReactNode {
  const { served, attempts } = reply
  return (
    <>
      {served?.tier && (
        <span className="flex shrink-0 items-center gap-1.5">
          <StatusDot tone={served.tier} />
          {served.tier}
        </span>
      )}{' '}
      <span className={clsx('truncate', attempts.length > 0 ? 'text-warning' : served?.tier && '@max-md:sr-only')}>
        {served ? formatModelName(served) : describeMissingModel(reply)}
      </span>
      {served && attempts.length > 0 && <span className="sr-only"> {getFallbackLabel(attempts)}</span>}
    </>
  )
}
