import type { ReactNode } from 'react'
import type { EndpointState, ModelInfo } from '../../../shared/endpoints/endpoint-state.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Badge, formatCode } from '../../ui/index.ts'
import { ModelRow } from '../ModelRow.tsx'
import { useMlx } from './use-mlx.ts'

const STATUS_TONES = { loading: 'neutral', loaded: 'success', restarting: 'warning', failed: 'danger' } as const

export function MlxRow({ endpoint, info }: { endpoint: EndpointState; info: ModelInfo }): ReactNode {
  const model = info.name
  const server = useMlx()?.servers.find((candidate) => candidate.model === model)
  const loaded = server !== undefined && server.status !== 'failed'
  // Ignore `mlx.load` rejections: the row displays the error from the server state.
  const toggleModelLoaded = (): Promise<unknown> =>
    loaded
      ? withErrorToast(callMain('mlx.unload', { model }))
      : callMain('mlx.load', { endpoint: endpoint.name, model }).catch(() => {})
  return (
    <ModelRow
      endpoint={endpoint}
      model={info}
      status={server && <Badge tone={STATUS_TONES[server.status]}>{formatCode(server.status)}</Badge>}
      errorMessage={server?.errorMessage}
      memory={{ loaded, onToggle: toggleModelLoaded }}
      deletion={{
        description: 'It is in the Hugging Face cache, which other programs on this machine share. They lose it too.',
        onConfirm: () => withErrorToast(callMain('mlx.remove', { model })),
      }}
    />
  )
}
