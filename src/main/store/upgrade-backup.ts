import { closeSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { getSchemaVersion, MIGRATIONS } from './migrations/index.ts'

/**
 * Allows time to detect a faulty migration, but is finite because the backup retains data deleted after the upgrade.
 */
const RETENTION_MS = 30 * 24 * 60 * 60 * 1000

export const getUpgradeBackupPath = (path: string): string => `${path}.before-upgrade`

function withReadOnlyConnection<Result>(path: string, operation: (connection: Sqlite.Database) => Result): Result {
  const connection = new Sqlite(path, { readonly: true })
  try {
    return operation(connection)
  } finally {
    connection.close()
  }
}

/** Copies the database with VACUUM INTO, which omits unused page space that may contain deleted text. */
export function vacuumIntoFile(sourcePath: string, targetPath: string): void {
  withReadOnlyConnection(sourcePath, (source) => source.prepare('VACUUM INTO ?').run(targetPath))
}

/**
 * Replaces the previous backup atomically, after the new file is complete and synced. The caller must hold the write
 * lock.
 */
export function saveUpgradeBackup(path: string): void {
  const partialPath = `${getUpgradeBackupPath(path)}.partial`
  const removePartialFiles = (): void => {
    for (const file of [partialPath, `${partialPath}-journal`]) rmSync(file, { force: true })
  }
  removePartialFiles()
  try {
    vacuumIntoFile(path, partialPath)
    const descriptor = openSync(partialPath, 'r+')
    try {
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(partialPath, getUpgradeBackupPath(path))
  } finally {
    removePartialFiles()
  }
}

export function deleteExpiredUpgradeBackup(path: string): void {
  const stats = statSync(getUpgradeBackupPath(path), { throwIfNoEntry: false })
  if (stats && Date.now() - stats.mtimeMs > RETENTION_MS) rmSync(getUpgradeBackupPath(path), { force: true })
}

/**
 * Returns the backup's modification time, or null if it is missing, unreadable or has an unsupported schema version.
 */
export function getUpgradeBackupTime(path: string): number | null {
  try {
    const schemaVersion = withReadOnlyConnection(getUpgradeBackupPath(path), getSchemaVersion)
    return schemaVersion > 0 && schemaVersion <= MIGRATIONS.length ? statSync(getUpgradeBackupPath(path)).mtimeMs : null
  } catch {
    return null
  }
}
