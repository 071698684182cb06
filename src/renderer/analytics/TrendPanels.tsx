import { type ReactNode, useMemo } from 'react'
import { TIERS } from '../../shared/endpoints/models.ts'
import type { AnalyticsSummary } from '../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'
import { formatDuration, formatNumber, TierLabel } from '../ui/index.ts'
import { AnalyticsPanel } from './AnalyticsPanel.tsx'
import { buildLatencyColumns, buildTimeColumns, formatLatencyPercentile } from './chart-columns.ts'
import type { DrillDownHandler } from './drill-down.ts'
import { LazyTierChart } from './LazyTierChart.tsx'

export function TrendPanels({
  summary,
  filter,
  onDrillDown,
}: {
  summary: AnalyticsSummary
  filter: LabelFilter
  onDrillDown: DrillDownHandler
}): ReactNode {
  const { facts, latency, unit, meanRoutingMs } = summary
  const timeChartColumns = useMemo(() => buildTimeColumns(summary, filter), [summary, filter])
  const latencyChartColumns = useMemo(() => buildLatencyColumns(summary), [summary])
  return (
    <div className="grid @2xl:grid-cols-2 gap-3">
      <AnalyticsPanel
        title="Tier share"
        note={`Calls served each ${unit}`}
        aside={
          <div className="-m-1 flex flex-col text-xs">
            {TIERS.map((tier) => (
              <button
                key={tier}
                type="button"
                className="flex justify-between gap-3 rounded px-1 py-0.5 tabular-nums hover:bg-wash"
                onClick={() => onDrillDown({ title: `Served by ${tier}`, slice: { fact: tier } })}
              >
                <TierLabel tier={tier} /> {formatNumber(facts[tier])}
              </button>
            ))}
          </div>
        }
      >
        <LazyTierChart
          name="Calls over time"
          columns={timeChartColumns}
          emptyText="No call was served"
          onDrillDown={onDrillDown}
        />
      </AnalyticsPanel>
      <AnalyticsPanel
        title="First token"
        note={`Mean routing: ${formatDuration(meanRoutingMs ?? 0)}`}
        aside={
          <div className="-my-0.5 grid grid-cols-[auto_auto_auto] gap-x-3 gap-y-1 text-xs tabular-nums">
            {TIERS.map((tier) => (
              <p key={tier} className="contents">
                <TierLabel tier={tier} />
                {[50, 95].map((percent) => (
                  <span key={percent}>
                    <span className="text-faint">p{percent}</span>{' '}
                    {formatLatencyPercentile(latency[tier], percent / 100)}
                  </span>
                ))}
              </p>
            ))}
          </div>
        }
      >
        <LazyTierChart
          name="Calls by time to the first token"
          columns={latencyChartColumns}
          emptyText="No call was timed"
          onDrillDown={onDrillDown}
        />
      </AnalyticsPanel>
    </div>
  )
}
