import type { Label } from '../../../shared/labels/labels.ts'

/** Increment when a column is removed or changes its name, type or meaning. */
export const SCHEMA_VERSION = 1

/** `code` is a fixed enum value. `id` (high cardinality), `name` and `text` are arbitrary strings. */
export type ColumnType = 'id' | 'name' | 'text' | 'code' | 'time' | 'integer' | 'real' | 'boolean'

export interface ExportColumn {
  name: string
  type: ColumnType
  /** SQL expression for the stored value. */
  sql: string
}

const LABEL_COLUMN_TYPES: Record<keyof Label, ColumnType> = {
  decision: 'id',
  at: 'time',
  origin: 'code',
  conversation: 'name',
  task: 'integer',
  turn: 'id',
  message: 'id',
  role: 'name',
  role_source: 'code',
  role_probability: 'real',
  role_ms: 'real',
  route: 'name',
  tier: 'code',
  source: 'code',
  reason: 'code',
  difficulty: 'real',
  threshold: 'real',
  score: 'real',
  severity: 'real',
  spinning: 'integer',
  exploring: 'integer',
  production: 'real',
  ms: 'real',
  pii: 'boolean',
  served_tier: 'code',
  endpoint: 'name',
  model: 'name',
  zone: 'code',
  fallbacks: 'integer',
  error: 'code',
  prompt_tokens: 'integer',
  completion_tokens: 'integer',
  cached_tokens: 'integer',
  first_token_ms: 'real',
  duration_ms: 'real',
  next_severity: 'real',
  next_tests: 'code',
  next_repeat: 'boolean',
  advisor: 'code',
  latched: 'boolean',
  discarded: 'boolean',
  outcome: 'code',
  feedback: 'code',
  rerouted_to: 'name',
  retried_on: 'code',
}

export const PROMPT_COLUMN: ExportColumn = {
  name: 'prompt',
  type: 'text',
  sql: `(SELECT m.text FROM messages m JOIN conversations c ON c.id = m.conversation_id
    WHERE m.turn_id = labels.turn AND m.kind = 'user' AND c.deleted_at IS NULL AND labels.origin = 'chat'
    ORDER BY m.seq LIMIT 1)`,
}

export function getExportColumns(isTraining: boolean): ExportColumn[] {
  return [
    ...Object.entries(LABEL_COLUMN_TYPES).map(([name, type]) => ({ name, type, sql: name })),
    { name: 'schema_version', type: 'integer', sql: String(SCHEMA_VERSION) },
    ...(isTraining ? [PROMPT_COLUMN] : []),
  ]
}
