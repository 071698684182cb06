import { Pencil, Trash } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointKind } from '../../shared/endpoints/endpoint-kinds.ts'
import type { EndpointState } from '../../shared/endpoints/endpoint-state.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Badge, Card, ConfirmDialog, formatCode, IconButton, StatusDot } from '../ui/index.ts'
import { EndpointDialog } from './EndpointDialog.tsx'
import { DiagnosticText } from './EndpointFields.tsx'
import { EndpointMetrics } from './EndpointMetrics.tsx'
import { ENDPOINT_STATUS_DISPLAY, getEndpointDisplayStatus } from './endpoint-status.ts'
import { ModelList } from './ModelList.tsx'
import { ModelRow } from './ModelRow.tsx'
import { MlxModels } from './mlx/MlxModels.tsx'
import { OllamaModels } from './ollama/OllamaModels.tsx'
import { useSetup } from './setup-state.ts'

function DefaultModelList({ endpoint }: { endpoint: EndpointState }): ReactNode {
  if (endpoint.health !== 'up' && endpoint.models.length === 0) return null
  return (
    <ModelList
      endpoint={endpoint}
      renderRow={(model) => <ModelRow key={model.name} endpoint={endpoint} model={model} />}
    />
  )
}

/** Model lists with download, load and delete controls, for the products that Turnout manages. */
const MANAGED_MODEL_LISTS: Partial<Record<EndpointKind, typeof DefaultModelList>> = {
  ollama: OllamaModels,
  mlx: MlxModels,
}

/**
 * Returns the previous state while `endpoint.health` is `checking` and the URL is unchanged, so that model rows stay
 * mounted and retain focus after a settings change.
 */
function useLastCheckedEndpoint(endpoint: EndpointState): EndpointState {
  const [lastChecked, setLastChecked] = useState(endpoint)
  if (endpoint.health !== 'checking' && endpoint !== lastChecked) setLastChecked(endpoint)
  return endpoint.health === 'checking' && endpoint.url === lastChecked.url ? lastChecked : endpoint
}

export function EndpointCard({ endpoint }: { endpoint: EndpointState }): ReactNode {
  const { name, kind, software, url, zone, health, errorMessage, advice } = endpoint
  const { usesManagedProcesses } = endpoint.capabilities
  const displayStatus = getEndpointDisplayStatus(endpoint, useSetup())
  const notice = displayStatus === health && (errorMessage ?? advice)
  const lastCheckedEndpoint = useLastCheckedEndpoint(endpoint)
  const ModelListComponent = MANAGED_MODEL_LISTS[kind] ?? DefaultModelList
  const [dialog, setDialog] = useState<'edit' | 'remove' | null>(null)
  const closeDialog = (): void => setDialog(null)
  return (
    <Card role="group" aria-label={`Endpoint ${name}`}>
      <div className="flex items-center gap-2 py-2.5 pr-3 pl-4">
        <h3 className="truncate font-medium" title={name}>
          {name}
        </h3>
        <Badge tone={zone === 'cloud' ? 'warning' : 'neutral'}>{formatCode(zone)}</Badge>
        <span className="min-w-0 flex-1 truncate text-faint">
          {[software, !usesManagedProcesses && url].filter(Boolean).join(' · ')}
        </span>
        <StatusDot
          tone={ENDPOINT_STATUS_DISPLAY[displayStatus].tone}
          pulse={displayStatus === 'checking' || displayStatus === 'starting'}
        />
        <span className="mr-1 shrink-0 text-soft">{ENDPOINT_STATUS_DISPLAY[displayStatus].label}</span>
        <span className="flex">
          {!usesManagedProcesses && (
            <IconButton icon={Pencil} size="sm" label={`Edit ${name}`} onClick={() => setDialog('edit')} />
          )}
          <IconButton icon={Trash} size="sm" label={`Remove endpoint ${name}`} onClick={() => setDialog('remove')} />
        </span>
      </div>
      {notice && (
        <p className="wrap-anywhere px-4 py-2.5 text-soft">
          <DiagnosticText text={notice} />
        </p>
      )}
      <ModelListComponent endpoint={lastCheckedEndpoint} />
      {health === 'up' && <EndpointMetrics endpoint={endpoint} />}
      {dialog === 'edit' && <EndpointDialog endpoint={name} onClose={closeDialog} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          description={
            usesManagedProcesses
              ? 'Turnout stops using it. The models stay on disk.'
              : 'Turnout stops using it and forgets its key. The models stay on the server.'
          }
          onClose={closeDialog}
          confirmLabel="Remove"
          onConfirm={() => withErrorToast(callMain('endpoints.remove', { name }).then(closeDialog))}
        />
      )}
    </Card>
  )
}
