import type { ReactNode } from 'react'
import { FINDING_NAMES, type MessageFinding } from '../../shared/privacy/findings.ts'
import { useConversationView } from '../state/conversation-view.ts'
import { Button } from '../ui/index.ts'
import { setFindingsReleased } from './privacy-state.ts'

const MAX_VISIBLE_FINDINGS = 50

function FindingSourceLabel({ finding }: { finding: MessageFinding }): ReactNode {
  const message = useConversationView((view) => view?.messages.find(({ id }) => id === finding.message))
  if (finding.source === 'request') return 'In a system prompt, hook or tool description'
  if (message?.kind === 'tool') return `In a call to ${message.call.name}`
  return message?.kind === 'user' ? 'In your message' : 'In a model’s text'
}

/** Lists `findings`, deduplicated by id to the first occurrence. */
export function FindingList({
  conversationId,
  findings,
}: {
  conversationId: string
  findings: MessageFinding[]
}): ReactNode {
  const uniqueFindings = [...Map.groupBy(findings, ({ id }) => id).values()].flatMap((occurrences) =>
    occurrences.slice(0, 1),
  )
  const hasUnreleased = uniqueFindings.some(({ released }) => !released)
  return (
    <div>
      <ul aria-label="Found" className="max-h-64 overflow-y-auto px-4 py-1.5">
        {uniqueFindings.slice(-MAX_VISIBLE_FINDINGS).map((finding) => (
          <li key={finding.id} className="flex items-center gap-3 py-1.5">
            <div className="min-w-0 flex-1">
              <p className="truncate">
                {FINDING_NAMES[finding.kind]} <span className="font-mono text-soft text-xs">{finding.preview}</span>
              </p>
              <p className="truncate text-faint text-xs">
                <FindingSourceLabel finding={finding} />
                {finding.released && ' · released'}
              </p>
            </div>
            <Button
              size="sm"
              aria-label={`${finding.released ? 'Hold back' : 'Release'} ${FINDING_NAMES[finding.kind]} ${finding.preview}`}
              onClick={() => setFindingsReleased(conversationId, [finding], !finding.released)}
            >
              {finding.released ? 'Hold back' : 'Release'}
            </Button>
          </li>
        ))}
      </ul>
      {uniqueFindings.length > 1 && (
        <div className="flex items-center gap-3 px-4 pb-3">
          <p className="flex-1 text-faint text-xs">
            {uniqueFindings.length > MAX_VISIBLE_FINDINGS &&
              `And ${uniqueFindings.length - MAX_VISIBLE_FINDINGS} earlier.`}
          </p>
          <Button size="sm" onClick={() => setFindingsReleased(conversationId, uniqueFindings, hasUnreleased)}>
            {hasUnreleased ? 'Release all' : 'Hold all back'}
          </Button>
        </div>
      )}
    </div>
  )
}
