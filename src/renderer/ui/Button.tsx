import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { Spinner } from './Progress.tsx'
import { Tooltip } from './Tooltip.tsx'

const BASE_CLASSES =
  'inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium transition-colors disabled:pointer-events-none disabled:opacity-45 aria-disabled:pointer-events-none aria-disabled:opacity-45'

const VARIANT_CLASSES = {
  primary: 'bg-ink text-canvas hover:bg-ink/85',
  secondary: 'border border-edge bg-raised shadow-card hover:bg-wash',
  ghost: 'text-soft hover:bg-press hover:text-ink aria-expanded:bg-press aria-pressed:text-accent',
  danger: 'border border-danger/30 text-danger hover:bg-danger/10',
}

interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANT_CLASSES
  size?: 'sm' | 'md'
  icon?: LucideIcon
  /** Shows a spinner and ignores clicks. Unlike `disabled`, the button stays focusable. */
  busy?: boolean
}

export function Button({
  variant = 'secondary',
  size = 'md',
  icon: Icon,
  busy,
  disabled,
  className,
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled && !busy}
      className={clsx(
        BASE_CLASSES,
        VARIANT_CLASSES[variant],
        size === 'sm' ? 'h-6 px-2 text-xs' : 'h-8 px-3 text-sm',
        className,
      )}
      {...props}
      {...(busy && { 'aria-disabled': true, onClick: (event) => event.preventDefault() })}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  )
}

interface IconButtonProps extends Omit<ButtonProps, 'children' | 'busy'> {
  icon: LucideIcon
  /** Used as both the `aria-label` and the tooltip text. */
  label: string
  shortcut?: string
}

export function IconButton({
  icon: Icon,
  label,
  shortcut,
  variant = 'ghost',
  size = 'md',
  className,
  ...props
}: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label} shortcut={shortcut}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE_CLASSES, VARIANT_CLASSES[variant], size === 'sm' ? 'size-6' : 'size-7', className)}
        {...props}
      >
        <Icon />
      </button>
    </Tooltip>
  )
}
