import type { ReactNode } from 'react'
import type { EndpointState, ServerSoftware } from '../../shared/endpoints/endpoint-state.ts'
import { callMain } from '../state/ipc.ts'
import { formatDuration, formatNumber, formatPercent } from '../ui/index.ts'
import { usePolling } from './use-polling.ts'

const METRICS_FLAGS: Partial<Record<ServerSoftware, string>> = { SGLang: '--enable-metrics', 'llama.cpp': '--metrics' }

export function EndpointMetrics({
  endpoint: { name, capabilities, software },
}: {
  endpoint: EndpointState
}): ReactNode {
  const [stats] = usePolling(['endpoints.getStats', name], () => callMain('endpoints.getStats', { name }))
  const load = stats?.load
  const formatOptional = (value: number | null | undefined, formatValue: (value: number) => string): string | null =>
    typeof value === 'number' ? formatValue(value) : null
  const formatTokenRate = (value: number): string => `${formatNumber(value)} tokens/s`
  const metrics = Object.entries({
    Latency: capabilities.usesManagedProcesses ? null : (formatOptional(stats?.latencyMs, formatDuration) ?? '…'),
    'First token': formatOptional(stats?.firstTokenMs, formatDuration),
    Speed: formatOptional(stats?.tokensPerSecond, formatTokenRate),
    Queue: load && `${load.running} running, ${load.waiting} waiting`,
    Cache: formatOptional(load?.cacheUse, formatPercent),
    'All users': formatOptional(stats?.throughput || null, formatTokenRate),
  }).filter(([, value]) => value)
  if (metrics.length === 0) return null
  const metricsFlag = stats && !load && software && METRICS_FLAGS[software]
  return (
    <div className="flex flex-wrap justify-between gap-x-5 px-4 py-2 text-faint text-xs">
      <dl className="flex flex-wrap gap-x-5 gap-y-1">
        {metrics.map(([term, value]) => (
          <div key={term} className="flex gap-1.5">
            <dt>{term}</dt>
            <dd className="text-soft tabular-nums">{value}</dd>
          </div>
        ))}
      </dl>
      {metricsFlag && <p>Start it with {metricsFlag} to see its queue.</p>}
    </div>
  )
}
