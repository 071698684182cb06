import {
  createUsageTotals,
  DIFFICULTY_BUCKET_COUNT,
  LATENCY_BUCKETS_PER_DOUBLING,
  type UsageTotals,
} from '../../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import type { Database } from '../../store/database.ts'
import { FACT_BITS_SQL } from './facts.ts'

/** Must match the shift in the triggers on the `labels` table. */
export const BLOCK_BITS = 11
export const BLOCK_SIZE = 1 << BLOCK_BITS
/** Bucket index for a null value. */
export const UNKNOWN_BUCKET = 255

/** The filterable attributes of a label, excluding its timestamp. */
export type LabelGroup = Record<'role' | 'route' | 'model' | 'origin', string | null>

/** Up to `BLOCK_SIZE` consecutive labels in columnar form. The keys are stored in `label_blocks.data`. */
export interface LabelBlock {
  number: number
  earliest: number
  latest: number
  /** Each distinct `LabelGroup` in the block, as JSON. */
  kinds: string[]
  /** Totals of timed calls per model: `ms` is generation time and `waitMs` is time to first token. */
  speeds: Map<string, UsageTotals & { waitMs: number }>
  /** Each label's `seq` modulo `BLOCK_SIZE`. */
  offset: Uint16Array
  at: Float64Array
  /** Each label's index into `kinds`. */
  kind: Uint16Array
  facts: Uint32Array
  input: Uint32Array
  output: Uint32Array
  cached: Uint32Array
  ms: Float32Array
  routingMs: Float32Array
  latency: Uint8Array
  difficulty: Uint8Array
  threshold: Uint8Array
  /** Per judge model, four numbers per call: label row index, input tokens, output tokens and duration in ms. */
  judges: Map<string, Float64Array>
}

interface LabelRow extends Omit<UsageTotals, 'calls'> {
  seq: number
  at: number
  kind: string
  model: string | null
  facts: number
  cached: number | null
  routingMs: number
  waitMs: number | null
  difficulty: number | null
  threshold: number | null
}

const MODEL_SQL = "endpoint || '/' || model"
const USAGE_COLUMNS_SQL = `${MODEL_SQL} AS model, coalesce(prompt_tokens, 0) AS input, coalesce(completion_tokens, 0) AS output,
  coalesce(duration_ms, 0) AS ms`
export const JUDGE_CALLS_SQL = `SELECT label, ${USAGE_COLUMNS_SQL} FROM usage WHERE purpose = 'judge'`
type JudgeCall = Omit<UsageTotals, 'calls'> & { label: number; model: string }

const LABEL_ROWS_SQL = `SELECT seq, at, ${USAGE_COLUMNS_SQL}, ${FACT_BITS_SQL} AS facts, cached_tokens AS cached, difficulty, threshold,
  json_object('role', role, 'route', route, 'model', ${MODEL_SQL}, 'origin', origin) AS kind,
  ms + coalesce(role_ms, 0) AS routingMs, first_token_ms AS waitMs
  FROM labels WHERE seq BETWEEN ? AND ? ORDER BY seq`

/** The epsilon compensates for floating-point error: 0.55 * 100 is slightly above 55. */
const getDifficultyBucket = (value: number | null): number =>
  value === null ? UNKNOWN_BUCKET : Math.ceil(value * DIFFICULTY_BUCKET_COUNT - 1e-9)
const getLatencyBucket = (ms: number | null): number =>
  ms === null
    ? UNKNOWN_BUCKET
    : Math.min(UNKNOWN_BUCKET - 1, Math.floor(Math.log2(Math.max(1, ms)) * LATENCY_BUCKETS_PER_DOUBLING))

