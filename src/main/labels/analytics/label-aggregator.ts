import {
  type AnalyticsSummary,
  DIFFICULTY_BUCKET_COUNT,
  FACTS,
  type Price,
  type ThresholdRoutedUsage,
  type UsageTotals,
} from '../../../shared/labels/analytics.ts'
import { getFactBit } from './facts.ts'
import { type LabelBlock, type LabelGroup, UNKNOWN_BUCKET } from './label-block.ts'

const EFFICIENT = getFactBit('efficient')
const CAPABLE = getFactBit('capable')
const DISCARDED = getFactBit('discarded')
const MOVABLE = getFactBit('movable')
const CACHE_KNOWN = getFactBit('cacheKnown')
/** The fact bitmask is counted in two halves, because a table of bit patterns is faster than a loop over bits. */
const HALF_FACT_COUNT = Math.ceil(FACTS.length / 2)

/**
 * Adds one call to `row` of `sums`, whose columns are call count, `input`, `output` and `extra`. A typed array avoids
 * the V8 deoptimizations that occur when object fields change from small integers to doubles, which slow the first
 * summary severalfold.
 */
export function accumulateCall(sums: Float64Array, row: number, input: number, output: number, extra: number): void {
  const offset = 4 * row
  sums[offset] = (sums[offset] as number) + 1
  sums[offset + 1] = (sums[offset + 1] as number) + input
  sums[offset + 2] = (sums[offset + 2] as number) + output
  sums[offset + 3] = (sums[offset + 3] as number) + extra
}

export function readUsageTotals(sums: Float64Array, row: number): UsageTotals {
  const [calls = 0, input = 0, output = 0, ms = 0] = sums.subarray(4 * row)
  return { calls, input, output, ms }
}

function incrementCount(counts: Uint32Array, index: number): void {
  counts[index] = (counts[index] as number) + 1
}

export const USAGE_CATEGORIES = ['efficient', 'discarded', 'capable'] as const

/** Totals for the labels of one `LabelGroup`. */
export class LabelGroupTotals {
  decisionCount = 0
  readonly group: LabelGroup
  readonly price: Float64Array
  /** One row per entry of `USAGE_CATEGORIES`. The fourth column is duration in ms. */
  readonly sums = new Float64Array(4 * USAGE_CATEGORIES.length)

  constructor(group: LabelGroup, { input, output }: Price = { input: 0, output: 0 }) {
    this.group = group
    this.price = Float64Array.of(input, output)
  }
}

class TierHistograms {
  readonly latency = new Uint32Array(UNKNOWN_BUCKET + 1)
  readonly difficulty = new Uint32Array(UNKNOWN_BUCKET + 1)
  /** One row per difficulty bucket. The fourth column is cost. */
  readonly movableSums = new Float64Array(4 * (DIFFICULTY_BUCKET_COUNT + 1))

  get movable(): ThresholdRoutedUsage[] {
    return Array.from({ length: DIFFICULTY_BUCKET_COUNT + 1 }, (_, bucket) => {
      const { ms: cost, ...totals } = readUsageTotals(this.movableSums, bucket)
      return { ...totals, cost }
    })
  }
}

/** Aggregates selected block rows. The loop in `add` runs once per label, so it must not allocate. */
export class LabelAggregator {
  readonly efficient = new TierHistograms()
  readonly capable = new TierHistograms()
  threshold = UNKNOWN_BUCKET
  /** Columns: decision count, input tokens of calls that report cache usage, cached tokens and routing time in ms. */
  readonly #totals = new Float64Array(4)
  readonly #bitPatternCounts = [new Uint32Array(1 << HALF_FACT_COUNT), new Uint32Array(1 << HALF_FACT_COUNT)] as const
  readonly #periods: AnalyticsSummary['periods']

  constructor(periods: AnalyticsSummary['periods']) {
    this.#periods = periods
  }

  get totals(): Pick<AnalyticsSummary, 'decisions' | 'meanRoutingMs' | 'cache'> {
    const [decisions = 0, input = 0, cached = 0, routingMs = 0] = this.#totals
    return { decisions, meanRoutingMs: decisions > 0 ? routingMs / decisions : null, cache: { input, cached } }
  }

  get facts(): AnalyticsSummary['facts'] {
    const counts = FACTS.map((fact, bit) => {
      const mask = 1 << (bit % HALF_FACT_COUNT)
      const patterns = this.#bitPatternCounts[bit < HALF_FACT_COUNT ? 0 : 1]
      return [fact, patterns.reduce((sum, count, pattern) => (pattern & mask ? sum + count : sum), 0)]
    })
    return Object.fromEntries(counts)
  }

  /** `groupTotals` is indexed like `block.kinds`. */
  add(block: LabelBlock, rows: Uint16Array, groupTotals: LabelGroupTotals[]): void {
    const { efficient, capable } = this
    const low = this.#bitPatternCounts[0]
    const high = this.#bitPatternCounts[1]
    let period = this.#periods[0] as AnalyticsSummary['periods'][number]
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as number
      const facts = block.facts[row] as number
      const timestamp = block.at[row] as number
      if (timestamp < period.from || timestamp >= period.to) period = this.#findPeriod(timestamp)
      const totals = groupTotals[block.kind[row] as number] as LabelGroupTotals
      const input = block.input[row] as number
      const output = block.output[row] as number
      period.decisions++
      totals.decisionCount++
      incrementCount(low, facts & ((1 << HALF_FACT_COUNT) - 1))
      incrementCount(high, facts >> HALF_FACT_COUNT)
      const cacheReportedInput = facts & CACHE_KNOWN ? input : 0
      accumulateCall(this.#totals, 0, cacheReportedInput, block.cached[row] as number, block.routingMs[row] as number)
      if (block.threshold[row] !== UNKNOWN_BUCKET) this.threshold = block.threshold[row] as number
      if (!(facts & (EFFICIENT | CAPABLE))) continue

      const tier = facts & CAPABLE ? capable : efficient
      const difficulty = block.difficulty[row] as number
      if (facts & CAPABLE) period.capable++
      else period.efficient++
      accumulateCall(
        totals.sums,
        facts & CAPABLE ? 2 : facts & DISCARDED ? 1 : 0,
        input,
        output,
        block.ms[row] as number,
      )
      incrementCount(tier.latency, block.latency[row] as number)
      incrementCount(tier.difficulty, difficulty)
      if (!(facts & MOVABLE)) continue
      const cost = (input * (totals.price[0] as number) + output * (totals.price[1] as number)) / 1e6
      accumulateCall(tier.movableSums, difficulty, input, output, cost)
    }
  }

  #findPeriod(timestamp: number): AnalyticsSummary['periods'][number] {
    return this.#periods.find(({ to }) => timestamp < to) as AnalyticsSummary['periods'][number]
  }
}
