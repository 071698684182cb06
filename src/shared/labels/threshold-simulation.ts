import { TIERS, type Tier } from '../endpoints/models.ts'
import { type AnalyticsSummary, computeCost, DIFFICULTY_BUCKET_COUNT } from './analytics.ts'

interface ThresholdSimulation {
  served: Record<Tier, number>
  /** Number of calls that would be reassigned to each tier. */
  moved: Record<Tier, number>
  /** Total cost including judge calls. Null if a price is missing. */
  cost: number | null
}

/**
 * Re-evaluates the stored difficulties against `threshold`. Assumes that a reassigned call has the same token counts.
 */
export function simulateThreshold(
  { facts, movable, savings, pricing }: AnalyticsSummary,
  threshold: number,
): ThresholdSimulation {
  const served = { efficient: facts.efficient, capable: facts.capable }
  const moved = { efficient: 0, capable: 0 }
  let cost = savings.cost && savings.cost.baseline - savings.cost.saved
  for (const sourceTier of TIERS) {
    for (const [bucketIndex, group] of movable[sourceTier].entries()) {
      const targetTier = bucketIndex > Math.round(threshold * DIFFICULTY_BUCKET_COUNT) ? 'capable' : 'efficient'
      if (targetTier === sourceTier || group.calls === 0) continue
      served[sourceTier] -= group.calls
      served[targetTier] += group.calls
      moved[targetTier] += group.calls
      const price = pricing.prices[pricing.primaryModels[targetTier] ?? '']
      cost = cost !== null && price ? cost + computeCost(group, price) - group.cost : null
    }
  }
  return { served, moved, cost }
}
