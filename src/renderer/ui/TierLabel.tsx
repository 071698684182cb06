import clsx from 'clsx'
import type { ReactNode } from 'react'
import type { Tier } from '../../shared/endpoints/models.ts'
import { StatusDot } from './Badge.tsx'
import { TONE_CLASSES } from './tone.ts'

export function TierLabel({ tier }: { tier: Tier }): ReactNode {
  return (
    <span className={clsx('inline-flex shrink-0 items-center gap-1.5', TONE_CLASSES[tier])}>
      <StatusDot tone={tier} />
      {tier}
    </span>
  )
}
