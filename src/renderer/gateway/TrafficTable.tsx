import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { GatewayCall } from '../../shared/gateway/gateway-call.ts'
import { TIER_REASONS } from '../../shared/routing/routing.ts'
import { callMain } from '../state/ipc.ts'
import { openPage } from '../state/navigation.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { Button, Card, formatCode, formatDuration, formatNumber, Section, StatusDot, TierLabel } from '../ui/index.ts'

const useTraffic = createSyncedStore('traffic', callMain('gateway.listCalls'))

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })

export function TrafficTable(): ReactNode {
  const calls = useTraffic() ?? []
  return (
    <Section
      title="Live traffic"
      actions={
        <Button size="sm" onClick={() => openPage('analytics')}>
          Open Analytics
        </Button>
      }
    >
      {calls.length === 0 ? (
        <Card className="px-4 py-6 text-center text-faint">No calls yet. Connect a client, and they appear here.</Card>
      ) : (
        <Card tabIndex={0} className="relative max-h-68 overflow-auto">
          <table className="w-full whitespace-nowrap text-xs [&_:is(td,th)]:px-2 [&_:is(td,th):first-child]:pl-4 [&_:is(td,th):last-child]:pr-4">
            <thead className="sticky top-0 z-1 bg-raised">
              <tr className="h-8 text-left text-faint *:font-medium">
                <th>Time</th>
                <th>Client</th>
                <th>Served by</th>
                <th className="max-lg:hidden">Reason</th>
                <th className="text-right max-lg:hidden">Tokens in, out</th>
                <th className="text-right">Outcome</th>
              </tr>
            </thead>
            <tbody>
              {calls.map((row) => (
                <CallRow key={row.id} {...row} />
              ))}
            </tbody>
          </table>
        </Card>
      )}
    </Section>
  )
}

function CallRow(row: GatewayCall): ReactNode {
  return (
    <tr className="h-8 border-t text-soft">
      <td className="text-faint tabular-nums">{timeFormat.format(row.startedAt)}</td>
      <td className="max-w-28 truncate font-medium text-ink" title={`${row.client}, asking for ${row.route}`}>
        {row.client}
      </td>
      <td>
        <div className="flex items-center gap-2">
          {row.tier && <TierLabel tier={row.tier} />}
          <span className="max-w-32 truncate" title={row.model ?? undefined}>
            {row.model ?? <span className="text-faint">asked for {row.route || 'no model'}</span>}
          </span>
          {row.pii && <Lock role="img" aria-label="Private" className="size-3" />}
        </div>
      </td>
      <td className="max-lg:hidden" title={row.reason ? TIER_REASONS[row.reason] : undefined}>
        {row.reason ? formatCode(row.reason) : '–'}
      </td>
      <td className="text-right tabular-nums max-lg:hidden">
        {row.promptTokens === null
          ? '–'
          : `${formatNumber(row.promptTokens)} → ${formatNumber(row.completionTokens ?? 0)}`}
      </td>
      <td className="text-right tabular-nums">
        <CallStatus {...row} />
      </td>
    </tr>
  )
}

function CallStatus({ status, error, durationMs }: GatewayCall): ReactNode {
  if (status === 'failed') return <span className="text-danger">{formatCode(error ?? status)}</span>
  if (status === 'completed' && durationMs !== null) return `Done in ${formatDuration(durationMs)}`
  return (
    <span className="inline-flex items-center gap-1.5">
      {status === 'running' && <StatusDot tone="accent" pulse />}
      {formatCode(status)}
    </span>
  )
}
