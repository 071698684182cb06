import clsx from 'clsx'
import type { ReactNode } from 'react'
import type { AnalyticsSummary, Fact } from '../../shared/labels/analytics.ts'
import { formatCount } from '../ui/index.ts'
import { Metric, PANEL_CLASS } from './AnalyticsPanel.tsx'
import type { DrillDownHandler } from './drill-down.ts'
import { formatCompactNumber, formatRate } from './format.ts'

export function RateMetrics({
  summary: { facts, decisions, cache },
  onDrillDown,
}: {
  summary: AnalyticsSummary
  onDrillDown: DrillDownHandler
}): ReactNode {
  const rates: [name: string, fact: Fact, total: number, note: string][] = [
    ['Tests passed', 'passed', facts.tested, `of ${formatCount(facts.tested, 'test run')}`],
    ['Escalated', 'escalated', decisions, `${formatCount(facts.escalated, 'call')} moved up`],
    ['Sent back to redo', 'redo', facts.reviewed, `of ${formatCount(facts.reviewed, 'review')}`],
    ['Corrected by you', 'corrected', decisions, 'Re-routed or retried'],
    ['Fell back', 'fallback', decisions, formatCount(facts.fallback, 'call')],
    [
      'Cache hits',
      'cacheHit',
      facts.cacheKnown,
      cache.input > 0
        ? `${formatCompactNumber(cache.cached)} of ${formatCompactNumber(cache.input)} tokens`
        : 'Not reported',
    ],
  ]
  return (
    <section aria-label="Rates" className="grid @4xl:grid-cols-6 grid-cols-3 gap-3">
      {rates.map(([name, fact, total, note]) => (
        <button
          key={fact}
          type="button"
          className={clsx(PANEL_CLASS, 'flex px-4 py-3 transition-colors hover:border-edge hover:bg-wash')}
          onClick={() => onDrillDown({ title: name, slice: { fact } })}
        >
          <Metric name={name} value={formatRate(facts[fact], total)} note={note} />
        </button>
      ))}
    </section>
  )
}
