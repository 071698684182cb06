import { Download, RotateCw, Square } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointState } from '../../../shared/endpoints/endpoint-state.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Button } from '../../ui/index.ts'
import { ModelDownloadDialog } from '../ModelDownloadDialog.tsx'
import { ModelList } from '../ModelList.tsx'
import { useSetup } from '../setup-state.ts'
import { usePolling } from '../use-polling.ts'
import { OllamaRow } from './OllamaRow.tsx'

function OllamaModelList({ endpoint }: { endpoint: EndpointState }): ReactNode {
  // Poll, because chat requests, other clients and keep-alive expiry also load and unload models.
  const [loadedModels, refreshLoadedModels] = usePolling(['ollama.listLoaded', endpoint.name], () =>
    callMain('ollama.listLoaded', { endpoint: endpoint.name }),
  )
  return (
    <ModelList
      endpoint={endpoint}
      loaded={loadedModels?.map(({ name }) => name) ?? []}
      renderRow={(model) => (
        <OllamaRow
          key={model.name}
          endpoint={endpoint}
          model={model}
          loaded={loadedModels?.find(({ name }) => name === model.name)}
          onChange={refreshLoadedModels}
        />
      )}
    />
  )
}

function OllamaServerControls(): ReactNode {
  const [busy, setBusy] = useState(false)
  const sendRequest = async (request: 'setup.stop' | 'setup.restart'): Promise<void> => {
    setBusy(true)
    await withErrorToast(callMain(request))
    setBusy(false)
  }
  return (
    <>
      <Button
        size="sm"
        icon={RotateCw}
        aria-label="Restart Ollama"
        disabled={busy}
        onClick={() => sendRequest('setup.restart')}
      >
        Restart
      </Button>
      <Button
        size="sm"
        icon={Square}
        aria-label="Stop Ollama"
        disabled={busy}
        onClick={() => sendRequest('setup.stop')}
      >
        Stop
      </Button>
    </>
  )
}

/** Renders the content of `EndpointCard` for an Ollama endpoint. */
export function OllamaModels({ endpoint }: { endpoint: EndpointState }): ReactNode {
  const setup = useSetup()
  const [isDialogOpen, setIsDialogOpen] = useState(false)
  const isLocal = setup?.endpoint === endpoint.name
  return (
    <>
      {endpoint.health === 'up' && <OllamaModelList endpoint={endpoint} />}
      {endpoint.health === 'up' && (
        <div className="flex min-h-10 items-center gap-2 py-2 pr-3 pl-4">
          <p className="flex-1 text-faint text-xs">
            {isLocal &&
              (setup.isManaged ? 'Turnout started this Ollama.' : 'You run this Ollama, so Turnout never stops it.')}
          </p>
          {isLocal && setup.isManaged && <OllamaServerControls />}
          {!isLocal && (
            <Button size="sm" icon={Download} onClick={() => setIsDialogOpen(true)}>
              Get a model on {endpoint.name}
            </Button>
          )}
        </div>
      )}
      {isDialogOpen && <ModelDownloadDialog endpoint={endpoint.name} onClose={() => setIsDialogOpen(false)} />}
    </>
  )
}
