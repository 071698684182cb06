import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { type ModelId, splitModelId } from '../../shared/endpoints/models.ts'
import { callMain } from './ipc.ts'
import { createSyncedStore } from './synced-store.ts'

export const useEndpointRegistry = createSyncedStore('registry', callMain('registry.getState'))

export function isModelEndpointDown(registry: EndpointRegistryState | null, modelId: ModelId): boolean {
  const { endpoint } = splitModelId(modelId)
  return registry?.endpoints.find(({ name }) => name === endpoint)?.health === 'down'
}
