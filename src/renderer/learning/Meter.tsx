import type { ReactNode } from 'react'
import { Progress, type Tone } from '../ui/index.ts'

interface MeterProps {
  label: string
  /** `value` and `threshold` are in the range 0 to 1. */
  value: number
  text: string
  tone: Tone
  threshold?: number | null
}

/** Renders one row; must be a child of `MeterGrid`. */
export function Meter({ label, value, text, tone, threshold = null }: MeterProps): ReactNode {
  return (
    <>
      <span className="max-w-36 truncate text-soft">{label}</span>
      <div className="relative">
        <Progress label={label} value={value} tone={tone} />
        {threshold !== null && (
          <span className="absolute -top-1 h-3 w-px bg-ink" style={{ left: `${threshold * 100}%` }} />
        )}
      </div>
      <span className="text-right tabular-nums">{text}</span>
    </>
  )
}

export function MeterGrid({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-[minmax(0,auto)_minmax(3rem,1fr)_auto] items-center gap-x-3 gap-y-1.5 text-xs">
      {children}
    </div>
  )
}
