import { inspect } from 'node:util'
import { z } from 'zod'
import { splitModelId, TIERS } from '../../shared/endpoints/models.ts'
import { modelIdSchema, type Settings } from '../../shared/settings/settings.ts'
import type { RouteOverride } from './api.ts'

const overrideSchema = z.union([z.strictObject({ tier: z.enum(TIERS) }), z.strictObject({ model: modelIdSchema })])

/** Returns null if `result` is falsy. Throws if it is malformed or specifies a disabled tier or an unknown endpoint. */
export function parseRouteOverride(result: unknown, { tiers, endpoints }: Settings): RouteOverride | null {
  if (!result) return null
  const { data } = overrideSchema.safeParse(result)
  if (!data)
    throw new Error(
      `expected { tier: 'efficient' }, { tier: 'capable' }, { model: 'endpoint/model' } or undefined, received ${inspect(result, { breakLength: Infinity, maxStringLength: 100 })}`,
    )
  if ('tier' in data && !tiers[data.tier].enabled)
    throw new Error(`tier "${data.tier}" is disabled (tiers.${data.tier}.enabled is false)`)
  if ('model' in data && endpoints && !Object.hasOwn(endpoints, splitModelId(data.model).endpoint)) {
    throw new Error(
      `model "${data.model}" names an unknown endpoint; expected one of: ${Object.keys(endpoints).join(', ')}`,
    )
  }
  return data
}
