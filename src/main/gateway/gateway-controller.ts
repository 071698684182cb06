import { randomBytes } from 'node:crypto'
import type { GatewayCall } from '../../shared/gateway/gateway-call.ts'
import type { GatewayState } from '../../shared/ipc/gateway.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { App } from '../app.ts'
import type { Gateway, GatewayOptions } from './server.ts'

type GatewayToken = { token: string; isPersisted: boolean }

const TOKEN_ACCOUNT = 'gateway token'
const PROBE_ACCOUNT = 'gateway'
const MAX_RECENT_CALLS = 100
/** Throttles `traffic` events, because agents update the call list faster than a user can read it. */
const TRAFFIC_THROTTLE_MS = 150

export function generateGatewayToken(): string {
  return `turnout-${randomBytes(24).toString('hex')}`
}

/** Imports the server module lazily, to keep it out of startup when the gateway is disabled. */
export async function launchGateway(app: App, options: GatewayOptions): Promise<Gateway> {
  const { startGateway } = await import('./server.ts')
  try {
    return await startGateway(app, options)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EADDRINUSE')
      throw new Error(`Port ${options.port} is in use by another process. Choose a different port.`)
    if (code === 'EACCES')
      throw new Error(`Permission to bind port ${options.port} was denied. Choose a different port.`)
    throw error
  }
}

/** Runs the desktop app's gateway according to the `gateway` settings, and holds its token and recent calls. */
export class GatewayController {
  readonly changes = new Emitter<GatewayState>()
  readonly traffic = new Emitter<GatewayCall[]>()
  readonly #app: App
  readonly #calls = new Map<string, GatewayCall>()
  readonly #unsubscribe: () => void
  #state: GatewayState = { status: 'off' }
  #token: GatewayToken | undefined
  #server: Gateway | undefined
  /** The configured port; null when the gateway is disabled. */
  #desiredPort: number | null = null
  #restartQueue: Promise<void> = Promise.resolve()
  #trafficTimer: NodeJS.Timeout | undefined

  constructor(app: App) {
    this.#app = app
    this.#unsubscribe = app.settings.changes.subscribe(() => this.#applySettings())
    this.#applySettings()
  }

  get state(): GatewayState {
    return this.#state
  }

  /** Newest first. */
  get calls(): GatewayCall[] {
    return [...this.#calls.values()].reverse()
  }

  /** Aborts in-flight calls. Restarts are serialized, and each uses the latest settings. */
  restartServer(onStopped?: () => Promise<void>): Promise<void> {
    this.#restartQueue = this.#restartQueue.then(async () => {
      try {
        const server = this.#server
        this.#server = undefined
        await server?.close()
        await onStopped?.()
        this.#setState(this.#desiredPort === null ? { status: 'off' } : await this.#startServer(this.#desiredPort))
      } catch (error) {
        this.#setState({ status: 'failed', errorMessage: getErrorMessage(error) })
      }
    })
    return this.#restartQueue
  }

  regenerateToken(): Promise<void> {
    return this.restartServer(async () => {
      this.#token = await this.#createToken()
    })
  }

  async close(): Promise<void> {
    this.#unsubscribe()
    this.#desiredPort = null
    await this.restartServer()
    clearTimeout(this.#trafficTimer)
  }

  #applySettings(): void {
    const { enabled, port } = this.#app.settings.current.gateway
    const desiredPort = enabled ? port : null
    if (desiredPort === this.#desiredPort) return
    this.#desiredPort = desiredPort
    void this.restartServer()
  }

  async #startServer(port: number): Promise<GatewayState> {
    if (this.#state.status !== 'on') this.#setState({ status: 'starting' })
    this.#token ??= await this.#loadToken()
    this.#server = await launchGateway(this.#app, { port, token: this.#token.token })
    this.#server.calls.subscribe((call) => this.#recordCall(call))
    return { status: 'on', url: this.#server.url, ...this.#token }
  }

  async #loadToken(): Promise<GatewayToken> {
    const { secrets } = this.#app
    // Reads time out on a locked keychain but writes block, so probe with a write to avoid replacing an existing token.
    const isKeychainAvailable =
      (await secrets.readSecret(TOKEN_ACCOUNT)) !== null || (await secrets.writeSecret(PROBE_ACCOUNT, 'in use'))
    if (!isKeychainAvailable) return { token: generateGatewayToken(), isPersisted: false }
    const token = await secrets.readSecret(TOKEN_ACCOUNT)
    return token ? { token, isPersisted: true } : this.#createToken()
  }

  async #createToken(): Promise<GatewayToken> {
    const token = generateGatewayToken()
    return { token, isPersisted: await this.#app.secrets.writeSecret(TOKEN_ACCOUNT, token) }
  }

  #setState(state: GatewayState): void {
    this.#state = state
    this.changes.emit(state)
  }

  #recordCall(call: GatewayCall): void {
    this.#calls.set(call.id, call)
    if (this.#calls.size > MAX_RECENT_CALLS) this.#calls.delete(this.#calls.keys().next().value as string)
    this.#trafficTimer ??= setTimeout(() => {
      this.#trafficTimer = undefined
      this.traffic.emit(this.calls)
    }, TRAFFIC_THROTTLE_MS)
  }
}
