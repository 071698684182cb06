import clsx from 'clsx'
import { RadioGroup as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import type { SingleSelectProps } from './Select.tsx'

type RadioProps<Value extends string> = SingleSelectProps<Value> & { label: string }

/** A horizontal radio group for a few options with short labels. */
export function SegmentedControl<Value extends string>(props: RadioProps<Value>): ReactNode {
  return (
    <RadioGroupRoot {...props} layoutClasses="inline-flex w-fit shrink-0 gap-0.5 rounded-lg bg-press p-0.5">
      {props.options.map((option) => (
        <Radix.Item
          key={option.value}
          value={option.value}
          className="h-6.5 rounded-md px-3 font-medium text-soft hover:text-ink aria-checked:bg-raised aria-checked:text-ink aria-checked:shadow-card"
        >
          {option.label}
        </Radix.Item>
      ))}
    </RadioGroupRoot>
  )
}

/** A vertical radio group that shows the `hint` of each option. */
export function RadioGroup<Value extends string>(props: RadioProps<Value>): ReactNode {
  return (
    <RadioGroupRoot {...props} layoutClasses="grid gap-1.5">
      {props.options.map((option) => (
        <Radix.Item
          key={option.value}
          value={option.value}
          className="group flex gap-2.5 rounded-lg border px-3 py-2 text-left hover:bg-wash aria-checked:border-accent/60 aria-checked:bg-accent/5"
        >
          <span className="mt-0.75 size-3.5 shrink-0 rounded-full border border-edge group-aria-checked:border-4 group-aria-checked:border-accent" />
          <span className="min-w-0">
            <span className="block font-medium">{option.label}</span>
            {option.hint && <span className="block text-faint text-xs">{option.hint}</span>}
          </span>
        </Radix.Item>
      ))}
    </RadioGroupRoot>
  )
}

function RadioGroupRoot<Value extends string>({
  value,
  onChange,
  label,
  layoutClasses,
  className,
  children,
}: RadioProps<Value> & { layoutClasses: string; children: ReactNode }): ReactNode {
  return (
    <Radix.Root
      aria-label={label}
      value={value}
      onValueChange={(selectedValue) => onChange(selectedValue as Value)}
      className={clsx(layoutClasses, className)}
    >
      {children}
    </Radix.Root>
  )
}
