import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { getOtherTier, type ModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { getEnabledTiers, type Settings } from '../../shared/settings/settings.ts'
import { ModelError } from '../llm/chat-types.ts'
import type { Target } from './types.ts'

export interface Candidate {
  id: ModelId
  tier: Tier | null
}

/** Parses a setting whose value is `efficient`, `capable` or `endpoint/model`. */
export function parseTarget(name: string, { pinned }: { pinned: boolean }): Target {
  const tier = TIERS.find((tierName) => tierName === name)
  return tier ? { tier, pinned } : { model: name }
}

/**
 * Returns the models for `target` in failover order, excluding disabled tiers. Throws a `ModelError` if there are none.
 */
export function resolveCandidates(
  target: Target,
  tiers: EndpointRegistryState['tiers'],
  settings: Settings,
): Candidate[] {
  const enabled = getEnabledTiers(settings)
  if ('model' in target) {
    const modelTiers = TIERS.filter((tier) => tiers[tier].some((id) => isSameModel(id, target.model)))
    const tier = modelTiers.find((modelTier) => enabled.includes(modelTier)) ?? null
    if (modelTiers.length === 0 || tier) return [{ id: target.model, tier }]
    throw new ModelError('disabled', `${target.model} is in the ${modelTiers[0]} tier, which is turned off.`)
  }

  const requestedTiers = target.pinned ? [target.tier] : [target.tier, getOtherTier(target.tier)]
  const candidates = requestedTiers
    .filter((tier) => enabled.includes(tier))
    .flatMap((tier) => tiers[tier].map((id) => ({ id, tier })))
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index)
  if (candidates.length > 0) return candidates

  const disabledTier = requestedTiers.find(
    (tier) => !enabled.includes(tier) && (target.pinned || tiers[tier].length > 0),
  )
  if (disabledTier)
    throw new ModelError(
      'disabled',
      `The ${disabledTier} tier is turned off${target.pinned ? '' : ', and the other has no model'}.`,
    )
  const reason = target.pinned ? `The ${target.tier} tier has no model` : 'No model is set up yet'
  throw new ModelError('missing_model', `${reason}. Add one on the Models page, or under tiers in settings.yaml.`)
}