export function readLabelBlock(database: Database, blockNumber: number): LabelBlock {
  const range = [blockNumber * BLOCK_SIZE, (blockNumber + 1) * BLOCK_SIZE - 1]
  const rows = database.all<LabelRow>(LABEL_ROWS_SQL, ...range)
  const kinds = [...new Set(rows.map((row) => row.kind))]
  const groupIndexes = new Map(kinds.map((kind, index) => [kind, index]))
  const rowIndexes = new Map(rows.map(({ seq }, row) => [seq, row]))
  const judgeCalls = database.all<JudgeCall>(`${JUDGE_CALLS_SQL} AND label BETWEEN ? AND ?`, ...range)
  const judges: LabelBlock['judges'] = new Map()
  for (const [model, calls] of Map.groupBy(judgeCalls, (call) => call.model)) {
    const numbers = calls.flatMap(({ label, input, output, ms }) => [rowIndexes.get(label) ?? -1, input, output, ms])
    judges.set(model, new Float64Array(numbers))
  }
  const timestamps = rows.map((row) => row.at)
  return {
    number: blockNumber,
    earliest: Math.min(...timestamps),
    latest: Math.max(...timestamps),
    kinds,
    speeds: aggregateSpeeds(rows),
    offset: new Uint16Array(rows.map((row) => row.seq % BLOCK_SIZE)),
    at: new Float64Array(timestamps),
    kind: new Uint16Array(rows.map((row) => groupIndexes.get(row.kind) ?? 0)),
    facts: new Uint32Array(rows.map((row) => row.facts)),
    input: new Uint32Array(rows.map((row) => row.input)),
    output: new Uint32Array(rows.map((row) => row.output)),
    cached: new Uint32Array(rows.map((row) => row.cached ?? 0)),
    ms: new Float32Array(rows.map((row) => row.ms)),
    routingMs: new Float32Array(rows.map((row) => row.routingMs)),
    latency: new Uint8Array(rows.map((row) => getLatencyBucket(row.waitMs))),
    difficulty: new Uint8Array(rows.map((row) => getDifficultyBucket(row.difficulty))),
    threshold: new Uint8Array(rows.map((row) => getDifficultyBucket(row.threshold))),
    judges,
  }
}

function aggregateSpeeds(rows: LabelRow[]): LabelBlock['speeds'] {
  const speeds: LabelBlock['speeds'] = new Map()
  for (const { model, output, ms, waitMs } of rows) {
    if (model === null || waitMs === null || output === 0) continue
    const speed = speeds.getOrInsertComputed(model, () => ({ ...createUsageTotals(), waitMs: 0 }))
    speed.calls++
    speed.output += output
    speed.ms += Math.max(0, ms - waitMs)
    speed.waitMs += waitMs
  }
  return speeds
}

/** Selects the same rows as the SQL from `buildFilterCondition`. */
export class LabelRowSelector {
  /** Every group resolved so far, including those that the filter excludes. */
  readonly #groups = new Map<string, { group: LabelGroup; isSelected: boolean }>()
  readonly #filter: LabelFilter
  readonly #rows = new Uint16Array(BLOCK_SIZE)

  constructor(filter: LabelFilter) {
    this.#filter = filter
  }

  /** Returns the matching row indexes in a shared buffer that the next call overwrites. */
  selectRows(block: LabelBlock): Uint16Array {
    const { from = -Infinity, to = Infinity } = this.#filter
    const selectedGroups = Uint8Array.from(block.kinds, (key) => Number(this.resolveGroup(key).isSelected))
    const { at: timestamps, kind: groupIndexes } = block
    const rows = this.#rows
    let count = 0
    if (block.latest >= from && block.earliest < to) {
      for (let row = 0; row < timestamps.length; row++) {
        const timestamp = timestamps[row] as number
        if (timestamp >= from && timestamp < to && selectedGroups[groupIndexes[row] as number]) rows[count++] = row
      }
    }
    return rows.subarray(0, count)
  }

  resolveGroup(key: string): { group: LabelGroup; isSelected: boolean } {
    return this.#groups.getOrInsertComputed(key, () => {
      const group = JSON.parse(key) as LabelGroup
      const isSelected = Object.entries(group).every(
        ([name, value]) => (this.#filter[name as keyof LabelGroup] ?? value) === value,
      )
      return { group, isSelected }
    })
  }
}
