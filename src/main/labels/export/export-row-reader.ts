import Sqlite, { type Database as Connection } from 'better-sqlite3'
import type { ExportCounts, ExportProgress, Omission } from '../../../shared/labels/label-export.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import { buildFilterCondition } from '../filter-condition.ts'
import { PROMPT_COLUMN } from './columns.ts'

const PROGRESS_INTERVAL_ROWS = 500

const OMISSION_SQL = `CASE
  WHEN (SELECT device_only FROM conversations c WHERE c.id = labels.conversation) THEN 'device_only'
  WHEN pii THEN 'private'
  WHEN pii IS NULL THEN 'unscreened'
END`

interface RowReaderOptions {
  filter: LabelFilter
  /** Set for a training export, which omits rows with sensitive data. */
  isFlagged: ((prompt: string) => boolean) | null
  /** May throw to abort the export. */
  onProgress(progress: ExportProgress): void
}

/** Reads export rows in `seq` order from a single database snapshot. */
export class ExportRowReader {
  readonly matchingCount: number
  readonly #connection: Connection
  readonly #options: RowReaderOptions
  readonly #fromClause: string

  constructor(path: string, options: RowReaderOptions) {
    this.#options = options
    // With an index, SQLite would have to sort all rows before returning the first.
    this.#fromClause = `FROM labels NOT INDEXED WHERE ${buildFilterCondition(options.filter)}`
    this.#connection = new Sqlite(path, { readonly: true })
    // A table scan reads each page once, so a 1 MB cache is sufficient.
    this.#connection.pragma('cache_size = -1000')
    this.#connection.exec('BEGIN')
    this.matchingCount = this.#connection
      .prepare(`SELECT count(*) ${this.#fromClause}`)
      .pluck()
      .get(options.filter) as number
  }

  /** Each row starts with the values of `expressions`. */
  *readRows(expressions: string[], omitted: ExportCounts['omitted'] = {}): Generator<unknown[]> {
    const { filter, isFlagged, onProgress } = this.#options
    const selected = isFlagged ? [...expressions, OMISSION_SQL, PROMPT_COLUMN.sql] : expressions
    const statement = this.#connection.prepare(`SELECT ${selected} ${this.#fromClause} ORDER BY seq`).raw()
    let processedCount = 0
    for (const row of statement.iterate(filter) as Iterable<unknown[]>) {
      if (processedCount++ % PROGRESS_INTERVAL_ROWS === 0)
        onProgress({ done: processedCount - 1, total: this.matchingCount })
      if (isFlagged) {
        const [storedOmission, prompt] = row.slice(-2) as [Omission | null, string | null]
        const omission = storedOmission ?? (prompt && isFlagged(prompt) ? 'flagged' : null)
        if (omission) {
          omitted[omission] = (omitted[omission] ?? 0) + 1
          continue
        }
      }
      yield row
    }
  }

  close(): void {
    this.#connection.close()
  }
}
