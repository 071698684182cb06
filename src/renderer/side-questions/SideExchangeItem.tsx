import type { ReactNode } from 'react'
import { isExchangePending, type SideExchange } from '../../shared/chat/side-questions.ts'
import { formatModelId } from '../../shared/endpoints/models.ts'
import { Markdown } from '../chat/markdown/Markdown.tsx'
import { Callout, CopyButton, formatCount, formatDuration, formatNumber, Spinner } from '../ui/index.ts'

const INCOMPLETE_STATUS_MESSAGES: Partial<Record<SideExchange['status'], string>> = {
  stopped: 'You stopped this answer.',
  length: 'The model reached its length limit, so the answer is cut off.',
}

function getPendingLabel({ status, isQueuedBehindReply }: SideExchange): string | null {
  if (status === 'thinking') return 'Thinking…'
  if (status !== 'waiting') return null
  return isQueuedBehindReply
    ? 'Waiting. A server with one slot finishes the main reply first.'
    : 'Waiting for the model'
}

function formatCacheUsage({ usage, digest }: SideExchange): string | null {
  if (digest) return 'Answered from a digest of the latest messages'
  if (!usage) return null
  const promptTokenLabel = formatCount(usage.promptTokens, 'token')
  if (usage.cachedTokens === null) return `${promptTokenLabel} sent; cache reads not reported`
  return `${formatNumber(usage.cachedTokens)} of ${promptTokenLabel} read from cache`
}

export function SideExchangeItem({ exchange }: { exchange: SideExchange }): ReactNode {
  const { question, text, status, error, served, firstTokenMs } = exchange
  const isAnswerPending = isExchangePending(exchange)
  const pendingLabel = getPendingLabel(exchange)
  return (
    <article aria-label="Side answer" aria-busy={isAnswerPending} className="flex flex-col gap-2.5">
      <p
        dir="auto"
        className="wrap-anywhere max-h-48 max-w-[90%] self-end overflow-y-auto whitespace-pre-wrap rounded-xl bg-press px-3 py-1.5"
      >
        {question}
      </p>
      {pendingLabel && (
        <p role="status" className="flex items-center gap-2 text-faint">
          <Spinner />
          {pendingLabel}
        </p>
      )}
      {text && <Markdown text={text} streaming={isAnswerPending} />}
      {INCOMPLETE_STATUS_MESSAGES[status] && <p className="text-faint">{INCOMPLETE_STATUS_MESSAGES[status]}</p>}
      {error && <Callout tone="danger">{error}</Callout>}
      {served && (
        <footer className="flex items-start gap-2 text-faint text-xs">
          <div className="wrap-anywhere min-w-0 flex-1">
            <p>
              {formatModelId(served)}
              {firstTokenMs !== null && ` · first token in ${formatDuration(firstTokenMs)}`}
            </p>
            <p>{formatCacheUsage(exchange)}</p>
          </div>
          {text && !isAnswerPending && <CopyButton text={text} label="Copy answer" />}
        </footer>
      )}
    </article>
  )
}
