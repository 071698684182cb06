import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite, { type Database as Connection } from 'better-sqlite3'
import { getSchemaVersion, MIGRATIONS, runMigrations, UnsupportedSchemaVersionError } from './migrations/index.ts'
import { classifyStoreError, isBusyError, StoreError, toOpenError } from './store-error.ts'
import { deleteExpiredUpgradeBackup, saveUpgradeBackup } from './upgrade-backup.ts'

export const BUSY_TIMEOUT_MS = 5000
/** A valid database file is at least as large as its header. */
const SQLITE_HEADER_BYTES = 100

/** Returns the path of the empty marker file that distinguishes a missing database from a first run. */
export const getMarkerPath = (path: string): string => `${path}.exists`

/** Returns true if the database at `path` or its marker file exists. */
export const wasDatabaseCreated = (path: string): boolean => existsSync(path) || existsSync(getMarkerPath(path))

const getFileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0

/**
 * Retries on SQLITE_BUSY: the busy timeout does not apply to this pragma, and two processes may open a new file
 * concurrently.
 */
function enableWriteAheadLog(connection: Connection): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS
  for (;;) {
    try {
      connection.pragma('journal_mode = WAL')
      return
    } catch (error) {
      if (!isBusyError(error) || Date.now() > deadline) throw error
    }
  }
}

function upgradeSchema(connection: Connection, path: string, migrations: readonly string[]): void {
  try {
    // Checkpoint after migrating, so that a copy of the database file without its WAL still contains the schema.
    if (runMigrations(connection, migrations, () => saveUpgradeBackup(path)))
      connection.pragma('wal_checkpoint(PASSIVE)')
  } catch (error) {
    if (isBusyError(error)) throw error
    throw (
      classifyStoreError(error, path) ??
      new StoreError(error instanceof UnsupportedSchemaVersionError ? 'newer' : 'upgrade', path, error)
    )
  }
}

/**
 * Opens the database at `path` and applies pending `migrations`, or throws a `StoreError`. Never recreates a missing
 * database.
 */
export function openConnection(path: string, migrations: readonly string[] = MIGRATIONS): Connection {
  let connection: Connection | undefined
  try {
    // Check the marker and WAL before the database file, because another process may be creating all three
    // concurrently.
    const hasMarker = existsSync(getMarkerPath(path))
    // SQLite would treat an empty file as a new database and delete its WAL.
    if ((hasMarker || getFileSize(`${path}-wal`) > 0) && getFileSize(path) < SQLITE_HEADER_BYTES) {
      throw new StoreError('missing', path, existsSync(path) ? 'the file is empty' : 'the file does not exist')
    }
    // Check write permission explicitly: SQLite silently falls back to read-only mode.
    for (const existingPath of [dirname(path), path].filter(existsSync)) accessSync(existingPath, constants.W_OK)

    connection = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS })
    if (hasMarker && getSchemaVersion(connection) === 0)
      throw new StoreError('damaged', path, 'schema version is 0; expected at least 1')
    enableWriteAheadLog(connection)
    connection.pragma('synchronous = NORMAL')
    connection.pragma('foreign_keys = ON')
    connection.pragma('secure_delete = ON')
    upgradeSchema(connection, path, migrations)
    if (!hasMarker) writeFileSync(getMarkerPath(path), '')
    deleteExpiredUpgradeBackup(path)
    return connection
  } catch (error) {
    connection?.close()
    throw toOpenError(error, path)
  }
}
