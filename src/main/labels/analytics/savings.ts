import {
  computeCost,
  type Pricing,
  type Saving,
  type Savings,
  type UsageTotals,
} from '../../../shared/labels/analytics.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import type { LabelBlock } from './label-block.ts'

/** Usage totals of one model in one category. The all-capable baseline has no `discarded` or `judge` calls. */
export interface ModelUsage extends UsageTotals {
  model: string
  category: 'efficient' | 'discarded' | 'capable' | 'judge'
}

export function getPricing({ endpoints, tiers }: Pick<Settings, 'endpoints' | 'tiers'>): Pricing {
  const prices: Pricing['prices'] = {}
  for (const [name, endpoint] of Object.entries(endpoints ?? {})) {
    for (const [model, modelSettings] of Object.entries(endpoint.models ?? {})) {
      if (modelSettings?.price) prices[`${name}/${model}`] = modelSettings.price
    }
  }
  return {
    prices,
    primaryModels: { efficient: tiers.efficient.models[0] ?? null, capable: tiers.capable.models[0] ?? null },
  }
}

/** The baseline counts capable-tier calls at their actual value and efficient-tier calls at `measureBaseline`. */
function compareWithBaseline(
  usages: ModelUsage[],
  measureActual: (usage: ModelUsage) => number,
  measureBaseline: (totals: UsageTotals) => number,
): Saving {
  const saving = { baseline: 0, saved: 0, judges: 0 }
  for (const usage of usages) {
    const actual = measureActual(usage)
    const baseline = usage.category === 'capable' ? actual : usage.category === 'efficient' ? measureBaseline(usage) : 0
    saving.baseline += baseline
    saving.saved += baseline - actual
    if (usage.category === 'judge') saving.judges += actual
  }
  return saving
}

/** Uses all timed calls of `model`, because a filter may exclude them. Returns null if there are none. */
function createDurationEstimator(blocks: LabelBlock[], model: string): ((totals: UsageTotals) => number) | null {
  const speeds = blocks.flatMap((block) => block.speeds.get(model) ?? [])
  if (speeds.length === 0) return null
  const sumField = (key: keyof (typeof speeds)[number]): number =>
    speeds.reduce((total, speed) => total + speed[key], 0)
  const [meanWaitMs, msPerToken] = [sumField('waitMs') / sumField('calls'), sumField('ms') / sumField('output')]
  return ({ calls, output }) => calls * meanWaitMs + output * msPerToken
}

export function computeSavings(
  usages: ModelUsage[],
  blocks: LabelBlock[],
  { prices, primaryModels: { capable } }: Pricing,
): Savings {
  const countTokens = ({ input, output }: UsageTotals): number => input + output
  const models = usages.filter(countTokens).map(({ model }) => model)
  const unpriced = [...new Set(capable ? [capable, ...models] : models)].filter((model) => !prices[model])
  const computeModelCost = (totals: UsageTotals, model: string): number =>
    computeCost(totals, prices[model] ?? { input: 0, output: 0 })
  const estimateDuration = capable === null ? null : createDurationEstimator(blocks, capable)
  return {
    tokens: compareWithBaseline(
      usages,
      (usage) => (['capable', 'judge'].includes(usage.category) ? countTokens(usage) : 0),
      countTokens,
    ),
    ms: estimateDuration && compareWithBaseline(usages, ({ ms }) => ms, estimateDuration),
    cost:
      capable === null || unpriced.length > 0
        ? null
        : compareWithBaseline(
            usages,
            (usage) => computeModelCost(usage, usage.model),
            (totals) => computeModelCost(totals, capable),
          ),
    unpriced,
  }
}
