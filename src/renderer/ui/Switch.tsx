import clsx from 'clsx'
import { Switch as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { useFieldControlProps } from './Field.tsx'

interface SwitchProps {
  checked: boolean
  onChange: (checked: boolean) => void
  /** The `aria-label`. Omit it inside a `Field` or `FieldRow`. */
  label?: string
  disabled?: boolean
}

export function Switch({ checked, onChange, label, disabled }: SwitchProps): ReactNode {
  return (
    <Radix.Root
      aria-label={label}
      checked={checked}
      onCheckedChange={onChange}
      disabled={disabled}
      className="shrink-0 rounded-full disabled:opacity-45"
      {...useFieldControlProps()}
    >
      <SwitchTrack checked={checked} />
    </Radix.Root>
  )
}

/** The presentational part of a switch, for a parent that provides the ARIA role. */
export function SwitchTrack({ checked }: { checked: boolean }): ReactNode {
  return (
    <span className={clsx('block h-4.5 w-7.5 rounded-full p-0.5 transition-colors', checked ? 'bg-accent' : 'bg-edge')}>
      <span
        className={clsx(
          'block size-3.5 rounded-full bg-white shadow-card transition-transform',
          checked && 'translate-x-3',
        )}
      />
    </span>
  )
}
