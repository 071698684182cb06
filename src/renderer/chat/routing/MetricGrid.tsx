import type { ReactNode } from 'react'

/** A three-column grid: label, bar and value. */
export const METER_GRID_CLASSES =
  'grid grid-cols-[7.5rem_1fr_auto] items-center gap-x-2 gap-y-1 pt-1 text-faint text-xs'

interface MetricGridProps {
  metrics: Record<string, ReactNode>
  tooltips?: Record<string, string>
}

export function MetricGrid({ metrics, tooltips }: MetricGridProps): ReactNode {
  return (
    <dl className="grid grid-cols-4 gap-2 pt-1">
      {Object.entries(metrics).map(([name, value]) => (
        <div key={name} title={tooltips?.[name]}>
          <dt className="text-faint text-xs">{name}</dt>
          <dd className="tabular-nums">{value || '–'}</dd>
        </div>
      ))}
    </dl>
  )
}
