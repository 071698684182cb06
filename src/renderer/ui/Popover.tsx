import clsx from 'clsx'
import { Popover as Radix } from 'radix-ui'
import type { ReactNode } from 'react'

export const FLOATING_PANEL_CLASSES =
  'z-50 max-h-(--radix-popper-available-height) max-w-110 animate-appear overflow-y-auto rounded-lg border bg-raised shadow-float outline-none'

export interface FloatingProps {
  /** Must be a single button element. */
  trigger: ReactNode
  side?: 'top' | 'bottom'
  align?: 'start' | 'end'
  className?: string
  children: ReactNode
}

export function Popover({
  trigger,
  label,
  side = 'bottom',
  align = 'start',
  className,
  children,
}: FloatingProps & { label: string }): ReactNode {
  return (
    <Radix.Root>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          side={side}
          align={align}
          sideOffset={6}
          collisionPadding={12}
          className={clsx(FLOATING_PANEL_CLASSES, className)}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}
