import { z } from 'zod'
import type { RouteSchema, RouteStrategy } from './route-strategy.ts'
import { ROUTE_STRATEGIES } from './strategies/index.ts'

const [firstStrategy, ...otherStrategies] = ROUTE_STRATEGIES

export const routeSchema = z.discriminatedUnion('type', [
  firstStrategy.schema,
  ...otherStrategies.map(({ schema }) => schema),
])
export type Route = z.infer<typeof routeSchema>

/** A strategy as its callers see it: its state is opaque. */
export type AnyRouteStrategy = RouteStrategy<RouteSchema, unknown, Route>

const STRATEGIES_BY_TYPE = Object.fromEntries(
  ROUTE_STRATEGIES.map((strategy) => [strategy.schema.shape.type.value, strategy]),
) as Record<Route['type'], AnyRouteStrategy>

export function getRouteStrategy(type: Route['type']): AnyRouteStrategy {
  return STRATEGIES_BY_TYPE[type]
}

/** One route per route type, named after the type and using its default options. */
export const BUILT_IN_ROUTES: Record<string, Route> = Object.fromEntries(
  Object.keys(STRATEGIES_BY_TYPE).map((type) => [type, routeSchema.parse({ type })]),
)
