import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { getTransfersDirectory, removeOrphanedFiles } from '../platform/atomic-write.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { createPidFileName } from '../platform/processes/pid-files.ts'
import { createDataDirectory } from '../store/data-directory.ts'

/**
 * Calls `operation` with an empty temporary directory, then removes it. It is created inside the data directory, so
 * it is private and on the same file system.
 */
export async function withTransferDirectory<Result>(
  dataPaths: DataPaths,
  operation: (directory: string) => Promise<Result>,
): Promise<Result> {
  createDataDirectory(dataPaths)
  removeOrphanedFiles(dataPaths.directory)
  const directory = join(getTransfersDirectory(dataPaths.directory), createPidFileName())
  mkdirSync(directory, { recursive: true })
  try {
    return await operation(directory)
  } finally {
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 })
  }
}

/**
 * Returns the real path for the output file `path`. Throws if it is not a regular file, or is the database or settings
 * file.
 */
export function resolveOutputPath(dataPaths: DataPaths, path: string): string {
  const createError = (reason: string): Error => new Error(`Can't write ${path}: ${reason}.`)
  if (!existsSync(dirname(path))) throw createError('its parent directory does not exist')
  const existing = statSync(path, { throwIfNoEntry: false })
  if (existing && !existing.isFile())
    throw createError(existing.isDirectory() ? 'it is a directory' : 'it is not a regular file')
  const target = existing ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path))
  const protectedPaths = [dataPaths.database, dataPaths.settings]
    .filter((file) => existsSync(file))
    .map((file) => realpathSync(file))
  if (protectedPaths.includes(target.replace(/-(wal|shm)$/, ''))) throw createError("it is one of Turnout's own files")
  return target
}
