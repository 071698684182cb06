import { type ModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import { hasNoTierModels } from '../endpoints/default-tiers.ts'

/** The key used for the role learner and for settings that configure no model. */
export const NO_MODEL_PAIR = ''

/** Returns a key with one model per tier: the entry in `servedModels`, or else the tier's first configured model. */
export function getModelPairKey(settings: Settings, servedModels: Partial<Record<Tier, ModelId>> = {}): string {
  if (hasNoTierModels(settings)) return NO_MODEL_PAIR
  return TIERS.map((tier) => servedModels[tier] ?? settings.tiers[tier].models[0] ?? 'none').join(' → ')
}
