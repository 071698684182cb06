/** Tier selection by a judge's forecast, for the `classifier` and `stage` routes. */
import { z } from 'zod'
import type { Tier } from '../../../endpoints/models.ts'
import type { ForecastOptions, JudgeRequest } from '../../judge-request.ts'
import type { StrategyContext } from '../../route-strategy.ts'
import type { TierChoice } from '../../routing.ts'
import {
  addOptionIssue,
  countSchema,
  createJudgeOptions,
  describeOption,
  ratioSchema,
  shiftThreshold,
} from './options.ts'

export const forecastOptions = {
  ...createJudgeOptions(15),
  base_threshold: describeOption(
    'Chance needed',
    'The efficient tier gets a task if its chance of success is at least this.',
    ratioSchema.default(0.5),
  ),
  threshold_step: describeOption(
    'Extra for doubt',
    'Added once for an uncertain kind of task, and twice for an unsupported one.',
    ratioSchema.default(0),
  ),
  classify_trigger: describeOption(
    'Ask again',
    'For each call, for each user message, or only for a new task.',
    z.enum(['every_request', 'user_turn', 'new_session']).default('user_turn'),
  ),
  recent_turn_window: describeOption(
    'Recent messages',
    'How many of the latest messages the judge sees. With 0 it sees the first and latest requests.',
    countSchema.default(0),
  ),
}

export interface ForecastState {
  /** The forecast tier: null before the judge is called, and `none` if it returned no verdict. */
  forecast: Tier | 'none' | null
}

type ForecastContext = StrategyContext<z.output<z.ZodObject<typeof forecastOptions>>, ForecastState>

export function validateForecastOptions(
  { base_threshold, threshold_step }: ForecastOptions,
  context: z.RefinementCtx,
): void {
  // The epsilon tolerates floating-point error in sums such as 0.4 + 2 × 0.3.
  if (base_threshold + 2 * threshold_step <= 1 + 1e-9) return
  const message = `base_threshold (${base_threshold}) plus twice threshold_step (${threshold_step}) must be at most 1`
  addOptionIssue(context, 'threshold_step', message)
}

export function shiftBaseThreshold(route: ForecastOptions, bias: number): number {
  return shiftThreshold(route.base_threshold, bias, 1 - 2 * route.threshold_step)
}

/** Discards the previous turn's forecast, unless `classify_trigger` keeps it for the whole task. */
export function expireForecast({ route, state }: ForecastContext): undefined {
  if (route.classify_trigger !== 'new_session') state.forecast = null
}

/** Returns null if the stored forecast is still valid. */
export function requestForecast({ route, state }: ForecastContext): JudgeRequest<void> | null {
  if (state.forecast !== null && route.classify_trigger !== 'every_request') return null
  return {
    kind: 'forecast',
    parameters: route,
    judgeOptions: route,
    onResult({ verdict }, { aborted }): void {
      if (!aborted) state.forecast = verdict ?? 'none'
    },
  }
}

export function selectTierByForecast({ forecast }: ForecastState, fallbackTier: Tier): TierChoice {
  if (forecast === null || forecast === 'none') return { tier: fallbackTier, source: 'default', reason: 'no_verdict' }
  const reason = forecast === 'efficient' ? 'likely_solved' : 'unlikely_solved'
  return { tier: forecast, source: 'classifier', reason }
}
