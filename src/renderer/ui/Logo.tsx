import type { ReactNode } from 'react'

/** The app logo: a railway turnout with one branch in each tier's color. */
export function Logo({ className }: { className: string }): ReactNode {
  return (
    <svg viewBox="0 0 24 24" fill="none" strokeWidth="2.75" strokeLinecap="round" aria-hidden className={className}>
      <path d="M3 17h2c7 0 6-10 13-10h3" className="stroke-capable" />
      <path d="M3 17h18" className="stroke-efficient" />
    </svg>
  )
}
