import clsx from 'clsx'
import { Check, ChevronsUpDown } from 'lucide-react'
import { Select as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { CONTROL_CLASSES, useFieldControlProps } from './Field.tsx'
import { MENU_ITEM_CLASSES } from './Menu.tsx'
import { FLOATING_PANEL_CLASSES } from './Popover.tsx'

export interface SelectOption<Value extends string> {
  /** Must not be the empty string, which represents no selection. */
  value: Value
  label: string
  hint?: string | undefined
}

export interface SingleSelectProps<Value extends string> {
  value: Value | ''
  options: readonly SelectOption<Value>[]
  onChange: (value: Value) => void
  /** The `aria-label`. Omit it for a `Select` inside a `Field` or `FieldRow`. */
  label?: string
  className?: string
}

export function Select<Value extends string>({
  value,
  options,
  onChange,
  label,
  className,
  placeholder,
  disabled = false,
}: SingleSelectProps<Value> & { placeholder?: string; disabled?: boolean }): ReactNode {
  return (
    <Radix.Root value={value} onValueChange={(selectedValue) => onChange(selectedValue as Value)} disabled={disabled}>
      <Radix.Trigger
        aria-label={label}
        className={clsx(
          CONTROL_CLASSES,
          'flex h-8 items-center justify-between gap-2 data-placeholder:text-faint',
          className,
        )}
        {...useFieldControlProps()}
      >
        <span className="truncate">
          <Radix.Value placeholder={placeholder} />
        </span>
        <ChevronsUpDown className="text-faint" />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          position="popper"
          sideOffset={4}
          className={clsx(FLOATING_PANEL_CLASSES, 'min-w-(--radix-select-trigger-width) p-1')}
        >
          <Radix.Viewport>
            {options.map((option) => (
              <Radix.Item key={option.value} value={option.value} className={MENU_ITEM_CLASSES}>
                <span className="min-w-0 flex-1">
                  <Radix.ItemText>{option.label}</Radix.ItemText>
                  {option.hint && <span className="block text-faint text-xs">{option.hint}</span>}
                </span>
                <Radix.ItemIndicator>
                  <Check />
                </Radix.ItemIndicator>
              </Radix.Item>
            ))}
          </Radix.Viewport>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}
