import { z } from 'zod'
import type { Tier } from '../endpoints/models.ts'

/** Boolean properties of a decision. Each is counted and can be used to filter the label list. */
export const FACTS = [
  'efficient',
  'capable',
  'completed',
  'stopped',
  'failed',
  'interrupted',
  'tested',
  'passed',
  'escalated',
  'reviewed',
  'redo',
  'corrected',
  'liked',
  'disliked',
  'fallback',
  'cacheKnown',
  'cacheHit',
  'privateDevice',
  'privateCampus',
  'privateCloud',
  'discarded',
  'movable',
] as const
export type Fact = (typeof FACTS)[number]

/** Difficulty bucket `n` covers the range `((n - 1) / 100, n / 100]`. */
export const DIFFICULTY_BUCKET_COUNT = 100
/** Buckets per doubling of first-token latency, so each is about 6% wide. */
export const LATENCY_BUCKETS_PER_DOUBLING = 12

export function getBucketLatencyMs(bucket: number): number {
  return 2 ** (bucket / LATENCY_BUCKETS_PER_DOUBLING)
}

const bucketRangeSchema = z.tuple([z.int(), z.int()])

/** The selected chart segment. Bucket ranges are inclusive. */
export const sliceSchema = z.strictObject({
  fact: z.enum(FACTS).optional(),
  latency: bucketRangeSchema.optional(),
  difficulty: bucketRangeSchema.optional(),
})
export type Slice = z.infer<typeof sliceSchema>

/** Price per million tokens. */
export interface Price {
  input: number
  output: number
}

export interface Pricing {
  /** Keyed by `endpoint/model`. */
  prices: Record<string, Price>
  /** Each tier's first model. The capable tier's is the savings baseline. */
  primaryModels: Record<Tier, string | null>
}

export interface UsageTotals {
  calls: number
  input: number
  output: number
  ms: number
}

export function createUsageTotals(): UsageTotals {
  return { calls: 0, input: 0, output: 0, ms: 0 }
}

export function computeCost({ input, output }: Pick<UsageTotals, 'input' | 'output'>, price: Price): number {
  return (input * price.input + output * price.output) / 1e6
}

export interface Saving {
  /** Estimated total if every call had used the capable tier. */
  baseline: number
  /** Net of judge calls. Negative when routing used more than `baseline`. */
  saved: number
  judges: number
}

export interface Savings {
  tokens: Saving
  /** Null until the baseline model has a timed call. */
  ms: Saving | null
  /** Null when there is no baseline model or `unpriced` is not empty. */
  cost: Saving | null
  unpriced: string[]
}

export type TimeUnit = 'hour' | 'day' | 'week' | 'month'
type TierShare = Record<Tier, number> & { decisions: number }
export type Dimension = 'role' | 'route' | 'model'

/**
 * Usage of the calls in one difficulty bucket whose tier was selected by the threshold. `cost` is their actual cost.
 */
export type ThresholdRoutedUsage = Omit<UsageTotals, 'ms'> & { cost: number }

export interface AnalyticsSummary {
  /** Total label count, ignoring the filter. */
  stored: number
  /** Available filter values per dimension. */
  choices: Record<Dimension, string[]>
  decisions: number
  facts: Record<Fact, number>
  meanRoutingMs: number | null
  /** Prompt tokens of the calls that reported cache usage, and how many of those tokens were cached. */
  cache: { input: number; cached: number }
  unit: TimeUnit
  periods: (TierShare & { from: number; to: number })[]
  shares: Record<Dimension, (TierShare & { name: string })[]>
  /** Call count per bucket. */
  latency: Record<Tier, number[]>
  difficulty: Record<Tier, number[]>
  movable: Record<Tier, ThresholdRoutedUsage[]>
  /** The threshold of the newest decision that has one. */
  threshold: number | null
  savings: Savings
  pricing: Pricing
}
