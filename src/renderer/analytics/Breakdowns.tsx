import type { ReactNode } from 'react'
import type { AnalyticsSummary, Fact } from '../../shared/labels/analytics.ts'
import { formatCode, formatNumber } from '../ui/index.ts'
import { AnalyticsPanel } from './AnalyticsPanel.tsx'
import type { DrillDownHandler } from './drill-down.ts'
import { formatRate } from './format.ts'

interface BarRow {
  name: string
  /** Maps each segment's CSS color class to its value. */
  segments: Record<string, number>
  valueText: string
  onClick: () => void
}

/** Renders one bar per row; segment widths are proportional to `total`. */
function BarList({ rows, total }: { rows: BarRow[]; total: number }): ReactNode {
  if (rows.length === 0) return <p className="m-auto text-faint text-xs">None in these decisions</p>
  return (
    <div className="-mx-2 -mb-1 max-h-60 overflow-y-auto">
      {rows.map(({ name, segments, valueText, onClick }) => (
        <button
          key={name}
          type="button"
          onClick={onClick}
          className="block w-full rounded-md px-2 py-1.5 text-xs -outline-offset-2 hover:bg-wash"
        >
          <span className="flex justify-between gap-2">
            <span className="truncate">{name}</span>
            <span className="shrink-0 text-faint tabular-nums">{valueText}</span>
          </span>
          <span className="mt-1 flex h-1.5 overflow-hidden rounded-full bg-wash">
            {Object.entries(segments).map(([colorClass, size]) => (
              <span key={colorClass} className={colorClass} style={{ width: `${(100 * size) / (total || 1)}%` }} />
            ))}
          </span>
        </button>
      ))}
    </div>
  )
}

export function Breakdowns({
  summary: { shares, facts, decisions },
  onDrillDown,
}: {
  summary: AnalyticsSummary
  onDrillDown: DrillDownHandler
}): ReactNode {
  const renderFactBars = (
    total: number,
    rows: [name: string, fact: Fact, colorClass: string][],
    prefix = '',
  ): ReactNode => (
    <BarList
      total={total}
      rows={rows.map(([name, fact, colorClass]) => ({
        name,
        segments: { [colorClass]: facts[fact] },
        valueText: facts[fact] === 0 ? '0' : `${formatNumber(facts[fact])} · ${formatRate(facts[fact], total)}`,
        onClick: () => onDrillDown({ title: prefix + name, slice: { fact } }),
      }))}
    />
  )
  const flaggedCount = facts.privateDevice + facts.privateCampus + facts.privateCloud
  return (
    <div className="grid @2xl:grid-cols-3 gap-3">
      {(['role', 'route', 'model'] as const).map((dimension) => (
        <AnalyticsPanel key={dimension} title={`By ${dimension}`}>
          <BarList
            total={shares[dimension][0]?.decisions ?? 0}
            rows={shares[dimension].map(({ name, efficient, capable, decisions: count }) => ({
              name,
              segments: { 'bg-efficient': efficient, 'bg-capable': capable },
              valueText:
                dimension === 'model'
                  ? formatNumber(count)
                  : `${formatNumber(count)} · ${formatRate(efficient, efficient + capable)} efficient`,
              onClick: () => onDrillDown({ title: `${formatCode(dimension)} ${name}`, filter: { [dimension]: name } }),
            }))}
          />
        </AnalyticsPanel>
      ))}
      <AnalyticsPanel title="Outcomes" note="How each decision’s turn ended">
        {renderFactBars(decisions, [
          ['Completed', 'completed', 'bg-success'],
          ['Stopped', 'stopped', 'bg-faint'],
          ['Failed', 'failed', 'bg-danger'],
          ['Interrupted', 'interrupted', 'bg-warning'],
        ])}
      </AnalyticsPanel>
      <AnalyticsPanel title="Your ratings" note="Decisions in turns that you rated">
        {renderFactBars(facts.liked + facts.disliked, [
          ['Good reply', 'liked', 'bg-success'],
          ['Bad reply', 'disliked', 'bg-danger'],
        ])}
      </AnalyticsPanel>
      <AnalyticsPanel title="What stayed private" note="Where calls with flagged text were served">
        {renderFactBars(
          flaggedCount,
          [
            ['On this device', 'privateDevice', 'bg-success'],
            ['On campus', 'privateCampus', 'bg-accent'],
            ['In the cloud', 'privateCloud', 'bg-danger'],
          ],
          'Flagged text · ',
        )}
      </AnalyticsPanel>
    </div>
  )
}
