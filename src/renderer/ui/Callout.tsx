import clsx from 'clsx'
import { CircleCheck, CircleExclamationPoint, Info, TriangleExclamationPoint } from 'lucide-react'
import type { ReactNode } from 'react'
import { TONE_CLASSES } from './tone.ts'

const ICONS = { neutral: Info, success: CircleCheck, warning: TriangleExclamationPoint, danger: CircleExclamationPoint }

interface CalloutProps {
  tone?: keyof typeof ICONS
  title?: string
  /** Buttons rendered to the right of the text. */
  action?: ReactNode
  className?: string
  children?: ReactNode
}

export function Callout({ tone = 'neutral', title, action, className, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone]
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={clsx(
        'flex gap-2.5 rounded-lg border border-current/20 bg-current/5 px-3 py-2',
        TONE_CLASSES[tone],
        className,
      )}
    >
      <Icon className="mt-0.75" />
      <div className="wrap-anywhere min-w-0 flex-1">
        {title && <p className="font-medium text-ink">{title}</p>}
        <div className="whitespace-pre-line text-soft">{children}</div>
      </div>
      {action && <div className="-my-0.5 flex items-center gap-1.5 text-ink">{action}</div>}
    </div>
  )
}
