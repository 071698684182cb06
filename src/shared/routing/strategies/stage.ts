import { z } from 'zod'
import type { RouteStrategy, StrategyContext } from '../route-strategy.ts'
import {
  expireForecast,
  type ForecastState,
  forecastOptions,
  requestForecast,
  selectTierByForecast,
  shiftBaseThreshold,
  validateForecastOptions,
} from './common/forecast.ts'
import { booleanSchema, describeOption, ratioSchema, shiftThreshold } from './common/options.ts'
import {
  areSignalsNeutral,
  getHandoffNotes,
  type HoldState,
  PICKERS,
  type SignalPolicy,
  selectTierBySignals,
  shouldKeepWarmTier,
  tierSwitchOptions,
  validateConfidenceThreshold,
} from './common/signal-policy.ts'

function getConfidenceThreshold(route: { picker: keyof typeof PICKERS; confidence_threshold?: number }): number {
  return route.confidence_threshold ?? PICKERS[route.picker].threshold
}

const stageRouteSchema = z
  .strictObject({
    type: z.literal('stage'),
    picker: describeOption(
      'Start on',
      'The tier that serves while the signals are weak.',
      z.enum(['efficient_first', 'capable_first']).default('efficient_first'),
    ),
    confidence_threshold: describeOption(
      'Signal threshold',
      'How strong the signals must be to change the tier. Left empty, it is 0.5, or 0.4 for capable_first.',
      ratioSchema.optional(),
    ),
    ...tierSwitchOptions,
    pin_tool_loop: describeOption(
      'Keep the tier through a tool loop',
      'Switch mid-turn only for a repeated failure, a critical error or a compaction.',
      booleanSchema.default(false),
    ),
    classifier: describeOption(
      'Ask a judge',
      'While the signals are weak, let a judge pick the tier.',
      booleanSchema.default(false),
    ),
    ...forecastOptions,
  })
  .superRefine((route, context) => {
    validateConfidenceThreshold(getConfidenceThreshold(route), PICKERS[route.picker].maxScore, context)
    validateForecastOptions(route, context)
  })

type StageRoute = z.output<typeof stageRouteSchema>
type StageState = HoldState & ForecastState

function createSignalPolicy({ route, state, session }: StrategyContext<StageRoute, StageState>): SignalPolicy {
  const tier = route.picker === 'efficient_first' ? 'efficient' : 'capable'
  return {
    confidenceThreshold: getConfidenceThreshold(route),
    defaultChoice: route.classifier
      ? selectTierByForecast(state, tier)
      : { tier, source: 'default', reason: 'quiet_signals' },
    switchBlockReason: route.pin_tool_loop && session.turn.stepCount > 0 ? 'tool_loop' : null,
  }
}

export const stageStrategy: RouteStrategy<typeof stageRouteSchema, StageState> = {
  schema: stageRouteSchema,
  summary: 'Follows what the tools report, call by call',
  usageHint: 'For long runs with tools. It does not weigh how hard a question is.',
  stateVersion: 1,
  optionConditions: Object.fromEntries(
    Object.keys(forecastOptions).map((key) => [key, { key: 'classifier', value: true }]),
  ),

  applyQualityBias(route, bias): StageRoute {
    // Halve the bias, because at a threshold of 0 any signal would switch the tier on every call.
    const confidenceBias = (route.picker === 'capable_first' ? bias : -bias) / 2
    return {
      ...route,
      base_threshold: shiftBaseThreshold(route, bias),
      confidence_threshold: shiftThreshold(getConfidenceThreshold(route), confidenceBias),
    }
  },

  describeThreshold: (route) =>
    `moves ${route.picker === 'capable_first' ? 'down' : 'up'} on signals above ${getConfidenceThreshold(route).toFixed(2)}`,
  createState: () => ({ remainingHoldCalls: 0, forecast: null }),
  onTurnStart: expireForecast,
  requestForecast: (context) =>
    context.route.classifier && areSignalsNeutral(context, createSignalPolicy(context))
      ? requestForecast(context)
      : null,
  selectTier: (context, inputTokens) => selectTierBySignals(context, createSignalPolicy(context), inputTokens),
  shouldKeepWarmTier,
  takeNotes: getHandoffNotes,
}
