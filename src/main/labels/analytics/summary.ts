import {
  type AnalyticsSummary,
  DIFFICULTY_BUCKET_COUNT,
  type Dimension,
  type Pricing,
} from '../../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import { buildFilterCondition } from '../filter-condition.ts'
import {
  accumulateCall,
  LabelAggregator,
  LabelGroupTotals,
  readUsageTotals,
  USAGE_CATEGORIES,
} from './label-aggregator.ts'
import { BLOCK_SIZE, JUDGE_CALLS_SQL, type LabelBlock, LabelRowSelector, UNKNOWN_BUCKET } from './label-block.ts'
import type { LabelBlockCache } from './label-block-cache.ts'
import { createPeriods } from './periods.ts'
import { computeSavings, type ModelUsage } from './savings.ts'

export function summarizeLabels(blockCache: LabelBlockCache, filter: LabelFilter, pricing: Pricing): AnalyticsSummary {
  const blocks = blockCache.getBlocks()
  const firstTimestamp = Math.max(filter.from ?? -Infinity, Math.min(...blocks.map(({ earliest }) => earliest)))
  const lastTimestamp = Math.min((filter.to ?? Infinity) - 1, Math.max(...blocks.map(({ latest }) => latest)))
  const { unit, periods } = createPeriods(firstTimestamp, lastTimestamp)
  const selector = new LabelRowSelector(filter)
  const aggregator = new LabelAggregator(periods)
  const totalsByGroup = new Map<string, LabelGroupTotals>()
  const getGroupTotals = (key: string): LabelGroupTotals =>
    totalsByGroup.getOrInsertComputed(key, () => {
      const { group } = selector.resolveGroup(key)
      return new LabelGroupTotals(group, pricing.prices[group.model ?? ''])
    })
  const usages = getUnattributedJudgeUsage(blockCache, filter)
  for (const block of blocks) {
    const rows = selector.selectRows(block)
    aggregator.add(block, rows, block.kinds.map(getGroupTotals))
    usages.push(...sumJudgeUsage(block, rows))
  }
  const groupTotals = [...totalsByGroup.values()]
  for (const { group, sums } of groupTotals) {
    for (const [row, category] of USAGE_CATEGORIES.entries()) {
      if (group.model !== null) usages.push({ ...readUsageTotals(sums, row), model: group.model, category })
    }
  }
  const { efficient, capable } = aggregator
  const getHistograms = (name: 'latency' | 'difficulty', bucketCount: number): AnalyticsSummary['latency'] => ({
    efficient: [...efficient[name].subarray(0, bucketCount)],
    capable: [...capable[name].subarray(0, bucketCount)],
  })
  return {
    stored: blocks.reduce((sum, { at }) => sum + at.length, 0),
    choices: mapDimensions((name) => [...new Set(groupTotals.flatMap(({ group }) => group[name] ?? []))].sort()),
    ...aggregator.totals,
    facts: aggregator.facts,
    unit,
    periods,
    shares: mapDimensions((name) => computeShares(groupTotals, name)),
    latency: getHistograms('latency', UNKNOWN_BUCKET),
    difficulty: getHistograms('difficulty', DIFFICULTY_BUCKET_COUNT + 1),
    movable: { efficient: efficient.movable, capable: capable.movable },
    threshold: aggregator.threshold === UNKNOWN_BUCKET ? null : aggregator.threshold / DIFFICULTY_BUCKET_COUNT,
    savings: computeSavings(usages, blocks, pricing),
    pricing,
  }
}

function mapDimensions<Value>(getValue: (name: Dimension) => Value): Record<Dimension, Value> {
  return { role: getValue('role'), route: getValue('route'), model: getValue('model') }
}

function computeShares(groupTotals: LabelGroupTotals[], dimension: Dimension): AnalyticsSummary['shares'][Dimension] {
  const shares = new Map<string, AnalyticsSummary['shares'][Dimension][number]>()
  for (const { group, decisionCount, sums } of groupTotals) {
    const name = group[dimension]
    if (name === null || decisionCount === 0) continue
    const share = shares.getOrInsert(name, { name, decisions: 0, efficient: 0, capable: 0 })
    share.decisions += decisionCount
    for (const [row, category] of USAGE_CATEGORIES.entries())
      share[category === 'capable' ? category : 'efficient'] += readUsageTotals(sums, row).calls
  }
  return [...shares.values()].sort((a, b) => b.decisions - a.decisions)
}

function sumJudgeUsage(block: LabelBlock, rows: Uint16Array): ModelUsage[] {
  if (block.judges.size === 0 || rows.length === 0) return []
  const selectedRows = new Uint8Array(BLOCK_SIZE)
  for (let index = 0; index < rows.length; index++) selectedRows[rows[index] as number] = 1
  return [...block.judges].map(([model, numbers]) => {
    const sums = new Float64Array(4)
    for (let offset = 0; offset < numbers.length; offset += 4) {
      if (!selectedRows[numbers[offset] as number]) continue
      accumulateCall(
        sums,
        0,
        numbers[offset + 1] as number,
        numbers[offset + 2] as number,
        numbers[offset + 3] as number,
      )
    }
    return { ...readUsageTotals(sums, 0), model, category: 'judge' }
  })
}

/** Judge calls without a label have only a timestamp, so any other filter field excludes them. */
function getUnattributedJudgeUsage(
  { database }: LabelBlockCache,
  { from, to, ...otherFilters }: LabelFilter,
): ModelUsage[] {
  if (Object.values(otherFilters).some((value) => value !== undefined)) return []
  return database.all<ModelUsage>(
    `SELECT model, 'judge' AS category, count(*) AS calls, sum(input) AS input, sum(output) AS output, sum(ms) AS ms
     FROM (${JUDGE_CALLS_SQL} AND label IS NULL AND ${buildFilterCondition({ from, to })}) GROUP BY model`,
    { from, to },
  )
}
