import { TriangleExclamationPoint } from 'lucide-react'
import type { ReactNode } from 'react'
import { useClassifierStatus } from '../../state/classifier-status.ts'
import { Button, formatPercent, Popover, Spinner } from '../../ui/index.ts'

export function ClassifierStatusIndicator(): ReactNode {
  const status = useClassifierStatus()
  if (status?.state === 'downloading' || status?.state === 'converting') {
    return (
      <span className="flex min-w-0 items-center gap-1.5 text-faint text-xs tabular-nums">
        <Spinner className="size-3" />
        <span className="truncate">
          {status.state === 'downloading' ? 'Downloading' : 'Preparing'} the classifier{' '}
          {status.total > 0 && formatPercent(status.completed / status.total)}
        </span>
      </span>
    )
  }
  if (status?.state !== 'failed') return null
  return (
    <Popover
      label="Classifier"
      side="top"
      align="end"
      className="w-80 p-3"
      trigger={
        <Button size="sm" variant="ghost" icon={TriangleExclamationPoint} className="*:text-warning">
          No classifier
        </Button>
      }
    >
      <p>The on-device classifier did not load. Chat still works: a model chooses the roles, which takes longer.</p>
      <p className="wrap-anywhere mt-2 text-faint text-xs">{status.error}</p>
    </Popover>
  )
}
