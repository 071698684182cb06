import clsx from 'clsx'
import type { ReactNode } from 'react'
import { TONE_CLASSES, type Tone } from './tone.ts'

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded bg-current/10 px-1.5 font-medium text-xs',
        TONE_CLASSES[tone],
      )}
    >
      {children}
    </span>
  )
}

/** Decorative only: pair it with a text label for accessibility. */
export function StatusDot({ tone, pulse }: { tone: Tone; pulse?: boolean }): ReactNode {
  return (
    <span
      className={clsx(
        'inline-block size-1.5 shrink-0 rounded-full bg-current',
        TONE_CLASSES[tone],
        pulse && 'animate-pulse',
      )}
    />
  )
}
