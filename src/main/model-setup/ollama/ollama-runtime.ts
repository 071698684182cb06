import type { ChildProcess } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir, uptime } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Emitter } from '../../../shared/util/emitter.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { isLoopback } from '../../endpoints/address.ts'
import { getLocalOllamaUrl } from '../../endpoints/providers/ollama/local-paths.ts'
import type { Logger } from '../../platform/logger.ts'
import { findProgram, getProgramsDirectory } from '../../platform/processes/find-program.ts'
import { prunePidFiles, registerServerClient } from '../../platform/processes/pid-files.ts'
import { getLastLine } from '../../platform/processes/process-tree.ts'
import { startSharedServer } from '../../platform/processes/shared-server.ts'
import { findPrivateOllama } from './install.ts'

/** On first start, Ollama runs GPU discovery before it responds. */
const START_TIMEOUT_MS = 60_000
const STOP_TIMEOUT_MS = 10_000
const PROBE_TIMEOUT_MS = 2000
const POLL_INTERVAL_MS = 50
/** Prevents every health check from restarting an executable that fails immediately. */
const RETRY_DELAY_MS = 10_000

export function findOllama(): string | null {
  const bundlePath = 'Applications/Ollama.app/Contents/Resources'
  const installDirectories: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: [join('/', bundlePath), join(homedir(), bundlePath)],
    win32: [join(process.env.LOCALAPPDATA ?? homedir(), 'Programs', 'Ollama')],
    linux: ['/snap/bin'],
  }
  return findProgram('ollama', installDirectories[process.platform]) ?? findPrivateOllama()
}

/** True if `url` is the local Ollama's plain HTTP loopback URL, the only one at which Turnout starts a server. */
export function canStartServerAtUrl(url: string): boolean {
  if (url !== getLocalOllamaUrl()) return false
  const { protocol, pathname } = new URL(url)
  return protocol === 'http:' && pathname === '/' && isLoopback(url)
}

