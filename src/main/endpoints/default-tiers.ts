import { totalmem } from 'node:os'
import type { EndpointRegistryState, EndpointState } from '../../shared/endpoints/endpoint-state.ts'
import { getEnabledTiers, type Settings } from '../../shared/settings/settings.ts'

/** Maximum fraction of total memory for a model's weights. The remainder is for its KV cache and other applications. */
const MAX_MEMORY_FRACTION = 0.7

export function hasNoTierModels({ tiers }: Settings): boolean {
  return tiers.efficient.models.length === 0 && tiers.capable.models.length === 0
}

/**
 * Returns the configured tier models. If there are none, selects the smallest `device` model as efficient and the
 * largest that fits in memory as capable.
 */
export function resolveTierModels(
  settings: Settings,
  endpoints: EndpointState[],
  totalMemoryBytes = totalmem(),
): EndpointRegistryState['tiers'] {
  const { efficient, capable } = settings.tiers
  if (!hasNoTierModels(settings)) return { efficient: efficient.models, capable: capable.models }

  const [smallest, ...largerModels] = endpoints
    .filter(({ zone }) => zone === 'device')
    .flatMap(({ name, models }) =>
      models.filter(({ cloud }) => !cloud).map((model) => ({ id: `${name}/${model.name}`, size: model.size ?? 0 })),
    )
    .sort((a, b) => a.size - b.size)
  const largest = largerModels.findLast(({ size }) => size <= totalMemoryBytes * MAX_MEMORY_FRACTION)
  if (smallest && largest) return { efficient: [smallest.id], capable: [largest.id] }
  const tiers: EndpointRegistryState['tiers'] = { efficient: [], capable: [] }
  if (smallest) tiers[getEnabledTiers(settings)[0] ?? 'efficient'].push(smallest.id)
  return tiers
}
