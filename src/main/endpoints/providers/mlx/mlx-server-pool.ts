import { EventEmitter, once } from 'node:events'
import { totalmem } from 'node:os'
import { fitsInMemory } from '../../../../shared/endpoints/memory-estimate.ts'
import type { MlxServerState } from '../../../../shared/endpoints/mlx-state.ts'
import { Emitter } from '../../../../shared/util/emitter.ts'
import { ModelError } from '../../../llm/chat-types.ts'
import type { Logger } from '../../../platform/logger.ts'
import { raceWithAbort } from '../../../util/timing.ts'
import type { MlxProcess } from './mlx-process.ts'
import { INITIAL_BACKOFF_MS, MlxServer } from './mlx-server.ts'
import type { CachedMlxModel } from './model-cache.ts'
import { TokenCounter } from './token-counter.ts'

const MAX_LOG_LINES = 500
const MAX_LINE_LENGTH = 1000
/** `setTimeout` fires immediately for a larger delay. */
const MAX_TIMER_MS = 2 ** 31 - 1

interface MlxServerPoolOptions {
  log: Logger
  /** Returns true if weights totalling `bytes` can be loaded at the same time. */
  canFitInMemory?: (bytes: number) => boolean
  initialBackoffMs?: number
}

/** Prevents a loaded model from being unloaded until `release` is called. */
export interface MlxServerLease {
  process: MlxProcess
  release(): void
}

/** Runs one server per loaded model, evicting idle servers when the models do not fit in memory together. */
export class MlxServerPool {
  readonly changes = new Emitter<void>()
  readonly tokenCounter = new TokenCounter()
  readonly #options: Required<MlxServerPoolOptions>
  /** Ordered from least to most recently used. */
  readonly #servers = new Map<string, MlxServer>()
  readonly #pendingStops = new Set<Promise<void>>()
  readonly #releaseEvents = new EventEmitter()
  readonly #closeController = new AbortController()
  readonly #logLines: string[] = []
  #queue: Promise<unknown> = Promise.resolve()

  constructor({
    log,
    canFitInMemory = (bytes) => fitsInMemory(bytes, totalmem()),
    initialBackoffMs = INITIAL_BACKOFF_MS,
  }: MlxServerPoolOptions) {
    this.#options = { log, canFitInMemory, initialBackoffMs }
  }

  get states(): MlxServerState[] {
    return Array.from(this.#servers.values(), ({ state }) => state)
  }

  /** The last `MAX_LOG_LINES` lines of output from all servers. */
  get log(): string {
    return this.#logLines.join('\n')
  }

  /**
   * Loads `model` if necessary and leases its server. The model stays loaded for `keepAliveSeconds` when idle, or
   * indefinitely if that is negative.
   */
  async acquireLease(
    model: CachedMlxModel,
    keepAliveSeconds: number,
    callerSignal?: AbortSignal,
  ): Promise<MlxServerLease> {
    const signal = AbortSignal.any([this.#closeController.signal, ...(callerSignal ? [callerSignal] : [])])
    // Reserve in FIFO order, so that a continuously used model cannot starve another.
    const reservation = this.#queue.then(() => this.#reserveServer(model, signal))
    this.#queue = reservation.catch(() => {})
    const releaseLease = (): void =>
      void reservation.then(({ server }) => this.#releaseServer(server, keepAliveSeconds)).catch(() => {})
    try {
      const { ready } = await raceWithAbort(reservation, signal)
      return { process: await raceWithAbort(ready, signal), release: releaseLease }
    } catch (error) {
      releaseLease()
      throw error
    }
  }

  /** Stops the server of the model `name`, also while it is loading. Throws `busy` if it is generating a reply. */
  async unloadModel(name: string): Promise<void> {
    const server = this.#servers.get(name)
    if (server?.leaseCount && server.state.status === 'loaded') {
      throw new ModelError('busy', `${name} is replying. Stop the reply, or wait until it completes.`)
    }
    if (server) await this.#stopServer(server)
  }

  unloadAllModels(): void {
    for (const server of this.#servers.values()) void this.#stopServer(server)
  }

  async close(): Promise<void> {
    this.#closeController.abort()
    this.unloadAllModels()
    await Promise.all([...this.#pendingStops, this.tokenCounter.close()])
  }

  async #reserveServer(
    model: CachedMlxModel,
    signal: AbortSignal,
  ): Promise<{ server: MlxServer; ready: Promise<MlxProcess> }> {
    for (;;) {
      signal.throwIfAborted()
      const blockingServers = this.#findBlockingServers(model)
      const idleServer = blockingServers.find(({ leaseCount }) => leaseCount === 0)
      if (idleServer) await this.#stopServer(idleServer)
      else if (blockingServers.length > 0) await once(this.#releaseEvents, 'release', { signal })
      // Memory is released only after a process has exited.
      else if (this.#pendingStops.size > 0) await Promise.all(this.#pendingStops)
      else break
    }
    const server = this.#servers.get(model.name) ?? this.#createServer(model)
    this.#servers.delete(model.name)
    this.#servers.set(model.name, server)
    clearTimeout(server.idleTimer)
    server.leaseCount++
    const ready = server.waitUntilReady()
    // Prevent an unhandled rejection if the caller has already aborted.
    ready.catch(() => {})
    return { server, ready }
  }

  #findBlockingServers(model: CachedMlxModel): MlxServer[] {
    const existing = this.#servers.get(model.name)
    if (existing && existing.model.directory !== model.directory) return [existing]
    if (existing?.isActive) return []
    const activeServers = [...this.#servers.values()].filter(({ isActive }) => isActive)
    return this.#options.canFitInMemory(activeServers.reduce((sum, other) => sum + other.model.size, model.size))
      ? []
      : activeServers
  }

  #createServer(model: CachedMlxModel): MlxServer {
    const { log, initialBackoffMs } = this.#options
    const server = new MlxServer(model, {
      initialBackoffMs,
      onChange: () => {
        const { status, errorMessage } = server.state
        if (this.#servers.get(model.name) !== server) return
        log.info(`MLX server of ${model.name}: ${status}${errorMessage ? `. ${errorMessage}` : ''}`)
        this.changes.emit()
      },
      onLine: (line) => {
        if (this.#logLines.push(line.slice(0, MAX_LINE_LENGTH)) > MAX_LOG_LINES) this.#logLines.shift()
      },
    })
    return server
  }

  #releaseServer(server: MlxServer, keepAliveSeconds: number): void {
    if (--server.leaseCount === 0 && keepAliveSeconds >= 0) {
      // Keep a failed server in the pool, to preserve its error message and backoff.
      const unloadIdleServer = (): void => void (server.isActive && this.#stopServer(server))
      server.idleTimer = setTimeout(unloadIdleServer, Math.min(keepAliveSeconds * 1000, MAX_TIMER_MS)).unref()
    }
    this.#releaseEvents.emit('release')
  }

  #stopServer(server: MlxServer): Promise<void> {
    if (this.#servers.get(server.model.name) === server) this.#servers.delete(server.model.name)
    const pendingStop: Promise<void> = server.stop().finally(() => this.#pendingStops.delete(pendingStop))
    this.#pendingStops.add(pendingStop)
    this.changes.emit()
    return pendingStop
  }
}
