import { Download } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useEndpointRegistry } from '../../state/endpoint-registry.ts'
import { Button, Card } from '../../ui/index.ts'
import { MlxDownloadDialog } from './MlxDownloadDialog.tsx'
import { useMlx } from './use-mlx.ts'

/** Rendered on Apple silicon until an MLX endpoint has a model. */
export function MlxSetupCard(): ReactNode {
  const mlx = useMlx()
  const endpoints = useEndpointRegistry()?.endpoints ?? []
  const [isDialogOpen, setIsDialogOpen] = useState(false)
  const isInUse = endpoints.some(
    ({ kind, health, models }) => kind === 'mlx' && (health === 'checking' || models.length),
  )
  if (!mlx?.isRecommended || isInUse) return null
  return (
    <Card role="group" aria-label="Set up MLX">
      <div className="flex items-center gap-4 px-4 py-3">
        <div className="min-w-0 flex-1">
          <p className="font-medium">Run models with MLX</p>
          <p className="text-faint text-xs">
            Apple’s engine for this Mac’s chip.{' '}
            {mlx.isInstalled ? 'It is installed, and needs a model.' : 'Turnout installs it for you.'}
          </p>
        </div>
        <Button icon={Download} onClick={() => setIsDialogOpen(true)}>
          Set up MLX
        </Button>
      </div>
      {isDialogOpen && <MlxDownloadDialog isFirstModel onClose={() => setIsDialogOpen(false)} />}
    </Card>
  )
}
