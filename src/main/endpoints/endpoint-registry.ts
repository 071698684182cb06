import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import type { Logger } from '../platform/logger.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { hasNoTierModels, resolveTierModels } from './default-tiers.ts'
import { Endpoint, type EndpointDependencies, HEALTH_CHECK_TIMING } from './endpoint.ts'
import { createFingerprintReader, type NetworkFingerprintReader } from './network-fingerprint.ts'
import { resolveEndpointSettings } from './providers/default-endpoints.ts'
import { MlxServerPool } from './providers/mlx/mlx-server-pool.ts'
import { createProviders, type Providers } from './providers/providers.ts'

export interface EndpointRegistryOptions extends Pick<EndpointDependencies, 'secrets'> {
  settings: Pick<SettingsFile, 'current' | 'changes'>
  log: Logger
  /** Starts the local Ollama if it is installed and `url` is its address. Returns true if it is then running. */
  startServer: (url: string) => Promise<boolean>
  getNetworkFingerprint?: NetworkFingerprintReader
  timing?: EndpointDependencies['timing']
  mlx?: MlxServerPool
  /** Defaults to the result of `createProviders`. */
  providers?: Providers
}

/** Holds an `Endpoint` for each configured endpoint and publishes their health and model lists. */
export class EndpointRegistry {
  readonly changes = new Emitter<EndpointRegistryState>()
  readonly getNetworkFingerprint: NetworkFingerprintReader
  readonly timing: EndpointDependencies['timing']
  readonly log: Logger
  readonly mlx: MlxServerPool
  readonly providers: Providers
  readonly #settings: EndpointRegistryOptions['settings']
  readonly #dependencies: EndpointDependencies
  readonly #unsubscribe: () => void
  readonly #closeController = new AbortController()
  #endpoints = new Map<string, Endpoint>()
  #state: EndpointRegistryState = { endpoints: [], tiers: { efficient: [], capable: [] } }
  #isStarted = false

  constructor({
    settings,
    secrets,
    log,
    startServer,
    getNetworkFingerprint = createFingerprintReader(),
    timing = HEALTH_CHECK_TIMING,
    mlx = new MlxServerPool({ log }),
    providers = createProviders({ mlx, startOllama: startServer }),
  }: EndpointRegistryOptions) {
    this.getNetworkFingerprint = getNetworkFingerprint
    this.timing = timing
    this.log = log
    this.mlx = mlx
    this.providers = providers
    this.#settings = settings
    this.#dependencies = { secrets, getNetworkFingerprint, timing, onChange: () => this.#publishState() }
    this.#unsubscribe = settings.changes.subscribe(() => this.syncEndpoints())
    this.syncEndpoints()
  }

  get state(): EndpointRegistryState {
    return this.#state
  }

  getEndpoint(name: string): Endpoint | undefined {
    return this.#endpoints.get(name)
  }

  requireEndpoint(name: string): Endpoint {
    const endpoint = this.#endpoints.get(name)
    if (!endpoint) throw new Error(`The settings have no endpoint named ${name}.`)
    return endpoint
  }

  listEndpoints(): Endpoint[] {
    return [...this.#endpoints.values()]
  }

  /** Starts polling the health of every endpoint until `close` is called. */
  start(): void {
    if (this.#isStarted) return
    this.#isStarted = true
    for (const endpoint of this.#endpoints.values()) void this.#runPollLoop(endpoint)
  }

  async refreshEndpoints(): Promise<EndpointRegistryState> {
    await Promise.all(this.listEndpoints().map((endpoint) => endpoint.checkHealth()))
    return this.#state
  }

  /**
   * Returns the models of each tier. If the settings list none, first checks the `device` endpoints that are unchecked,
   * or all of them if no model was discovered.
   */
  async resolveTiers(): Promise<EndpointRegistryState['tiers']> {
    if (hasNoTierModels(this.#settings.current)) {
      const hasModels = Object.values(this.#state.tiers).flat().length > 0
      const uncheckedEndpoints = this.listEndpoints().filter(
        ({ state }) => state.zone === 'device' && (!hasModels || state.health === 'checking'),
      )
      await Promise.all(uncheckedEndpoints.map((endpoint) => endpoint.checkHealth()))
    }
    return this.#state.tiers
  }

  async close(): Promise<void> {
    this.#unsubscribe()
    this.#closeController.abort()
    for (const endpoint of this.#endpoints.values()) endpoint.close()
    await Promise.all(Object.values(this.providers).map((provider) => provider.close?.()))
  }

  /** Synchronizes the endpoints with the settings, or with the default endpoints if `endpoints` is unset. */
  syncEndpoints(): void {
    const previousEndpoints = this.#endpoints
    this.#endpoints = new Map()
    for (const [name, settings] of Object.entries(resolveEndpointSettings(this.#settings.current))) {
      const existing = previousEndpoints.get(name)
      const endpoint = existing?.tryUpdateSettings(settings)
        ? existing
        : new Endpoint(name, settings, this.providers[settings.kind], this.#dependencies)
      this.#endpoints.set(name, endpoint)
      if (endpoint !== existing && this.#isStarted) void this.#runPollLoop(endpoint)
    }
    for (const [name, endpoint] of previousEndpoints) if (this.#endpoints.get(name) !== endpoint) endpoint.close()
    const usedProviders = new Set(this.listEndpoints().map(({ provider }) => provider))
    for (const provider of Object.values(this.providers))
      if (!usedProviders.has(provider)) provider.releaseResources?.()
    this.#publishState()
  }

  async #runPollLoop(endpoint: Endpoint): Promise<void> {
    while (!this.#closeController.signal.aborted && this.#endpoints.get(endpoint.name) === endpoint) {
      await endpoint.pollHealth()
      await sleep(endpoint.pollIntervalMs, undefined, { ref: false })
    }
  }

  #publishState(): void {
    const endpoints = this.listEndpoints().map((endpoint) => endpoint.state)
    const state = { endpoints, tiers: resolveTierModels(this.#settings.current, endpoints) }
    if (isDeepStrictEqual(state, this.#state)) return
    for (const { name, health } of endpoints) {
      const previousHealth = this.#state.endpoints.find((endpoint) => endpoint.name === name)?.health
      if (health !== previousHealth && health !== 'checking') this.log.info(`Endpoint ${name} is ${health}`)
    }
    this.#state = state
    this.changes.emit(state)
  }
}
