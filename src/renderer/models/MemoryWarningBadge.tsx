import type { ReactNode } from 'react'
import type { EndpointState, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { Badge } from '../ui/index.ts'
import { useMemoryWarning } from './model-attributes.ts'

export function MemoryWarningBadge({ endpoint, model }: { endpoint: EndpointState; model: ModelInfo }): ReactNode {
  const warning = useMemoryWarning(endpoint, model)
  if (!warning) return null
  return (
    <span title={warning} className="flex">
      <Badge tone="warning">May not fit</Badge>
    </span>
  )
}
