import { Shield, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatFindingKinds } from '../../shared/privacy/findings.ts'
import { useSettings } from '../state/settings.ts'
import { Badge } from '../ui/index.ts'
import { usePrivacyState, ZONE_LIMIT_LABELS } from './privacy-state.ts'

/** Shows the privacy findings of `messageId`. Renders nothing if it has none. */
export function FindingBadge({ messageId, compact }: { messageId: string; compact?: boolean }): ReactNode {
  const { findings, deviceOnly } = usePrivacyState()
  const { max_zone: maxZone } = useSettings().privacy
  const messageFindings = findings.filter((finding) => finding.message === messageId)
  if (messageFindings.length === 0) return null
  const unreleasedFindings = messageFindings.filter(({ released }) => !released)
  const isRestricted = unreleasedFindings.length > 0
  const Icon = isRestricted ? Shield : ShieldOff
  const text = isRestricted
    ? `${formatFindingKinds(unreleasedFindings)} · ${ZONE_LIMIT_LABELS[deviceOnly ? 'device' : maxZone]}`
    : `${formatFindingKinds(messageFindings)} · released`
  return (
    <span data-testid="finding-badge" title={text} className="flex max-w-full shrink-0 overflow-hidden rounded">
      <Badge tone={isRestricted ? 'warning' : 'neutral'}>
        <Icon className="size-3" />
        {compact ? (isRestricted ? 'Private' : 'Released') : text}
      </Badge>
    </span>
  )
}
