import { copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { getMarkerPath, openConnection } from './connection.ts'
import { getUpgradeBackupPath } from './upgrade-backup.ts'

const LOCK_TIMEOUT_MS = 1000
const MIN_PAGE_BYTES = 512

/** Throws if another connection has `databasePath` open. In WAL mode, even an idle connection holds a shared lock. */
export function assertDatabaseNotInUse(databasePath: string): void {
  // SQLite would treat a smaller file as a new database, overwrite it and delete its WAL.
  if ((statSync(databasePath, { throwIfNoEntry: false })?.size ?? 0) < MIN_PAGE_BYTES) return
  let connection: Sqlite.Database | undefined
  try {
    connection = new Sqlite(databasePath, { timeout: LOCK_TIMEOUT_MS })
    connection.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT')
  } catch (error) {
    // Any error other than SQLITE_BUSY indicates a corrupt database, which must not block a restore.
    if (!(error as { code?: string }).code?.startsWith('SQLITE_BUSY')) return
    throw new Error(
      "Can't replace the database: another Turnout process has it open. Close that window or command first.",
    )
  } finally {
    connection?.close()
  }
}

/** Creates a uniquely named directory for replaced files under `set-aside`, next to `databasePath`. */
export function createArchiveDirectory(databasePath: string): string {
  const archiveRoot = join(dirname(databasePath), 'set-aside')
  mkdirSync(archiveRoot, { recursive: true })
  return mkdtempSync(join(archiveRoot, `${new Date().toISOString().slice(0, 10)}-`))
}

/**
 * Moves the database files to a new archive directory and returns its path. Then opens the file that `writeReplacement`
 * creates at `path`, or a new database. Rolls back on failure. All connections must be closed first.
 */
export async function replaceDatabase(path: string, writeReplacement?: () => unknown): Promise<string> {
  assertDatabaseNotInUse(path)
  const archiveDirectory = createArchiveDirectory(path)
  const getArchivedPath = (file: string): string => join(archiveDirectory, basename(file))
  // Move the marker last, so that a crash during the move leads to the recovery screen on the next startup.
  const files = [path, `${path}-wal`, `${path}-shm`, getMarkerPath(path)]
  const movedFiles: string[] = []
  let areAllFilesMoved = false
  try {
    for (const file of files.filter(existsSync)) {
      renameSync(file, getArchivedPath(file))
      movedFiles.push(file)
    }
    areAllFilesMoved = true
    await writeReplacement?.()
    openConnection(path).close()
    return archiveDirectory
  } catch (error) {
    if (areAllFilesMoved) for (const file of files) rmSync(file, { force: true })
    for (const file of movedFiles) renameSync(getArchivedPath(file), file)
    rmdirSync(archiveDirectory)
    throw error
  }
}

export function restoreUpgradeBackup(path: string): Promise<string> {
  return replaceDatabase(path, () => copyFileSync(getUpgradeBackupPath(path), path))
}
