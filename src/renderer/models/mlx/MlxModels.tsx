import { Download, ScrollText } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointState } from '../../../shared/endpoints/endpoint-state.ts'
import { MLX_INSTALL_JOB_TITLE } from '../../../shared/endpoints/mlx-state.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Button } from '../../ui/index.ts'
import { ModelList } from '../ModelList.tsx'
import { isJobActive, useSetup } from '../setup-state.ts'
import { MlxDownloadDialog } from './MlxDownloadDialog.tsx'
import { MlxLogDialog } from './MlxLogDialog.tsx'
import { MlxRow } from './MlxRow.tsx'
import { useMlx } from './use-mlx.ts'

function MlxInstallPrompt(): ReactNode {
  const isInstalling = useSetup()?.jobs.some((job) => job.title === MLX_INSTALL_JOB_TITLE && isJobActive(job))
  return (
    <div className="flex items-center gap-4 py-2.5 pr-3 pl-4">
      <p className="flex-1 text-faint">Turnout can install a private copy, which needs no administrator.</p>
      <Button
        size="sm"
        variant="primary"
        icon={Download}
        busy={isInstalling}
        onClick={() => withErrorToast(callMain('mlx.install'))}
      >
        Install MLX
      </Button>
    </div>
  )
}

/** Renders the content of `EndpointCard` for an MLX endpoint. */
export function MlxModels({ endpoint }: { endpoint: EndpointState }): ReactNode {
  const mlx = useMlx()
  const [dialog, setDialog] = useState<'fetch' | 'log' | null>(null)
  const closeDialog = (): void => setDialog(null)
  if (!mlx) return null
  if (!mlx.isInstalled) return <MlxInstallPrompt />
  return (
    <>
      <ModelList
        endpoint={endpoint}
        loaded={mlx.servers.map(({ model }) => model)}
        renderRow={(info) => <MlxRow key={info.name} endpoint={endpoint} info={info} />}
      />
      <div className="flex items-center gap-2 py-2.5 pr-3 pl-4">
        <p className="flex-1 text-faint text-xs">A model loads when it is needed.</p>
        <Button size="sm" variant="ghost" icon={ScrollText} aria-label="MLX log" onClick={() => setDialog('log')}>
          Log
        </Button>
        <Button size="sm" icon={Download} onClick={() => setDialog('fetch')}>
          Get an MLX model
        </Button>
      </div>
      {dialog === 'fetch' && <MlxDownloadDialog isFirstModel={endpoint.models.length === 0} onClose={closeDialog} />}
      {dialog === 'log' && <MlxLogDialog onClose={closeDialog} />}
    </>
  )
}
