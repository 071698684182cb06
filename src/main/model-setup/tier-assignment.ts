import { isDeepStrictEqual } from 'node:util'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { type ModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { getEnabledTiers } from '../../shared/settings/settings.ts'
import { hasNoTierModels } from '../endpoints/default-tiers.ts'
import { createTierEdits } from '../endpoints/endpoint-edits.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import type { SettingsFile } from '../settings/settings-file.ts'

type TierModels = EndpointRegistryState['tiers']

export interface TierAssignmentDependencies {
  settings: SettingsFile
  registry: EndpointRegistry
}

function writeTiers(settings: SettingsFile, getTierModels: (tier: Tier) => ModelId[]): void {
  const edits = createTierEdits(settings.current, getTierModels)
  if (edits.length > 0) settings.applyEdits(edits)
}

/** Inserts `id` first in `tier`. Without `tier`, assigns it to the first empty enabled tier, if there is one. */
export function assignModelToTier(
  { settings, registry }: TierAssignmentDependencies,
  id: ModelId,
  previousTiers: TierModels,
  tier?: Tier,
): void {
  // Configuring any model disables automatic selection, so the previously selected models are written too.
  const baseTiers = hasNoTierModels(settings.current) ? previousTiers : registry.state.tiers
  const isAssigned = TIERS.some((candidateTier) => baseTiers[candidateTier].some((otherId) => isSameModel(otherId, id)))
  const targetTier =
    tier ??
    (isAssigned
      ? undefined
      : getEnabledTiers(settings.current).find((candidateTier) => baseTiers[candidateTier].length === 0))
  if (!targetTier && isDeepStrictEqual(baseTiers, registry.state.tiers)) return
  writeTiers(settings, (candidateTier) =>
    candidateTier === targetTier
      ? [id, ...baseTiers[candidateTier].filter((otherId) => !isSameModel(otherId, id))]
      : baseTiers[candidateTier],
  )
}

/** Removes `id` from the tiers and from `multi_role_router.classifier`. */
export function removeModelFromSettings(settings: SettingsFile, id: ModelId): void {
  const { tiers, multi_role_router: router } = settings.current
  writeTiers(settings, (tier) => tiers[tier].models.filter((otherId) => !isSameModel(otherId, id)))
  if (isSameModel(router.classifier, id)) settings.applyEdits([{ path: ['multi_role_router', 'classifier'] }])
}
