import clsx from 'clsx'
import { Brain } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import { Collapsible } from '../../ui/index.ts'
import { Markdown } from '../markdown/Markdown.tsx'
import { ElapsedTime } from './StageIndicator.tsx'

export const ReplyContent = memo(function ReplyContent({ reply }: { reply: AssistantMessage }): ReactNode {
  const isStreaming = reply.status === 'streaming'
  const isReasoning = isStreaming && !reply.text
  return (
    <>
      {reply.reasoning && (
        <Collapsible
          summary={
            <span className={clsx('flex items-center gap-1.5', isReasoning && 'animate-pulse')}>
              <Brain className="size-3" />
              {isReasoning ? 'Thinking…' : 'Reasoning'}
              {isReasoning && <ElapsedTime startedAt={reply.createdAt} />}
            </span>
          }
        >
          <Markdown text={reply.reasoning} streaming={isReasoning} />
        </Collapsible>
      )}
      {reply.text && (
        <div data-testid="reply-text" className="text-base">
          <Markdown text={reply.text} streaming={isStreaming} />
        </div>
      )}
    </>
  )
})