async function isServerResponding(url: string): Promise<boolean> {
  try {
    const response = await fetch(new URL('/api/version', url), { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
    return 'version' in ((await response.json()) as object)
  } catch {
    return false
  }
}

function isRunning(child: ChildProcess | null): boolean {
  return child?.pid !== undefined && child.exitCode === null && child.signalCode === null
}

/** Starts the installed Ollama if none is running. Never stops a server that Turnout did not start. */
export class OllamaRuntime {
  readonly changes = new Emitter<void>()
  isStarting = false
  /** Error message of the last failed start. */
  errorMessage: string | null = null
  readonly #log: Logger
  readonly #logFile: string
  readonly #clientsDirectory: string
  /** Contains the supervisor's PID file, regardless of which Turnout process started it. */
  readonly #supervisorsDirectory: string
  #unregisterClient: (() => void) | null = null
  #supervisor: ChildProcess | null = null
  #pendingStart: Promise<boolean> | null = null
  #retryAt = 0
  #isClosed = false
  #isStopped = false
  #pendingStop: Promise<void> | null = null

  constructor({ dataDirectory, log }: { dataDirectory: string; log: Logger }) {
    this.#log = log
    this.#logFile = join(dataDirectory, 'logs', 'ollama.log')
    this.#clientsDirectory = join(getProgramsDirectory(), 'users', `ollama-${new URL(getLocalOllamaUrl()).port}`)
    this.#supervisorsDirectory = `${this.#clientsDirectory}-keeper`
    try {
      // Register immediately, because a process can use an already running server without calling `ensureRunning`.
      this.#unregisterClient = registerServerClient(this.#clientsDirectory)
    } catch (error) {
      log.warn(`Can't share an Ollama with other Turnout processes: ${getErrorMessage(error)}`)
    }
  }

  /** True if a Turnout process started the local Ollama server. */
  get isManaged(): boolean {
    return prunePidFiles(this.#supervisorsDirectory, Date.now() - uptime() * 1000) > 0
  }

  /** True after the user stopped the server. It is not started again until `allowStart` is called. */
  get isStopped(): boolean {
    return this.#isStopped
  }

  /** Starts the server if necessary. Resolves to true if Ollama responds at `url`. */
  async ensureRunning(url: string): Promise<boolean> {
    await this.#pendingStop?.catch(() => {})
    if (this.#isClosed || this.#isStopped || !canStartServerAtUrl(url)) return false
    this.#pendingStart ??= this.#tryStartServer(url).finally(() => {
      this.#pendingStart = null
    })
    return this.#pendingStart
  }

  allowStart(): void {
    this.#isStopped = false
  }

  /** Stops the server. Rejects if Turnout did not start it, or if another Turnout process is using it. */
  stop(): Promise<void> {
    this.#pendingStop ??= this.#stopServer().finally(() => {
      this.#pendingStop = null
      this.changes.emit()
    })
    return this.#pendingStop
  }

  /** Allows the next `ensureRunning` call to start Ollama without waiting for `RETRY_DELAY_MS`. */
  resetRetryDelay(): void {
    this.#retryAt = 0
  }

  /**
   * Unregisters this client, then waits for the server that this process started to exit, unless another client
   * remains.
   */
  async close(): Promise<void> {
    this.#isClosed = true
    this.#unregisterClient?.()
    await this.#pendingStart
    while (isRunning(this.#supervisor) && prunePidFiles(this.#clientsDirectory) === 0) await sleep(POLL_INTERVAL_MS)
  }

  /**
   * Unregisters instead of sending a signal. The supervisor stops a server without clients, so the server survives if
   * another client registers concurrently.
   */
  async #stopServer(): Promise<void> {
    await this.#pendingStart
    if (!this.isManaged) throw new Error("Turnout didn't start this Ollama, so it was left running.")
    this.#isStopped = true
    this.#unregisterClient?.()
    const deadline = Date.now() + STOP_TIMEOUT_MS
    while (this.isManaged && prunePidFiles(this.#clientsDirectory) === 0 && Date.now() < deadline)
      await sleep(POLL_INTERVAL_MS)
    if (!this.#isClosed) this.#unregisterClient = registerServerClient(this.#clientsDirectory)
    if (!this.isManaged) return
    this.#isStopped = false
    throw new Error('Another Turnout process is using this Ollama, so it was left running.')
  }

  async #tryStartServer(url: string): Promise<boolean> {
    if (await isServerResponding(url)) return true
    const program = findOllama()
    if (!program || this.#isClosed || Date.now() < this.#retryAt) return false
    this.isStarting = true
    this.errorMessage = null
    this.changes.emit()
    try {
      await this.#startServer(program, url)
      return true
    } catch (error) {
      this.errorMessage = `Ollama didn't start: ${getErrorMessage(error)}`
      this.#retryAt = Date.now() + RETRY_DELAY_MS
      this.#log.warn(this.errorMessage)
      return false
    } finally {
      this.isStarting = false
      this.changes.emit()
    }
  }

  async #startServer(program: string, url: string): Promise<void> {
    if (!isRunning(this.#supervisor)) {
      // Register again in case the clients directory was deleted; otherwise the supervisor would stop the server
      // immediately.
      this.#unregisterClient?.()
      this.#unregisterClient = registerServerClient(this.#clientsDirectory)
      this.#log.info(`Starting ${program}`)
      const env = { OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' }
      this.#supervisor = startSharedServer({
        program,
        args: ['serve'],
        env,
        clientsDirectory: this.#clientsDirectory,
        logFile: this.#logFile,
      })
      this.#supervisor.once('error', (error) => this.#log.warn(error.message))
      mkdirSync(this.#supervisorsDirectory, { recursive: true })
      writeFileSync(join(this.#supervisorsDirectory, `${this.#supervisor.pid}-keeper`), '')
    }
    const deadline = Date.now() + START_TIMEOUT_MS
    while (isRunning(this.#supervisor) && !this.#isClosed && Date.now() < deadline) {
      if (await isServerResponding(url)) return
      await sleep(POLL_INTERVAL_MS)
    }
    // Probe once more, because a server started concurrently by another process may have bound the port first.
    if (await isServerResponding(url)) return
    throw new Error(getLastLine(await readFile(this.#logFile, 'utf8')) || `${program} did not respond at ${url}.`)
  }
}
