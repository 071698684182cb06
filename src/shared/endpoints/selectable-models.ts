import type { Settings } from '../settings/settings.ts'
import type { EndpointRegistryState, EndpointState } from './endpoint-state.ts'
import { isSameModel } from './model-setup.ts'
import { formatModelId, type ModelId, splitModelId, TIERS, type Tier, type Zone } from './models.ts'

export interface SelectableModel {
  id: ModelId
  zone: Zone
  /** Null if the model is in no tier. */
  tier: Tier | null
  /** True if every tier that lists the model is disabled. */
  isDisabled: boolean
}

/** Returns the tier that `modelId` serves in, preferring an enabled one. */
export function getModelTier(
  modelId: ModelId,
  registry: EndpointRegistryState,
  { tiers }: Pick<Settings, 'tiers'>,
): Pick<SelectableModel, 'tier' | 'isDisabled'> {
  const modelTiers = TIERS.filter((tier) => registry.tiers[tier].some((id) => isSameModel(id, modelId)))
  const tier = modelTiers.find((candidate) => tiers[candidate].enabled) ?? modelTiers[0] ?? null
  return { tier, isDisabled: tier !== null && !tiers[tier].enabled }
}

/** Returns the models that `endpoint` lists, and the tiers' models on it if its list may be incomplete. */
export function listSelectableModels(
  endpoint: EndpointState,
  registry: EndpointRegistryState,
  settings: Pick<Settings, 'tiers'>,
): SelectableModel[] {
  const listedModels = endpoint.models.map(({ name, cloud }) => ({
    id: formatModelId({ endpoint: endpoint.name, model: name }),
    zone: cloud ? 'cloud' : endpoint.zone,
  }))
  const tierModelIds = endpoint.capabilities.hasAuthoritativeModelList ? [] : Object.values(registry.tiers).flat()
  const unlistedModels = [...new Set(tierModelIds)]
    .filter(
      (id) => splitModelId(id).endpoint === endpoint.name && !listedModels.some((model) => isSameModel(model.id, id)),
    )
    .map((id) => ({ id, zone: endpoint.zone }))
  return [...listedModels, ...unlistedModels].map((model) => ({
    ...model,
    ...getModelTier(model.id, registry, settings),
  }))
}
