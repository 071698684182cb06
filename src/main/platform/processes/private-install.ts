import { existsSync, readFileSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join, relative } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { createPidFileName, prunePidFiles } from './pid-files.ts'

/** Installs into `prefix` and returns the executable's path. */
export type InstallMethod = (prefix: string) => Promise<string>

/**
 * Returns the installed executable's path, or null. The `current` file is written last, so an interrupted installation
 * is never returned.
 */
export function findPrivateInstall(directory: string): string | null {
  const pointerFile = join(directory, 'current')
  const program = existsSync(pointerFile) && join(directory, readFileSync(pointerFile, 'utf8'))
  return program && existsSync(program) ? program : null
}

/** Tries `installMethods` in order and returns the executable's path from the first that succeeds. */
export async function createPrivateInstall(
  directory: string,
  installMethods: InstallMethod[],
  signal?: AbortSignal,
): Promise<string> {
  await mkdir(directory, { recursive: true })
  prunePidFiles(directory)
  const errorMessages: string[] = []
  for (const runInstall of installMethods) {
    // Environments are not relocatable, so each attempt installs into its own permanent directory.
    const prefix = join(directory, createPidFileName())
    try {
      const program = await runInstall(prefix)
      await writeFileAtomic(join(directory, 'current'), relative(directory, program))
      return program
    } catch (error) {
      await rm(prefix, { recursive: true, force: true, maxRetries: 3 })
      signal?.throwIfAborted()
      errorMessages.push(getErrorMessage(error))
    }
  }
  throw new Error(errorMessages.join('\n'))
}
