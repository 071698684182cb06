import type { ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { isWithinZone, type ServingModel, splitModelId, type Zone } from '../../shared/endpoints/models.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { ConnectionError } from '../endpoints/model-errors.ts'
import { ModelError } from '../llm/chat-types.ts'
import type { Candidate } from './candidates.ts'

interface AdmittedCandidate {
  endpoint: Endpoint
  model: ModelInfo
  served: ServingModel
}

function assertWithinZone(subject: string, zone: Zone, maxZone: Zone): void {
  if (isWithinZone(zone, maxZone)) return
  throw new ModelError('zone', `${subject} is in zone "${zone}", but this request is limited to zone "${maxZone}".`)
}

/**
 * Throws a `ModelError` unless `candidate` is within `maxZone`, reachable and lists the model. Sends no prompt text.
 */
export async function admitCandidate(
  registry: EndpointRegistry,
  candidate: Candidate,
  maxZone: Zone,
): Promise<AdmittedCandidate> {
  const modelRef = splitModelId(candidate.id)
  const endpoint = registry.getEndpoint(modelRef.endpoint)
  if (!endpoint) throw new ModelError('missing_model', `The settings have no endpoint named ${modelRef.endpoint}.`)
  assertWithinZone(`Endpoint "${endpoint.name}"`, await endpoint.resolveZone(), maxZone)

  // A model name can be remapped to a cloud model at any time, and only a refreshed model list shows that.
  const { hasAuthoritativeModelList } = endpoint.capabilities
  const needsRefresh = hasAuthoritativeModelList && (maxZone !== 'cloud' || !endpoint.findModel(modelRef.model))
  if (needsRefresh || endpoint.state.health !== 'up') await endpoint.checkHealth()
  if (registry.getEndpoint(modelRef.endpoint) !== endpoint) return admitCandidate(registry, candidate, maxZone)
  // Without an authoritative model list, a server may accept chat requests even though it rejects model listing.
  if (endpoint.failure && (hasAuthoritativeModelList || endpoint.failure instanceof ConnectionError))
    throw endpoint.failure

  const model = endpoint.findModel(modelRef.model)
  if (!model)
    throw new ModelError(
      'missing_model',
      `Endpoint "${endpoint.name}" has no chat model "${modelRef.model}". Download it first.`,
    )
  const zone = model.cloud ? 'cloud' : await endpoint.resolveZone()
  assertWithinZone(model.cloud ? `Model "${modelRef.model}"` : `Endpoint "${endpoint.name}"`, zone, maxZone)
  return {
    endpoint,
    model: { ...model, name: modelRef.model },
    served: { tier: candidate.tier, ...modelRef, zone, window: model.window },
  }
}
