import { basename, dirname, extname } from 'node:path'
import type { HookFileSettings, HookFileState, HookSources, HookStatus, HookTiming } from '../../shared/chat/hooks.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { buildCommandEnvironment } from '../platform/processes/command-environment.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { readHookSources } from './hook-sources.ts'
import { HookVersion } from './hook-version.ts'
import type { HookCallback } from './hook-worker-client.ts'
import { PausableTimeout } from './pausable-timeout.ts'
import type { HookKind } from './worker-protocol.ts'

export const WORKSPACE_HOOKS_DIRECTORY = '.turnout/hooks'

/** Time that a hook may continue after the run is aborted, so it can still handle the end of the run. */
const STOP_GRACE_MS = 1000
/** Lower bound on the load timeout, because compilation can take longer than a short `hooks.timeout`. */
const MIN_LOAD_TIMEOUT_SECONDS = 5
const MAX_OUTPUT_LENGTH = 4000

export interface HookFileHost {
  settings: SettingsFile
  onChange(): void
  onOutput(file: HookFile, text: string): void
}

export interface HookCallOptions<Result> {
  input?: unknown
  onCallback?: HookCallback | undefined
  signal?: AbortSignal
  timeoutSeconds?: number
  graceMs?: number
  /** Validates the hook's return value. An exception counts as a hook failure. */
  parseResult?(result: unknown): Result
  /** Returns whether `error` only propagated through the hook, in which case it is not counted as a hook failure. */
  isPropagatedError?(error: unknown): boolean
}

/** One registered handler and the file version that registered it. */
export interface HookRegistration {
  file: HookFile
  version: HookVersion
  kind: HookKind
  index: number
}

/** Tracks a hook file across edits: its active version, load errors and call statistics. */
export class HookFile {
  readonly id: string
  readonly name: string
  readonly plugin: string
  readonly path: string
  readonly #inWorkspace: boolean
  readonly #host: HookFileHost
  readonly #timings = new Map<HookKind, HookTiming>()
  #versions: HookVersion[] = []
  #current: { version: HookVersion; releaseVersion(): void } | null = null
  /** Fingerprint of the source hash and settings that were last applied. */
  #fingerprint: string | null = null
  #loading: Promise<void> | null = null
  #needsTrust = false
  #errorMessage: string | null = null
  #lastFailure: string | null = null
  #output = ''

  constructor(path: string, inWorkspace: boolean, host: HookFileHost) {
    this.path = path
    this.id = inWorkspace ? path : basename(path)
    this.name = inWorkspace ? `${WORKSPACE_HOOKS_DIRECTORY}/${basename(path)}` : basename(path)
    this.plugin = basename(path, extname(path))
    this.#inWorkspace = inWorkspace
    this.#host = host
  }

  get settings(): HookFileSettings {
    return this.#host.settings.current.hooks.files[this.id] ?? { enabled: true, capabilities: [] }
  }

