import { CircleCheck, CircleQuestionMark } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ReplyReview } from '../../../shared/chat/conversation.ts'
import { describeReview } from '../../../shared/routing/explain-step.ts'
import { Collapsible } from '../../ui/index.ts'

/** Shows a review that did not supersede its reply. */
export function ReviewResult({ review }: { review: ReplyReview }): ReactNode {
  const summary = (
    <>
      {review.verdict === 'approve' ? (
        <CircleCheck className="size-3 text-success" />
      ) : (
        <CircleQuestionMark className="size-3" />
      )}
      {describeReview(review)}
    </>
  )
  if (!review.text) return <p className="flex items-center gap-1.5 text-faint text-xs">{summary}</p>
  return (
    <Collapsible summary={summary}>
      <p className="wrap-anywhere whitespace-pre-wrap">{review.text}</p>
    </Collapsible>
  )
}
