import { Command } from 'cmdk'
import { type LucideIcon, Search } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { MAX_QUERY_LENGTH } from '../../shared/ipc/search.ts'
import { useRestoreFocus } from '../ui/use-restore-focus.ts'

interface CommandDialogProps {
  title: string
  placeholder: string
  query: string
  onQueryChange: (query: string) => void
  /** The `value` of the item that Enter activates. */
  selectedValue: string
  onSelectionChange: (value: string) => void
  /** Replaces the item list when not null. */
  emptyMessage: string | null
  onClose: () => void
  children: ReactNode
}

/** A dialog with a query input and a keyboard-navigable list. The caller filters the items. */
export function CommandDialog(props: CommandDialogProps): ReactNode {
  const {
    title,
    placeholder,
    query,
    onQueryChange,
    selectedValue,
    onSelectionChange,
    emptyMessage,
    onClose,
    children,
  } = props
  const restoreFocus = useRestoreFocus()
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 flex animate-appear items-start justify-center bg-black/35 px-6 pt-[12vh]">
          <Radix.Content
            aria-describedby={undefined}
            onCloseAutoFocus={restoreFocus}
            className="w-full max-w-160 overflow-hidden rounded-xl border bg-raised shadow-float outline-none"
          >
            <Radix.Title className="sr-only">{title}</Radix.Title>
            <Command
              label={title}
              shouldFilter={false}
              vimBindings={false}
              loop
              value={selectedValue}
              onValueChange={onSelectionChange}
            >
              <div className="flex items-center gap-2.5 border-b px-4">
                <Search className="text-faint" />
                <Command.Input
                  value={query}
                  onValueChange={onQueryChange}
                  maxLength={MAX_QUERY_LENGTH}
                  placeholder={placeholder}
                  className="h-12 min-w-0 flex-1 text-base outline-none"
                />
              </div>
              <Command.List
                label="Results"
                hidden={emptyMessage !== null}
                className="max-h-[60vh] scroll-py-8 overflow-y-auto p-1.5"
              >
                {children}
              </Command.List>
              <p role="status" className="px-4 py-8 text-center text-faint empty:p-0">
                {emptyMessage}
              </p>
            </Command>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  )
}

export function CommandDialogGroup({ heading, children }: { heading: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null
  const label = <p className="px-2.5 pt-2 pb-1 font-medium text-faint text-xs">{heading}</p>
  return <Command.Group heading={label}>{children}</Command.Group>
}

interface CommandDialogItemProps {
  value: string
  icon?: LucideIcon | undefined
  onSelect: () => void
  children: ReactNode
}

export function CommandDialogItem({ value, icon: Icon, onSelect, children }: CommandDialogItemProps): ReactNode {
  return (
    <Command.Item
      value={value}
      onSelect={onSelect}
      className="flex select-none items-start gap-2.5 rounded-md px-2.5 py-1.5 aria-selected:bg-press"
    >
      {Icon && <Icon className="mt-0.75 text-faint" />}
      <div className="flex min-w-0 flex-1 items-baseline gap-3">{children}</div>
    </Command.Item>
  )
}
