import { type ReactNode, useState } from 'react'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { Button } from './Button.tsx'
import { Callout } from './Callout.tsx'
import { Dialog } from './Dialog.tsx'

/** Returning false keeps the dialog open and focuses its first invalid field. */
type DialogOperation = () => false | Promise<unknown>

interface SaveDialogProps {
  title: string
  description?: string
  wide?: boolean
  /** Label of the submit button. Defaults to "Save". */
  buttonLabel?: string
  canSave?: boolean
  onSave: DialogOperation
  removeButton?: { buttonLabel: string; onClick: DialogOperation } | null | undefined
  onClose: () => void
  children: ReactNode
}

function scrollElementIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' })
}

/** Scrolls `children` into view on mount. */
export function ScrollIntoView({ children }: { children: ReactNode }): ReactNode {
  return (
    <div ref={scrollElementIntoView} className="scroll-mb-5">
      {children}
    </div>
  )
}

/** Closes when `onSave` resolves. If it rejects, stays open with its input and shows the error message. */
export function SaveDialog(props: SaveDialogProps): ReactNode {
  const { buttonLabel = 'Save', canSave = true, onSave, removeButton, children, ...dialogProps } = props
  const [errorMessage, setErrorMessage] = useState('')
  const [isPending, setIsPending] = useState(false)

  async function runOperation(operation: DialogOperation): Promise<void> {
    setErrorMessage('')
    setIsPending(true)
    try {
      if ((await operation()) !== false) return dialogProps.onClose()
      requestAnimationFrame(() => document.querySelector<HTMLElement>('[role=dialog] [aria-invalid=true]')?.focus())
    } catch (error) {
      setErrorMessage(getErrorMessage(error))
    }
    setIsPending(false)
  }

  const footer = (
    <>
      {removeButton && (
        <Button variant="danger" className="mr-auto" onClick={() => runOperation(removeButton.onClick)}>
          {removeButton.buttonLabel}
        </Button>
      )}
      <Button onClick={dialogProps.onClose}>Cancel</Button>
      <Button type="submit" variant="primary" busy={isPending} disabled={!canSave}>
        {buttonLabel}
      </Button>
    </>
  )
  return (
    <Dialog {...dialogProps} onSubmit={() => runOperation(onSave)} footer={footer}>
      {children}
      {errorMessage && (
        <ScrollIntoView>
          <Callout tone="danger">{errorMessage}</Callout>
        </ScrollIntoView>
      )}
    </Dialog>
  )
}
