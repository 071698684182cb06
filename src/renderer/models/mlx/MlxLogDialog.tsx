import type { ReactNode } from 'react'
import { callMain } from '../../state/ipc.ts'
import { CopyButton, Dialog } from '../../ui/index.ts'
import { ScrollArea } from '../../ui/ScrollArea.tsx'
import { usePolling } from '../use-polling.ts'

export function MlxLogDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [log] = usePolling(['mlx.readLog'], () => callMain('mlx.readLog'))
  return (
    <Dialog
      wide
      title="MLX log"
      description="What its servers last printed."
      onClose={onClose}
      footer={<CopyButton text={log ?? ''} label="Copy the log" />}
    >
      <ScrollArea role="log" className="flex max-h-96 flex-col-reverse rounded-md border bg-wash p-3">
        <pre className="wrap-anywhere select-text whitespace-pre-wrap font-mono text-xs">
          {log || 'No model has been loaded yet.'}
        </pre>
      </ScrollArea>
    </Dialog>
  )
}
