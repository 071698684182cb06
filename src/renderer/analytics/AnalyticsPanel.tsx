import clsx from 'clsx'
import type { ReactNode } from 'react'

export const PANEL_CLASS = 'rounded-lg border bg-raised shadow-card'

interface AnalyticsPanelProps {
  title: string
  note?: ReactNode
  aside?: ReactNode
  className?: string
  children: ReactNode
}

export function AnalyticsPanel({ title, note, aside, className, children }: AnalyticsPanelProps): ReactNode {
  return (
    <section aria-label={title} className={clsx(PANEL_CLASS, 'flex min-w-0 flex-col gap-3 p-4', className)}>
      <div className="flex items-start gap-3">
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold">{title}</h2>
          {note && <p className="text-faint text-xs">{note}</p>}
        </div>
        {aside}
      </div>
      {children}
    </section>
  )
}

export function Metric({ name, value, note }: { name: string; value: string; note: ReactNode }): ReactNode {
  return (
    <span className="flex min-w-0 flex-col gap-0.5 text-left">
      <span className="text-soft text-xs">{name}</span>
      <span className="font-semibold text-xl tabular-nums tracking-tight">{value}</span>
      <span className="wrap-anywhere text-faint text-xs">{note}</span>
    </span>
  )
}
