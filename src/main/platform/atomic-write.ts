import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { createPidFileName, prunePidFiles } from './processes/pid-files.ts'
import { isProcessAlive } from './processes/process-alive.ts'

const PARTIAL_SUFFIX = '.partial'

/**
 * Returns the directory for temporary files of exports, backups and restores. Each file name includes the owner's
 * process id.
 */
export const getTransfersDirectory = (dataDirectory: string): string => join(dataDirectory, 'transfers')

/** Cleanup errors must not abort a write or mask its error. For example, the data directory's disk may be full. */
function runIgnoringErrors(operation: () => void): void {
  try {
    operation()
  } catch {}
}

/** Removes the temporary files of terminated processes, and the partial files that their marker files reference. */
export function removeOrphanedFiles(dataDirectory: string): void {
  const directory = getTransfersDirectory(dataDirectory)
  runIgnoringErrors(() => {
    for (const name of existsSync(directory) ? readdirSync(directory) : []) {
      if (!name.endsWith(PARTIAL_SUFFIX) || isProcessAlive(Number.parseInt(name, 10))) continue
      runIgnoringErrors(() => rmSync(join(readFileSync(join(directory, name), 'utf8'), `turnout-${name}`)))
    }
    prunePidFiles(directory)
  })
}

/**
 * Calls `writeContent` with a temporary path in the directory of `targetPath`, then renames that file to `targetPath`.
 */
export async function writeFileAtomically<Result>(
  dataDirectory: string,
  targetPath: string,
  writeContent: (partialPath: string) => Promise<Result>,
): Promise<Result> {
  removeOrphanedFiles(dataDirectory)
  const name = createPidFileName() + PARTIAL_SUFFIX
  const markerPath = join(getTransfersDirectory(dataDirectory), name)
  const partialPath = join(dirname(targetPath), `turnout-${name}`)
  runIgnoringErrors(() => {
    mkdirSync(dirname(markerPath), { recursive: true })
    writeFileSync(markerPath, resolve(dirname(targetPath)))
  })
  const removeTempFiles = (): void => {
    for (const file of [partialPath, markerPath]) runIgnoringErrors(() => rmSync(file))
  }
  process.once('exit', removeTempFiles)
  try {
    const result = await writeContent(partialPath)
    await rename(partialPath, targetPath)
    return result
  } catch (error) {
    if (error instanceof Error && error.message.includes(partialPath))
      error.message = error.message.replaceAll(partialPath, targetPath)
    throw error
  } finally {
    removeTempFiles()
    process.off('exit', removeTempFiles)
  }
}
