import type { Slice } from '../../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import type { LabelPage } from '../../../shared/labels/labels.ts'
import { getLabelsBySeq } from '../queries.ts'
import { getFactBit } from './facts.ts'
import { BLOCK_SIZE, LabelRowSelector } from './label-block.ts'
import type { LabelBlockCache } from './label-block-cache.ts'

export interface LabelPageQuery {
  filter: LabelFilter
  slice: Slice
  limit: number
  before?: number | undefined
}

const isInRange = (bucket: number, range: [number, number] | undefined): boolean =>
  !range || (bucket >= range[0] && bucket <= range[1])

export function getLabelPage(
  blockCache: LabelBlockCache,
  { filter, slice, limit, before = Infinity }: LabelPageQuery,
): LabelPage {
  const selector = new LabelRowSelector(filter)
  const bit = slice.fact ? getFactBit(slice.fact) : 0
  const seqs: number[] = []
  let total = 0
  for (const block of blockCache.getBlocks().toReversed()) {
    const rows = selector.selectRows(block)
    for (let index = rows.length - 1; index >= 0; index--) {
      const row = rows[index] as number
      if (((block.facts[row] as number) & bit) !== bit) continue
      if (!isInRange(block.latency[row] as number, slice.latency)) continue
      if (!isInRange(block.difficulty[row] as number, slice.difficulty)) continue
      total++
      if (seqs.length > limit) continue
      const seq = block.number * BLOCK_SIZE + (block.offset[row] as number)
      if (seq < before) seqs.push(seq)
    }
  }
  const next = seqs.length > limit ? (seqs[limit - 1] ?? null) : null
  return { labels: getLabelsBySeq(blockCache.database, seqs.slice(0, limit)), total, next }
}
