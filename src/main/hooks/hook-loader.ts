import { join } from 'node:path'
import type { HookDirectoryState, HookSources } from '../../shared/chat/hooks.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Logger } from '../platform/logger.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { writeEditorTypes } from './editor-types.ts'
import { HookDirectory } from './hook-directory.ts'
import { type HookFile, type HookFileHost, WORKSPACE_HOOKS_DIRECTORY } from './hook-file.ts'
import { readHookSources } from './hook-sources.ts'

/**
 * Unlike a file watcher, polling handles missing directories, imports outside the directory and editors that save by
 * rename.
 */
const POLL_INTERVAL_MS = 1000
/** Throttles change events: every hook call updates the timings, and the Hooks page needs only the latest state. */
const EMIT_THROTTLE_MS = 100

/** Loads and tracks every hook directory accessed since startup. */
export class HookLoader {
  readonly changes = new Emitter<HookDirectoryState[]>()
  /** Emits the stdout and stderr output of hooks. */
  readonly output = new Emitter<{ hook: string; text: string }>()
  readonly globalDirectory: HookDirectory
  readonly #workspaceDirectories = new Map<string, HookDirectory>()
  readonly #host: HookFileHost
  readonly #log: Logger
  #pollTimer: NodeJS.Timeout | undefined
  #emitTimer: NodeJS.Timeout | undefined
  #hasWrittenTypes = false
  #isClosed = false

  constructor(directory: string, settings: SettingsFile, log: Logger) {
    this.#log = log
    this.#host = {
      settings,
      onOutput: (file, text) => this.output.emit({ hook: file.name, text }),
      onChange: () => {
        this.#emitTimer ??= setTimeout(() => {
          this.#emitTimer = undefined
          this.changes.emit(this.state)
        }, EMIT_THROTTLE_MS).unref()
      },
    }
    this.globalDirectory = new HookDirectory(directory, null, this.#host)
  }

  get state(): HookDirectoryState[] {
    return this.#listDirectories()
      .map((directory) => directory.state)
      .filter(({ workspace, files, errorMessage }) => workspace === null || files.length > 0 || errorMessage)
  }

  /** Returns the directories that apply to `workspace`, in load order, without rereading them. */
  getDirectories(workspace: string | null): HookDirectory[] {
    if (workspace === null) return [this.globalDirectory]
    const path = join(workspace, WORKSPACE_HOOKS_DIRECTORY)
    if (path === this.globalDirectory.path) return [this.globalDirectory]
    const directory = this.#workspaceDirectories.getOrInsertComputed(
      workspace,
      () => new HookDirectory(path, workspace, this.#host),
    )
    return [this.globalDirectory, directory]
  }

  /** Rereads the directories that apply to `workspace` and loads changed files. */
  async syncWithDisk(workspace: string | null): Promise<void> {
    await this.#syncDirectories(this.getDirectories(workspace))
    if (this.globalDirectory.files.length > 0) this.#writeTypes()
  }

  watchFiles(): void {
    this.#writeTypes()
    const syncAllDirectories = (): void => void this.#syncDirectories(this.#listDirectories())
    this.#pollTimer ??= setInterval(syncAllDirectories, POLL_INTERVAL_MS).unref()
    this.#host.settings.changes.subscribe(syncAllDirectories)
    syncAllDirectories()
  }

  getSources(fileId: string): HookSources {
    return readHookSources(this.#getFile(fileId).path)
  }

  /** `hash` must be the hash of the content that the user reviewed. Throws if the sources have changed since. */
  trustFile(fileId: string, hash: string): void {
    if (this.getSources(fileId).hash !== hash)
      throw new Error('The file has changed since it was shown. Read it again.')
    this.#host.settings.applyEdits([{ path: ['hooks', 'files', fileId, 'trusted'], value: hash }])
  }

  /** Reloads an unchanged file whose load error had an external cause, such as a missing package. */
  async retryLoad(fileId: string): Promise<void> {
    this.#getFile(fileId).invalidateFingerprint()
    await this.#syncDirectories(this.#listDirectories())
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearInterval(this.#pollTimer)
    await Promise.all(this.#listDirectories().map((directory) => directory.close()))
  }

  #listDirectories(): HookDirectory[] {
    return [this.globalDirectory, ...this.#workspaceDirectories.values()]
  }

  async #syncDirectories(directories: HookDirectory[]): Promise<void> {
    if (!this.#isClosed) await Promise.all(directories.map((directory) => directory.syncWithDisk()))
  }

  #getFile(fileId: string): HookFile {
    const file = this.#listDirectories()
      .flatMap(({ files }) => files)
      .find((file) => file.id === fileId)
    if (!file) throw new Error(`Unknown hook file "${fileId}".`)
    return file
  }

  #writeTypes(): void {
    if (this.#hasWrittenTypes) return
    this.#hasWrittenTypes = true
    try {
      writeEditorTypes(this.globalDirectory.path)
    } catch (error) {
      this.#log.warn(
        `Failed to write the hook type declarations to ${this.globalDirectory.path}: ${getErrorMessage(error)}`,
      )
    }
  }
}
