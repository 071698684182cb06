import type { Tier } from '../../shared/endpoints/models.ts'
import {
  type AnalyticsSummary,
  DIFFICULTY_BUCKET_COUNT,
  getBucketLatencyMs,
  LATENCY_BUCKETS_PER_DOUBLING,
  type TimeUnit,
} from '../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'
import { formatDuration, formatTime } from '../ui/index.ts'
import type { ChartColumn } from './TierChart.tsx'

export const DIFFICULTY_STEPS_PER_COLUMN = 2
const LATENCY_STEPS_PER_COLUMN = LATENCY_BUCKETS_PER_DOUBLING / 3

const TICK_FORMATS: Record<TimeUnit, Intl.DateTimeFormatOptions> = {
  hour: { hour: 'numeric' },
  day: { month: 'short', day: 'numeric' },
  week: { month: 'short', day: 'numeric' },
  month: { month: 'short', year: 'numeric' },
}

const sumCounts = (counts: number[]): number => counts.reduce((total, count) => total + count, 0)

function sumCountsInRange(counts: Record<Tier, number[]>, [low, high]: [number, number]): Record<Tier, number> {
  return {
    efficient: sumCounts(counts.efficient.slice(low, high + 1)),
    capable: sumCounts(counts.capable.slice(low, high + 1)),
  }
}

export function buildTimeColumns({ periods, unit }: AnalyticsSummary, filter: LabelFilter): ChartColumn[] {
  const tickFormat = new Intl.DateTimeFormat(undefined, TICK_FORMATS[unit])
  return periods.map(({ from, to, efficient, capable }) => {
    const tick = tickFormat.format(from)
    const title = unit === 'hour' ? `The hour from ${formatTime(from)}` : unit === 'week' ? `The week of ${tick}` : tick
    const clampedRange = { from: Math.max(from, filter.from ?? from), to: Math.min(to, filter.to ?? to) }
    return { tick, efficient, capable, drillDown: { title, filter: clampedRange } }
  })
}

export function buildLatencyColumns({ latency }: AnalyticsSummary): ChartColumn[] {
  const columns = Array.from(
    { length: Math.ceil(latency.efficient.length / LATENCY_STEPS_PER_COLUMN) },
    (_, index): ChartColumn => {
      const low = index * LATENCY_STEPS_PER_COLUMN
      const range: [number, number] = [low, Math.min(low + LATENCY_STEPS_PER_COLUMN, latency.efficient.length) - 1]
      const tick = formatDuration(getBucketLatencyMs(low))
      const title = `First token in ${tick} to ${formatDuration(getBucketLatencyMs(low + LATENCY_STEPS_PER_COLUMN))}`
      return { tick, ...sumCountsInRange(latency, range), drillDown: { title, slice: { latency: range } } }
    },
  )
  const hasCalls = ({ efficient, capable }: ChartColumn): boolean => efficient + capable > 0
  return columns.slice(columns.findIndex(hasCalls), columns.findLastIndex(hasCalls) + 1)
}

export function buildDifficultyColumns({ difficulty }: AnalyticsSummary): ChartColumn[] {
  return Array.from({ length: DIFFICULTY_BUCKET_COUNT / DIFFICULTY_STEPS_PER_COLUMN }, (_, index) => {
    const low = index * DIFFICULTY_STEPS_PER_COLUMN
    const range: [number, number] = [low && low + 1, low + DIFFICULTY_STEPS_PER_COLUMN]
    const tick = (low / DIFFICULTY_BUCKET_COUNT).toFixed(2)
    const title = `Difficulty ${tick} to ${(range[1] / DIFFICULTY_BUCKET_COUNT).toFixed(2)}`
    return { tick, ...sumCountsInRange(difficulty, range), drillDown: { title, slice: { difficulty: range } } }
  })
}

/** Formats the midpoint latency of the histogram bucket that contains `quantile` (0 to 1). */
export function formatLatencyPercentile(counts: number[], quantile: number): string {
  let remainingCount = sumCounts(counts) * quantile
  if (remainingCount === 0) return '–'
  const bucketIndex = counts.findIndex((count) => {
    remainingCount -= count
    return remainingCount <= 0
  })
  return formatDuration(getBucketLatencyMs(bucketIndex + 0.5))
}
