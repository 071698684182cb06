import { ArrowsToAxisDashedHorizontal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SummaryMessage } from '../../../shared/chat/conversation.ts'
import { Collapsible, formatCount, formatNumber } from '../../ui/index.ts'
import { Markdown } from '../markdown/Markdown.tsx'

export function CompactionSummary({ summary }: { summary: SummaryMessage }): ReactNode {
  const { replaced: replacedCount, tokensBefore, tokensAfter, text } = summary
  return (
    <div role="note" aria-label="Compaction" className="pt-4">
      <Collapsible
        summary={
          <>
            <ArrowsToAxisDashedHorizontal className="size-3" />
            Summarised {formatCount(replacedCount, 'earlier message')} to make room · about {formatNumber(tokensBefore)}{' '}
            → {formatNumber(tokensAfter)} tokens
          </>
        }
      >
        <p className="mb-1.5 text-faint text-xs">A model without room for those messages reads this in their place.</p>
        <Markdown text={text} streaming={false} />
      </Collapsible>
    </div>
  )
}
