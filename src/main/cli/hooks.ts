import { realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import { WORKSPACE_HOOKS_DIRECTORY } from '../hooks/hook-file.ts'
import { logStatus, printOutput } from './terminal.ts'
import { withApp } from './with-app.ts'

interface HooksCommandOptions {
  workspace?: string
}

export function listHooks({ workspace = '.' }: HooksCommandOptions): Promise<void> {
  return withApp(async ({ hooks: { loader } }) => {
    await loader.syncWithDisk(realpathSync.native(workspace))
    for (const { path, errorMessage, files } of loader.state) {
      if (errorMessage || files.length === 0) logStatus(errorMessage ?? `No hook files in "${path}".`)
      for (const { name, status, errorMessage, timings } of files) {
        printOutput(`${name}\t${status}\t${errorMessage ?? timings.map(({ kind }) => kind).join(', ')}\n`)
      }
    }
  })
}

/** Marks the current content hash of the workspace hook `file` as trusted, without executing it. */
export function trustHook(file: string, { workspace = '.' }: HooksCommandOptions): Promise<void> {
  return withApp(async ({ hooks: { loader } }) => {
    const directory = realpathSync.native(workspace)
    await loader.syncWithDisk(directory)
    const id = join(directory, WORKSPACE_HOOKS_DIRECTORY, basename(file))
    const { hash, files } = loader.getSources(id)
    loader.trustFile(id, hash)
    logStatus(`Trusted until any of these files changes:\n${files.map(({ path }) => `  ${path}`).join('\n')}`)
  })
}
