import clsx from 'clsx'
import { ChevronsDown, ChevronsUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import type { Tier } from '../../../shared/endpoints/models.ts'
import { explainServedTier } from '../../../shared/routing/explain-step.ts'
import { TONE_CLASSES } from '../../ui/index.ts'

/** Rendered above a step whose serving tier differs from that of the previous step. */
export function TierChangeNotice({ tier, reply }: { tier: Tier; reply: AssistantMessage }): ReactNode {
  const Icon = tier === 'capable' ? ChevronsUp : ChevronsDown
  return (
    <p
      role="note"
      aria-label="Change of tier"
      className={clsx('-mx-2 mt-1.5 flex gap-2 rounded-md bg-current/8 px-2 py-1 text-xs', TONE_CLASSES[tier])}
    >
      <Icon className="mt-px" />
      <span className="shrink-0 font-medium">Moved to {tier}</span>{' '}
      <span className="text-soft">{explainServedTier(reply)}</span>
    </p>
  )
}
