import { ChartNoAxesGantt, ThumbsDown, ThumbsUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Label } from '../../shared/labels/labels.ts'
import { TIER_REASONS } from '../../shared/routing/routing.ts'
import { Badge, formatCode, formatDuration, formatTime, IconButton, TierLabel } from '../ui/index.ts'
import { OpenMessageButton } from './OpenMessageButton.tsx'

type OpenTimelineHandler = (label: Label) => void

/** Sticky, so that the action buttons remain visible when the table scrolls horizontally. */
const ACTIONS_COLUMN_CLASS = 'sticky right-0 w-0 bg-raised'

export function DecisionTable({
  labels,
  onOpenTimeline,
}: {
  labels: Label[]
  onOpenTimeline: OpenTimelineHandler
}): ReactNode {
  return (
    <div className="relative overflow-x-auto rounded-lg border bg-raised shadow-card">
      <table className="w-full whitespace-nowrap text-xs [&_:is(td,th)]:px-2 [&_:is(td,th):first-child]:pl-4">
        <thead>
          <tr className="h-8 text-left text-faint *:font-medium">
            <th>Time</th>
            <th>Role</th>
            <th>Served by</th>
            <th>Reason</th>
            <th className="@max-3xl:hidden text-right">Difficulty</th>
            <th className="@max-3xl:hidden text-right">Routing</th>
            <th>Outcome</th>
            <th className={ACTIONS_COLUMN_CLASS}>
              <span className="sr-only">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {labels.map((label) => (
            <DecisionRow key={label.decision} label={label} onOpenTimeline={onOpenTimeline} />
          ))}
        </tbody>
      </table>
    </div>
  )
}

function DecisionRow({ label, onOpenTimeline }: { label: Label; onOpenTimeline: OpenTimelineHandler }): ReactNode {
  return (
    <tr className="h-8 border-t text-soft">
      <td className="text-faint tabular-nums">{formatTime(label.at)}</td>
      <td className="max-w-36 truncate font-medium text-ink">
        {label.role ?? <span className="font-normal text-faint">{label.origin}</span>}
      </td>
      <td>
        <div className="flex items-center gap-2">
          {label.served_tier && <TierLabel tier={label.served_tier} />}
          <span className="max-w-44 truncate">{label.model ? `${label.endpoint}/${label.model}` : '–'}</span>
          {label.model && Boolean(label.fallbacks) && <Badge tone="warning">fallback</Badge>}
        </div>
      </td>
      <td title={TIER_REASONS[label.reason]}>{formatCode(label.reason)}</td>
      <td className="@max-3xl:hidden text-right tabular-nums">{label.difficulty?.toFixed(2) ?? '–'}</td>
      <td className="@max-3xl:hidden text-right tabular-nums">{formatDuration(label.ms + (label.role_ms ?? 0))}</td>
      <td>
        <div className="flex items-center gap-1.5">
          <span className={label.outcome === 'failed' ? 'text-danger' : undefined}>
            {formatCode([label.outcome ?? 'running', label.error].filter(Boolean).join(': '))}
          </span>
          {label.feedback === 'up' && <ThumbsUp role="img" aria-label="Good reply" className="size-3" />}
          {label.feedback === 'down' && <ThumbsDown role="img" aria-label="Bad reply" className="size-3" />}
          {label.feedback === 'rejected' && <Badge tone="warning">rejected</Badge>}
          {label.rerouted_to && <Badge tone="accent">to {label.rerouted_to}</Badge>}
          {label.retried_on && <Badge tone={label.retried_on}>retried on {label.retried_on}</Badge>}
        </div>
      </td>
      <td className={ACTIONS_COLUMN_CLASS}>
        <div className="flex">
          <IconButton size="sm" icon={ChartNoAxesGantt} label="Turn timeline" onClick={() => onOpenTimeline(label)} />
          <OpenMessageButton label={label} />
        </div>
      </td>
    </tr>
  )
}
