import clsx from 'clsx'
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react'

type ControlProps = Pick<ComponentProps<'input'>, 'id' | 'aria-describedby' | 'aria-invalid'>

const FieldContext = createContext<ControlProps>({})

/** Returns the props that associate a control with the label, hint and error of the enclosing `Field` or `FieldRow`. */
export function useFieldControlProps(): ControlProps {
  return use(FieldContext)
}

interface FieldProps {
  label: string
  hint?: ReactNode
  error?: string | null | undefined
  className?: string
  children: ReactNode
}

/** Renders `label` above a single control. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId()
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldContext value={{ id, 'aria-describedby': `${id}-note`, 'aria-invalid': Boolean(error) }}>
        {children}
      </FieldContext>
      <p id={`${id}-note`} className={clsx('text-xs empty:hidden', error ? 'text-danger' : 'text-faint')}>
        {error || hint}
      </p>
    </div>
  )
}

/** A `Card` row with `label` on the left and the control on the right. */
export function FieldRow({ label, hint, error, children }: Omit<FieldProps, 'className'>): ReactNode {
  const id = useId()
  return (
    <div className="flex items-center gap-6 px-4 py-3">
      <div className="min-w-0 flex-1">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        <p id={`${id}-note`} className="wrap-anywhere text-faint text-xs">
          {hint}
          {error && <span className="block text-danger">{error}</span>}
        </p>
      </div>
      <FieldContext value={{ id, 'aria-describedby': `${id}-note`, 'aria-invalid': Boolean(error) }}>
        {children}
      </FieldContext>
    </div>
  )
}

export const CONTROL_CLASSES =
  'min-w-0 rounded-md border border-edge bg-raised px-2.5 -outline-offset-1 disabled:opacity-50 aria-invalid:border-danger'

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <input
      spellCheck={false}
      className={clsx(CONTROL_CLASSES, 'h-8', className)}
      {...useFieldControlProps()}
      {...props}
    />
  )
}

/** Resizes vertically to fit its content. */
export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea
      className={clsx(CONTROL_CLASSES, 'field-sizing-content max-h-64 min-h-16 w-full resize-none py-1.5', className)}
      {...useFieldControlProps()}
      {...props}
    />
  )
}
