import { Ban, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantMessage, ReplyReview } from '../../../shared/chat/conversation.ts'
import { describeReview } from '../../../shared/routing/explain-step.ts'
import { Badge, Collapsible, formatCount } from '../../ui/index.ts'
import { ReplyContent } from './ReplyContent.tsx'

interface SupersededReplyProps {
  reply: AssistantMessage
  review: ReplyReview
  /** The `RoutingPopover` element for `reply`. */
  routingPopover: ReactNode
}

/** A reply that a judge rejected. Shows the review text and collapses the reply. */
export function SupersededReply({ reply, review, routingPopover }: SupersededReplyProps): ReactNode {
  const toolCalls = reply.toolCalls
  return (
    <div className="-mx-2 flex flex-col gap-1 rounded-lg border border-edge border-dashed pt-0.5 pb-2 pl-2">
      <div className="flex h-7 items-center gap-2 text-soft">
        <Undo2 className="text-faint" />
        <span className="truncate font-medium">{describeReview(review)}</span>
        <div className="ml-auto flex min-w-0">{routingPopover}</div>
      </div>
      <div className="flex flex-col gap-1.5 pr-2 pl-5.5">
        <p className="wrap-anywhere max-h-40 overflow-y-auto whitespace-pre-wrap text-soft empty:hidden">
          {review.text}
        </p>
        <Collapsible
          summary={`Superseded reply${toolCalls.length > 0 ? ` · ${formatCount(toolCalls.length, 'tool call')} not run` : ''}`}
        >
          <div className="flex flex-col gap-1.5">
            <ReplyContent reply={reply} />
            {toolCalls.map((call, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the list is immutable, and call ids can repeat
              <div key={index} className="flex items-start gap-2">
                <Ban className="mt-0.75 text-faint" />
                <span className="shrink-0 font-medium">{call.name}</span>{' '}
                <code className="wrap-anywhere mt-0.5 max-h-32 min-w-0 overflow-y-auto font-mono text-faint text-xs">
                  {call.arguments}
                </code>{' '}
                <Badge>Not run</Badge>
              </div>
            ))}
          </div>
        </Collapsible>
      </div>
    </div>
  )
}
