import { type ReactNode, useState } from 'react'
import type { EndpointState, ModelInfo } from '../../../shared/endpoints/endpoint-state.ts'
import type { LoadedModel } from '../../../shared/endpoints/model-setup.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Badge, ConfirmDialog, formatBytes } from '../../ui/index.ts'
import { ModelRow } from '../ModelRow.tsx'

interface OllamaRowProps {
  endpoint: EndpointState
  model: ModelInfo
  loaded: LoadedModel | undefined
  onChange: () => Promise<void>
}

export function OllamaRow({ endpoint, model, loaded, onChange }: OllamaRowProps): ReactNode {
  const id = `${endpoint.name}/${model.name}`
  const [warning, setWarning] = useState<string | null>(null)
  const [busy, setBusy] = useState(false)
  const trackRequest = async (request: Promise<unknown>): Promise<void> => {
    setWarning(null)
    setBusy(true)
    await withErrorToast(request)
    await onChange()
    setBusy(false)
  }
  const loadModel = (confirmed: boolean): Promise<void> =>
    trackRequest(callMain('ollama.load', { id, confirmed }).then(setWarning))
  const toggleModelLoaded = (): Promise<void> =>
    loaded ? trackRequest(callMain('ollama.unload', { id })) : loadModel(false)
  return (
    <>
      <ModelRow
        endpoint={endpoint}
        model={model}
        status={loaded && <Badge tone="success">Loaded · {formatBytes(loaded.bytes)}</Badge>}
        memory={model.cloud ? undefined : { loaded: Boolean(loaded), busy, onToggle: toggleModelLoaded }}
        deletion={{
          description: `It is deleted from ${endpoint.name} for every program that uses this Ollama, and leaves your tiers.`,
          onConfirm: () => trackRequest(callMain('ollama.delete', { id })),
        }}
      />
      {warning && (
        <ConfirmDialog
          title={`${model.name} may not fit`}
          description={warning}
          confirmLabel="Load anyway"
          onConfirm={() => loadModel(true)}
          onClose={() => setWarning(null)}
        />
      )}
    </>
  )
}
