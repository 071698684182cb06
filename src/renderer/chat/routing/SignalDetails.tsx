import type { ReactNode } from 'react'
import type { Decision, Severity } from '../../../shared/routing/routing.ts'
import { formatPercent } from '../../ui/index.ts'
import { METER_GRID_CLASSES, MetricGrid } from './MetricGrid.tsx'

const SEVERITY_LABELS: Record<Severity, string> = { 0: 'None', 0.3: 'Mild', 0.7: 'Serious', 1: 'Critical' }

/** Shows the signal dimensions of the run's latest tool steps and the resulting score. */
export function SignalDetails({ decision: { score, dimensions } }: { decision: Decision }): ReactNode {
  const { severity, spinning, exploring, production } = dimensions
  const barWidth = `${Math.abs(score) * 50}%`
  return (
    <>
      <div className={METER_GRID_CLASSES}>
        <span>Score of the run</span>
        <div className="relative h-1 rounded-full bg-press">
          {score > 0 ? (
            <span className="absolute left-1/2 h-full rounded-r-full bg-capable" style={{ width: barWidth }} />
          ) : (
            <span className="absolute right-1/2 h-full rounded-l-full bg-efficient" style={{ width: barWidth }} />
          )}
          <span className="absolute -top-1 left-1/2 h-3 w-px bg-edge" />
        </div>
        <span className="w-8 text-right tabular-nums">{score.toFixed(2)}</span>
        <span className="col-start-2 flex justify-between">
          <span>Going well</span>
          <span>In trouble</span>
        </span>
      </div>
      <MetricGrid
        metrics={{
          Errors: SEVERITY_LABELS[severity],
          Spinning: spinning ? 'Yes' : 'No',
          Exploring: exploring ? 'Yes' : 'No',
          Production: formatPercent(production),
        }}
        tooltips={{
          Errors: 'The worst of the latest tool results',
          Spinning: 'Several steps that neither read nor changed anything',
          Exploring: 'Several steps that read or planned, and changed nothing',
          Production: 'The share of changes among the latest reads, plans and changes',
        }}
      />
    </>
  )
}