  get status(): HookStatus {
    if (!this.settings.enabled) return 'off'
    if (this.#inWorkspace && !this.settings.trusted) return 'untrusted'
    if (this.#loading) return 'loading'
    if (!this.#current) return 'blocking'
    return this.#errorMessage ? 'stale' : 'active'
  }

  /** True if the file is enabled and trusted but has no loaded version. */
  get isUnavailable(): boolean {
    return !this.#current && (this.status === 'blocking' || this.status === 'loading')
  }

  get state(): HookFileState {
    const kinds = [...new Set(this.#current?.version.kinds)]
    return {
      id: this.id,
      name: this.name,
      status: this.status,
      needsTrust: this.#needsTrust,
      errorMessage: this.#errorMessage,
      lastFailure: this.#lastFailure,
      timings: kinds.map((kind) => ({ ...this.#getTiming(kind) })),
      output: this.#output,
    }
  }

  getRegistrations(kinds: readonly HookKind[]): HookRegistration[] {
    const version = this.#current?.version
    return (
      version?.kinds.flatMap((kind, index) => (kinds.includes(kind) ? { file: this, version, kind, index } : [])) ?? []
    )
  }

  /** Loads or unloads the file to match its current content and settings. */
  async syncWithDisk(): Promise<void> {
    const { enabled, trusted } = this.settings
    const sources = this.#tryReadSources()
    const fingerprint = JSON.stringify([enabled, trusted, typeof sources === 'string' ? sources : sources.hash])
    if (fingerprint !== this.#fingerprint) {
      this.#fingerprint = fingerprint
      this.#applySources(sources)
      this.#host.onChange()
    }
    while (this.#loading) await this.#loading
  }

  /** Forces the next `syncWithDisk` to reapply the sources even if they are unchanged. */
  invalidateFingerprint(): void {
    this.#fingerprint = null
  }

  /** Called when the file is deleted. In-flight calls run to completion. */
  unloadVersion(): void {
    this.#loading = null
    this.#activateVersion(null)
    this.invalidateFingerprint()
  }

  async close(): Promise<void> {
    await Promise.all(this.#versions.map((version) => version.close()))
  }

  async callHook<Result>(
    { version, kind, index }: HookRegistration,
    context: object,
    options: HookCallOptions<Result>,
  ): Promise<Result> {
    const { input, onCallback, signal, timeoutSeconds = this.#host.settings.current.hooks.timeout } = options
    const timeout = new PausableTimeout(timeoutSeconds * 1000)
    const applyGracePeriod = (): void => timeout.limitRemainingTime(options.graceMs ?? STOP_GRACE_MS)
    if (signal?.aborted) applyGracePeriod()
    signal?.addEventListener('abort', applyGracePeriod)
    const timing = this.#getTiming(kind)
    try {
      const result = await version.callHook({ index, context, input, onCallback, timeout })
      if (!result) throw new Error(signal?.aborted ? 'it was cut short' : `it gave no answer in ${timeoutSeconds} s`)
      return options.parseResult ? options.parseResult(result.value) : (result.value as Result)
    } catch (error) {
      if (!options.isPropagatedError?.(error)) {
        timing.failureCount++
        this.#lastFailure = `${kind}: ${getErrorMessage(error)}`
      }
      throw error
    } finally {
      signal?.removeEventListener('abort', applyGracePeriod)
      timing.callCount++
      timing.totalMs += timeout.elapsedMs
      timing.maxMs = Math.max(timing.maxMs, timeout.elapsedMs)
      this.#host.onChange()
    }
  }

  #getTiming(kind: HookKind): HookTiming {
    return this.#timings.getOrInsert(kind, { kind, callCount: 0, failureCount: 0, totalMs: 0, maxMs: 0 })
  }

  /** Returns the sources, or an error message if they cannot be read. */
  #tryReadSources(): HookSources | string {
    try {
      return readHookSources(this.path)
    } catch (error) {
      return getErrorMessage(error)
    }
  }

  #applySources(sources: HookSources | string): void {
    this.#loading = null
    this.#errorMessage = null
    this.#needsTrust = this.#inWorkspace && typeof sources !== 'string' && sources.hash !== this.settings.trusted
    if (this.status === 'off' || this.status === 'untrusted') this.#activateVersion(null)
    else if (typeof sources === 'string') this.#errorMessage = sources
    // Retain the trusted version. Otherwise the agent could disable a guard hook by editing its file.
    else if (this.#needsTrust) this.#errorMessage = 'it has changed since it was trusted'
    else if (sources.hash !== this.#current?.version.hash) this.#loadVersion(sources)
  }

  #loadVersion(sources: HookSources): void {
    const { settings, onChange, onOutput } = this.#host
    const version = new HookVersion(
      { sources, restrictedDirectory: this.#inWorkspace ? dirname(sources.files[0]?.path ?? this.path) : null },
      {
        getLoadTimeoutSeconds: () => Math.max(MIN_LOAD_TIMEOUT_SECONDS, settings.current.hooks.timeout),
        getWorkerOptions: () => ({
          env: buildCommandEnvironment(settings.current, process.env.PATH ?? ''),
          onOutput: (text) => {
            this.#output = (this.#output + text).slice(-MAX_OUTPUT_LENGTH)
            onOutput(this, text)
            onChange()
          },
          onCrash: (errorMessage) => {
            this.#lastFailure = errorMessage
            onChange()
          },
        }),
      },
    )
    this.#versions = [...this.#versions.filter(({ isTerminated }) => !isTerminated), version]
    const releaseVersion = version.acquireReference()
    const completeLoad = (errorMessage: string | null): void => {
      if (this.#loading === loading) {
        this.#loading = null
        this.#errorMessage = errorMessage
        if (errorMessage === null) this.#activateVersion(version)
        onChange()
      }
      releaseVersion()
    }
    const loading: Promise<void> = version.loadHooks().then(
      () => completeLoad(null),
      (error) => completeLoad(getErrorMessage(error) || 'it threw an error'),
    )
    this.#loading = loading
  }

  #activateVersion(version: HookVersion | null): void {
    this.#current?.releaseVersion()
    this.#current = version && { version, releaseVersion: version.acquireReference() }
    this.#timings.clear()
    this.#lastFailure = null
  }
}
