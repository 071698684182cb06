import { existsSync, lstatSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { assertDatabaseNotInUse, createArchiveDirectory } from '../store/replace-database.ts'
import type { BackupManifest } from './backup-archive.ts'
import { withTransferDirectory } from './paths.ts'
import { runTransferJob, type TransferJobOptions } from './transfer-job.ts'

const getStagingDirectory = (dataPaths: DataPaths): string => join(dataPaths.directory, 'restore-ready')

/**
 * Moves the validated backup in `sourceDirectory` into the data directory. Returns the directory of the replaced files,
 * or null if there were none.
 */
function replaceDataFiles(dataPaths: DataPaths, sourceDirectory: string): string | null {
  assertDatabaseNotInUse(dataPaths.database)
  const pathExists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined
  const journalPaths = ['-wal', '-shm', '-journal'].map((suffix) => dataPaths.database + suffix)
  const existingPaths = [dataPaths.hooks, dataPaths.settings, ...journalPaths, dataPaths.database].filter(pathExists)
  const archiveDirectory = existingPaths.length > 0 ? createArchiveDirectory(dataPaths.database) : ''
  const moves = [
    ...existingPaths.map((path) => ({ from: path, to: join(archiveDirectory, basename(path)) })),
    ...[dataPaths.database, dataPaths.settings, dataPaths.hooks]
      .map((path) => ({ from: join(sourceDirectory, basename(path)), to: path }))
      .filter(({ from }) => pathExists(from)),
  ]
  for (const [index, { from, to }] of moves.entries()) {
    try {
      renameSync(from, to)
    } catch (error) {
      for (const move of moves.slice(0, index).reverse()) renameSync(move.to, move.from)
      throw new Error(`Can't restore: ${getErrorMessage(error)}`, { cause: error })
    }
  }
  return archiveDirectory || null
}

function runUnpackJob(file: string, targetDirectory: string, jobOptions?: TransferJobOptions): Promise<BackupManifest> {
  return runTransferJob('unpackBackup', { file, targetDirectory }, `Can't restore ${file}`, jobOptions)
}

/**
 * Restores the backup `file`; the database must not be open. Returns the directory of the replaced files, or null if
 * there were none.
 */
export function restoreBackup(dataPaths: DataPaths, file: string): Promise<string | null> {
  return withTransferDirectory(dataPaths, async (directory) => {
    await runUnpackJob(file, directory)
    return replaceDataFiles(dataPaths, directory)
  })
}

/**
 * Validates the backup `file` while the app is running and, if `confirmRestore` resolves to true, stages it for
 * `finishRestore` at the next startup.
 */
export function stageRestore(
  dataPaths: DataPaths,
  file: string,
  confirmRestore: (manifest: BackupManifest) => Promise<boolean>,
  jobOptions?: TransferJobOptions,
): Promise<boolean> {
  return withTransferDirectory(dataPaths, async (directory) => {
    if (!(await confirmRestore(await runUnpackJob(file, directory, jobOptions)))) return false
    renameSync(directory, getStagingDirectory(dataPaths))
    return true
  })
}

/**
 * Applies a staged restore; call before opening the database. The staged files are removed even on failure, so that
 * they are never applied at a later startup.
 */
export function finishRestore(dataPaths: DataPaths): void {
  const stagingDirectory = getStagingDirectory(dataPaths)
  if (!existsSync(stagingDirectory)) return
  try {
    if (existsSync(join(stagingDirectory, basename(dataPaths.database)))) replaceDataFiles(dataPaths, stagingDirectory)
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true })
  }
}
