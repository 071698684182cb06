import type { EndpointState, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { getMemoryWarning } from '../../shared/endpoints/memory-estimate.ts'
import { formatBytes, formatNumber } from '../ui/index.ts'
import { useSetup } from './setup-state.ts'

export function formatModelAttributes({
  size,
  cloud,
  quantisation,
  window: contextWindow,
  maxWindow,
  tools,
  images,
  capabilities,
}: ModelInfo): string[] {
  const maxWindowSuffix = maxWindow && maxWindow !== contextWindow ? ` of ${formatNumber(maxWindow)}` : ''
  return [
    !cloud && size && formatBytes(size),
    quantisation,
    contextWindow && `${formatNumber(contextWindow)}${maxWindowSuffix} tokens`,
    tools && 'tools',
    images && 'images',
    capabilities?.includes('thinking') && 'thinking',
  ].flatMap((attribute) => attribute || [])
}

/** Returns the models whose name, attributes or `endpointName` contain every term of `query`, ignoring case. */
export function filterModels(models: ModelInfo[], query: string, endpointName = ''): ModelInfo[] {
  const terms = query.toLowerCase().split(/\s+/)
  return models.filter((model) => {
    const text = [`${endpointName}/${model.name}`, ...formatModelAttributes(model)].join(' ').toLowerCase()
    return terms.every((term) => text.includes(term))
  })
}

/** Returns true for a model that is loaded on demand, and can therefore be unloaded. */
export function isLoadable({ capabilities }: EndpointState, { cloud }: ModelInfo): boolean {
  return capabilities.loadsModelsOnDemand && !cloud
}

/**
 * Returns a warning if `model` may exceed the available memory. Returns `null` outside zone `device`, where the memory
 * size is unknown.
 */
export function useMemoryWarning(endpoint: EndpointState, model: ModelInfo): string | null {
  const memory = useSetup((setup) => setup?.totalMemoryBytes)
  return memory && endpoint.zone === 'device' && isLoadable(endpoint, model) ? getMemoryWarning(model, memory) : null
}
