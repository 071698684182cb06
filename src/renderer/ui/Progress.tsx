import clsx from 'clsx'
import { LoaderCircle } from 'lucide-react'
import { Progress as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { TONE_CLASSES, type Tone } from './tone.ts'

interface ProgressProps {
  /** A fraction from 0 to 1, or null for indeterminate progress. */
  value: number | null
  label: string
  tone?: Tone
  className?: string
}

export function Progress({ value, label, tone = 'accent', className }: ProgressProps): ReactNode {
  const percent = value === null || Number.isNaN(value) ? null : Math.round(Math.min(1, Math.max(0, value)) * 100)
  return (
    <Radix.Root
      aria-label={label}
      value={percent}
      className={clsx('h-1 overflow-hidden rounded-full bg-press', TONE_CLASSES[tone], className)}
    >
      <Radix.Indicator
        className={clsx(
          'h-full rounded-full transition-[width]',
          percent === null ? 'animate-pulse bg-current/40' : 'bg-current',
        )}
        style={{ width: `${percent ?? 100}%` }}
      />
    </Radix.Root>
  )
}

export function Spinner({ className }: { className?: string }): ReactNode {
  return <LoaderCircle className={clsx('animate-spin', className)} />
}
