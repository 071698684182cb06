import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

interface TitledContainerProps {
  title: string
  description?: ReactNode
  actions?: ReactNode
  children?: ReactNode
}

export function PageHeader({ title, actions }: Pick<TitledContainerProps, 'title' | 'actions'>): ReactNode {
  return (
    <header className="drag-region flex h-11 shrink-0 items-center gap-2 border-b pr-3 pl-5">
      <h1 dir="auto" className="min-w-0 flex-1 truncate text-left font-medium [anchor-name:--title]">
        {title}
      </h1>
      {actions}
    </header>
  )
}

/** A header above a scrollable column of `Section`s. Use `size="sm"` buttons for `actions`. */
export function Page({
  title,
  description,
  actions,
  wide,
  children,
}: TitledContainerProps & { wide?: boolean }): ReactNode {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <PageHeader title={title} actions={actions} />
      <div className="relative flex-1 overflow-y-auto">
        <div className={clsx('mx-auto flex flex-col gap-8 px-8 py-8', wide ? 'max-w-300' : 'max-w-200')}>
          {description && <p className="-mb-2 text-soft">{description}</p>}
          {children}
        </div>
      </div>
    </div>
  )
}

export function Section({ title, description, actions, children }: TitledContainerProps): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-3">
      <div className="flex items-end gap-2">
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold text-base">{title}</h2>
          {description && <p className="text-faint">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  )
}

/** Renders a divider between its children. Each child must set its own padding, as `FieldRow` does. */
export function Card({ className, ...props }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx('divide-y rounded-lg border bg-raised shadow-card', className)} {...props} />
}

export function EmptyState({
  icon: Icon,
  title,
  actions,
  children,
}: Omit<TitledContainerProps, 'description'> & { icon: LucideIcon }): ReactNode {
  return (
    <div className="m-auto flex max-w-100 flex-col items-center gap-1 px-6 py-12 text-center">
      <span className="mb-2 grid size-10 place-items-center rounded-xl border bg-wash text-soft">
        <Icon className="size-4.5" />
      </span>
      <p className="font-medium text-base">{title}</p>
      <div className="wrap-anywhere text-faint">{children}</div>
      {actions && <div className="mt-3 flex gap-2">{actions}</div>}
    </div>
  )
}
