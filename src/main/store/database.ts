import Sqlite, { type Database as Connection, type Statement } from 'better-sqlite3'
import { Emitter } from '../../shared/util/emitter.ts'
import { BUSY_TIMEOUT_MS, openConnection } from './connection.ts'
import { getSchemaVersion } from './migrations/index.ts'
import { classifyStoreError, type StoreError } from './store-error.ts'

/** A connection to turnout.db, migrated to the current schema version. */
export class Database {
  /** Emits each `StoreError` (such as a full disk or a corrupt file) just before the failing statement throws it. */
  readonly errors = new Emitter<StoreError>()
  readonly path: string
  readonly #connection: Connection
  readonly #statements = new Map<string, Statement>()

  constructor(path: string) {
    this.path = path
    this.#connection = openConnection(path)
  }

  /** Executes `sql` with the bound `values` and returns the number of changed rows. */
  run(sql: string, ...values: unknown[]): number {
    return this.#runWithErrorMapping(() => this.#prepareStatement(sql).run(...values)).changes
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#runWithErrorMapping(() => this.#prepareStatement(sql).get(...values)) as Row | undefined
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#runWithErrorMapping(() => this.#prepareStatement(sql).all(...values)) as Row[]
  }

  iterate<Row>(sql: string, ...values: unknown[]): IterableIterator<Row> {
    return this.#connection.prepare(sql).iterate(...values) as IterableIterator<Row>
  }

  /**
   * Runs `operation` in an IMMEDIATE transaction, because upgrading a read lock to a write lock ignores the busy
   * timeout.
   */
  transaction<Result>(operation: () => Result): Result {
    return this.#runWithErrorMapping(() => this.#connection.transaction(operation).immediate())
  }

  /**
   * Checkpoints and truncates the WAL, which may still contain deleted text. Returns false immediately if a reader
   * blocks the checkpoint.
   */
  truncateWriteAheadLog(): boolean {
    this.#connection.pragma('busy_timeout = 0')
    try {
      return this.#connection.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0
    } finally {
      this.#connection.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`)
    }
  }

  get inTransaction(): boolean {
    return this.#connection.inTransaction
  }

  /** SQLite's `data_version`, which changes when another connection commits. */
  get dataVersion(): number {
    return this.#connection.pragma('data_version', { simple: true }) as number
  }

  /** Number of rows changed by this connection, including changes made by triggers. */
  get totalChanges(): number {
    return (this.get('SELECT total_changes() AS count') as { count: number }).count
  }

  /** Rewrites `user_version` with its current value, and throws if the write fails. */
  assertWritable(): void {
    this.transaction(() => this.#connection.pragma(`user_version = ${getSchemaVersion(this.#connection)}`))
  }

  close(): void {
    this.#connection.close()
  }

  #runWithErrorMapping<Result>(operation: () => Result): Result {
    try {
      return operation()
    } catch (error) {
      // Map only SQLite errors: a transaction callback may also throw I/O errors for unrelated files.
      const storeError = error instanceof Sqlite.SqliteError && classifyStoreError(error, this.path)
      if (!storeError) throw error
      this.errors.emit(storeError)
      throw storeError
    }
  }

  #prepareStatement(sql: string): Statement {
    return this.#statements.getOrInsertComputed(sql, () => this.#connection.prepare(sql))
  }
}
