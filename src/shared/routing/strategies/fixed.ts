import { z } from 'zod'
import type { Tier } from '../../endpoints/models.ts'
import type { RouteStrategy } from '../route-strategy.ts'

/** Creates the route type that is named after `tier` and always selects it. */
function createFixedStrategy<Name extends Tier>(
  tier: Name,
  usageHint: string,
): RouteStrategy<z.ZodObject<{ type: z.ZodLiteral<Name> }, z.core.$strict>, null> {
  return {
    schema: z.strictObject({ type: z.literal(tier) }),
    summary: `Always the ${tier} tier`,
    usageHint,
    isFixed: true,
    stateVersion: 1,
    createState: () => null,
    selectTier: () => ({ tier, source: 'default', reason: 'fixed_route' }),
  }
}

export const efficientStrategy = createFixedStrategy('efficient', 'For roles where speed matters most.')
export const capableStrategy = createFixedStrategy('capable', 'For roles where quality matters most.')
