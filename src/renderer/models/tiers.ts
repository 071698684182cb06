import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { getOtherTier, type ModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { editSettings, useSettingsState } from '../state/settings.ts'

export const TIER_HINTS: Record<Tier, string> = {
  efficient: 'Quick answers to everyday messages',
  capable: 'Hard questions, proofs and design',
}

export function getModelTiers(registry: EndpointRegistryState, id: ModelId): Tier[] {
  return TIERS.filter((tier) => registry.tiers[tier].some((entry) => isSameModel(entry, id)))
}

/**
 * Sets the models of `tier`. An explicit model disables automatic selection, so the other tier's automatically selected
 * models are persisted too.
 */
export function setTierModels(registry: EndpointRegistryState, tier: Tier, models: ModelId[]): Promise<boolean> {
  const oppositeTier = getOtherTier(tier)
  const isAutoSelected =
    useSettingsState.getState()?.settings.tiers[oppositeTier].models.length !== registry.tiers[oppositeTier].length
  return editSettings(
    { path: ['tiers', tier, 'models'], value: models },
    ...(isAutoSelected ? [{ path: ['tiers', oppositeTier, 'models'], value: registry.tiers[oppositeTier] }] : []),
  )
}
