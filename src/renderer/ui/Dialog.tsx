import clsx from 'clsx'
import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { IconButton } from './Button.tsx'
import { useRestoreFocus } from './use-restore-focus.ts'

interface DialogProps {
  title: string
  description?: string
  onClose: () => void
  /** Called on form submission: Enter in an input, or a footer button of type `submit`. */
  onSubmit?: () => void
  footer?: ReactNode
  wide?: boolean
  children?: ReactNode
}

/** A modal dialog that is open while mounted. Restores the previous focus on close. */
export function Dialog({ title, description, onClose, onSubmit, footer, wide, children }: DialogProps): ReactNode {
  const restoreFocus = useRestoreFocus()
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 grid animate-appear place-items-center bg-black/35 p-6">
          <Radix.Content
            className={clsx(
              'relative w-full rounded-xl border bg-raised shadow-float outline-none',
              wide ? 'max-w-150' : 'max-w-115',
            )}
            // Ignore outside clicks on a form dialog, so that its input is not discarded accidentally.
            onInteractOutside={(event) => onSubmit && event.preventDefault()}
            // Without a focusable form control, autofocus would open the Close button's tooltip, which consumes the
            // first Escape.
            onOpenAutoFocus={(event) => {
              const content = event.target as HTMLElement
              if (content.querySelector('form :is(a[href], button, input, textarea, summary):not(:disabled)')) return
              event.preventDefault()
              content.focus()
            }}
            onCloseAutoFocus={restoreFocus}
          >
            <form
              className="flex max-h-[calc(100vh-4rem)] flex-col"
              onSubmit={(event) => {
                event.preventDefault()
                event.stopPropagation()
                onSubmit?.()
              }}
            >
              <header className="px-5 pt-4 pr-12">
                <Radix.Title className="font-semibold text-base">{title}</Radix.Title>
                <Radix.Description className="text-soft">{description}</Radix.Description>
              </header>
              <div className="flex flex-col gap-4 overflow-y-auto px-5 pt-4 pb-5 empty:pt-0">{children}</div>
              {footer && <footer className="flex items-center justify-end gap-2 border-t px-5 py-3">{footer}</footer>}
            </form>
            <IconButton icon={X} label="Close" onClick={onClose} className="absolute top-3.5 right-3.5" />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  )
}
