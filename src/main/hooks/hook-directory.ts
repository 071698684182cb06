import { join } from 'node:path'
import type { HookDirectoryState } from '../../shared/chat/hooks.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { HookFile, type HookFileHost } from './hook-file.ts'
import { listHookFiles } from './hook-sources.ts'

/** A directory of hook files, either in the data directory or in one workspace. */
export class HookDirectory {
  readonly path: string
  readonly workspace: string | null
  /** Sorted in load order. */
  files: HookFile[] = []
  errorMessage: string | null = null
  readonly #host: HookFileHost
  /** Includes deleted files, because they may have in-flight calls. */
  readonly #filesByName = new Map<string, HookFile>()

  constructor(path: string, workspace: string | null, host: HookFileHost) {
    this.path = path
    this.workspace = workspace
    this.#host = host
  }

  get state(): HookDirectoryState {
    const { path, workspace, errorMessage } = this
    return { path, workspace, errorMessage, files: this.files.map((file) => file.state) }
  }

  /** Resolves when every file has either loaded or failed to load. */
  async syncWithDisk(): Promise<void> {
    const { files: previousFiles, errorMessage: previousErrorMessage } = this
    try {
      this.files = listHookFiles(this.path).map((name) => this.#getOrCreateFile(name))
      this.errorMessage = null
    } catch (error) {
      this.errorMessage = `The hooks folder can't be read: ${getErrorMessage(error)}`
    }
    const removedFiles = previousFiles.filter((file) => !this.files.includes(file))
    for (const file of removedFiles) file.unloadVersion()
    if (removedFiles.length > 0 || previousErrorMessage !== this.errorMessage) this.#host.onChange()
    await Promise.all(this.files.map((file) => file.syncWithDisk()))
  }

  async close(): Promise<void> {
    await Promise.all(this.#filesByName.values().map((file) => file.close()))
  }

  #getOrCreateFile(name: string): HookFile {
    return this.#filesByName.getOrInsertComputed(
      name,
      () => new HookFile(join(this.path, name), this.workspace !== null, this.#host),
    )
  }
}
