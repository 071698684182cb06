import type { ReactNode } from 'react'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'

interface ConfirmDialogProps {
  title: string
  description: string
  confirmLabel: string
  onConfirm: () => void
  onClose: () => void
}

/** Confirmation dialog for an irreversible action. */
export function ConfirmDialog({ confirmLabel, onConfirm, ...dialogProps }: ConfirmDialogProps): ReactNode {
  const footer = (
    <>
      <Button onClick={dialogProps.onClose}>Cancel</Button>
      <Button variant="danger" onClick={onConfirm}>
        {confirmLabel}
      </Button>
    </>
  )
  return <Dialog {...dialogProps} footer={footer} />
}
