import { z } from 'zod'
import { formatPercent } from '../../util/format.ts'
import type { RouteStrategy } from '../route-strategy.ts'
import {
  expireForecast,
  type ForecastState,
  forecastOptions,
  requestForecast,
  selectTierByForecast,
  shiftBaseThreshold,
  validateForecastOptions,
} from './common/forecast.ts'

const classifierRouteSchema = z
  .strictObject({ type: z.literal('classifier'), ...forecastOptions })
  .superRefine(validateForecastOptions)

export const classifierStrategy: RouteStrategy<typeof classifierRouteSchema, ForecastState> = {
  schema: classifierRouteSchema,
  summary: 'A judge forecasts whether the efficient tier will succeed',
  usageHint: 'For self-contained tasks. The forecast adds a wait before the reply.',
  stateVersion: 1,
  applyQualityBias: (route, bias) => ({ ...route, base_threshold: shiftBaseThreshold(route, bias) }),
  describeThreshold: (route) => `efficient from a ${formatPercent(route.base_threshold)} chance of success`,
  createState: () => ({ forecast: null }),
  onTurnStart: expireForecast,
  requestForecast,
  selectTier: ({ state }) => selectTierByForecast(state, 'capable'),
}
