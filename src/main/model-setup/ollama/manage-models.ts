import { totalmem } from 'node:os'
import { getMemoryWarning } from '../../../shared/endpoints/memory-estimate.ts'
import type { LoadedModel } from '../../../shared/endpoints/model-setup.ts'
import { type ModelId, splitModelId } from '../../../shared/endpoints/models.ts'
import type { Endpoint } from '../../endpoints/endpoint.ts'
import type { EndpointRegistry } from '../../endpoints/endpoint-registry.ts'
import { createOllamaClient } from '../../endpoints/providers/ollama/client.ts'
import { loadModel, unloadModel } from '../../endpoints/providers/ollama/model-loading.ts'
import { ModelError } from '../../llm/chat-types.ts'
import { removeModelFromSettings, type TierAssignmentDependencies } from '../tier-assignment.ts'

const REQUEST_TIMEOUT_MS = 30_000
/** Loading a large model from a slow disk takes minutes. */
const LOAD_TIMEOUT_MS = 15 * 60_000

export function requireOllamaEndpoint(registry: EndpointRegistry, name: string): Endpoint {
  const endpoint = registry.requireEndpoint(name)
  if (endpoint.settings.kind !== 'ollama')
    throw new Error(
      `Endpoint "${name}" has kind "${endpoint.settings.kind}", but this operation requires kind "ollama".`,
    )
  return endpoint
}

function resolveModelId(registry: EndpointRegistry, id: ModelId): { endpoint: Endpoint; name: string } {
  const { endpoint, model } = splitModelId(id)
  return { endpoint: requireOllamaEndpoint(registry, endpoint), name: model }
}

export async function listLoadedOllamaModels(registry: EndpointRegistry, endpointName: string): Promise<LoadedModel[]> {
  return (await requireOllamaEndpoint(registry, endpointName).listLoadedModels()) ?? []
}

/**
 * Loads the model and returns null. If it may not fit in memory and `isConfirmed` is false, returns a warning without
 * loading it.
 */
export async function loadOllamaModel(
  registry: EndpointRegistry,
  id: ModelId,
  isConfirmed: boolean,
): Promise<string | null> {
  const { endpoint, name } = resolveModelId(registry, id)
  if (!endpoint.findModel(name)) await endpoint.checkHealth()
  const model = endpoint.findModel(name)
  if (!model) throw endpoint.failure ?? new Error(`${endpoint.name} has no chat model ${name}.`)
  if (model.cloud) throw new Error(`${name} runs in Ollama's cloud, so there is nothing to load.`)
  const warning = isConfirmed || endpoint.state.zone !== 'device' ? null : getMemoryWarning(model, totalmem())
  if (!warning)
    await endpoint.runRequest(AbortSignal.timeout(LOAD_TIMEOUT_MS), (connection) => loadModel(connection, model))
  return warning
}

export function unloadOllamaModel(registry: EndpointRegistry, id: ModelId): Promise<void> {
  const { endpoint, name } = resolveModelId(registry, id)
  return endpoint.runRequest(AbortSignal.timeout(REQUEST_TIMEOUT_MS), (connection) => unloadModel(connection, name))
}

export async function deleteOllamaModel(
  { registry, settings }: TierAssignmentDependencies,
  id: ModelId,
): Promise<void> {
  const { endpoint, name } = resolveModelId(registry, id)
  try {
    await endpoint.runRequest(AbortSignal.timeout(REQUEST_TIMEOUT_MS), async (connection) => {
      // Unload first: a deleted model would stay in memory, with no list entry from which to unload it.
      const model = endpoint.findModel(name)
      if (model && !model.cloud) await unloadModel(connection, name).catch(() => {})
      await createOllamaClient(connection).delete({ model: name })
    })
  } catch (error) {
    const isMissing = error instanceof ModelError && error.code === 'missing_model'
    throw isMissing ? new Error(`${endpoint.name} has no model ${name}.`) : error
  }
  removeModelFromSettings(settings, id)
  await endpoint.checkHealth()
}
