import { isDeepStrictEqual } from 'node:util'
import type { Dispatcher } from 'undici'
import type { EndpointSettings } from '../../shared/endpoints/endpoint-settings.ts'
import type { EndpointState, EndpointStats, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import type { LoadedModel } from '../../shared/endpoints/model-setup.ts'
import type { Zone } from '../../shared/endpoints/models.ts'
import type { ProviderCapabilities } from '../../shared/endpoints/provider-capabilities.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { ModelError } from '../llm/chat-types.ts'
import type { SecretStore } from '../settings/secret-store.ts'
import { readCaCertificates } from './ca-certificates.ts'
import { resolveAuthHeaders } from './credentials.ts'
import { createDispatcher, type EndpointConnection, ServerError } from './http-client.ts'
import { fetchMetrics, type ServerMetrics } from './metrics/server-metrics.ts'
import { EndpointStatsCollector, type ReplyTiming } from './metrics/stats-collector.ts'
import { ConnectionError, getToolFlagAdvice, toModelError } from './model-errors.ts'
import type { NetworkFingerprintReader } from './network-fingerprint.ts'
import type { ModelCatalog, Provider } from './providers/provider.ts'
import { getEffectiveZone, isAuthenticatedUrl } from './zone.ts'

/** `pollIntervalMs` plus `probeTimeoutMs` must stay below 5 s, the deadline for detecting a hung server. */
export const HEALTH_CHECK_TIMING = { pollIntervalMs: 1500, probeTimeoutMs: 3000 }
type HealthCheckTiming = typeof HEALTH_CHECK_TIMING

/** Cloud services are polled less often, because they rate-limit requests and are rarely down. */
const CLOUD_POLL_INTERVAL_FACTOR = 20
const MODEL_LIST_TTL_MS = 10_000
const MODEL_DETAILS_TIMEOUT_MS = 10_000
const LOADED_MODELS_TIMEOUT_MS = 30_000

export interface EndpointDependencies {
  secrets: Pick<SecretStore, 'get'>
  getNetworkFingerprint: NetworkFingerprintReader
  timing: HealthCheckTiming
  onChange: () => void
}

function omitPrices({ models = {}, ...otherSettings }: EndpointSettings): EndpointSettings {
  const modelEntries = Object.entries(models)
    .map(([name, { price: _, ...modelSettings }]) => [name, modelSettings] as const)
    .filter(([, modelSettings]) => Object.keys(modelSettings).length > 0)
  return { ...otherSettings, models: Object.fromEntries(modelEntries) }
}

/** Health, model list and connection state of one server, for one version of its settings. */
export class Endpoint {
  readonly name: string
  /** The normalized URL, or the raw `settings.url` if it is invalid. */
  readonly url: string
  readonly provider: Provider
  readonly #dependencies: EndpointDependencies
  readonly #catalog: ModelCatalog
  readonly #addressError: ModelError | null = null
  readonly #closeController = new AbortController()
  readonly #statsCollector = new EndpointStatsCollector(() => this.#fetchMetrics())
  #settings: EndpointSettings
  #dispatcher: Dispatcher | undefined
  #networkFingerprint: string | null = null
  #models: ModelInfo[] = []
  #listedAt = 0
  #health: EndpointState['health'] = 'checking'
  #failure: ModelError | null = null
  #toolAdvice: string | null = null
  #pendingList: Promise<void> | null = null
  #pendingStart: Promise<void> | null = null

  constructor(name: string, settings: EndpointSettings, provider: Provider, dependencies: EndpointDependencies) {
    this.name = name
    this.provider = provider
    this.#settings = settings
    this.#dependencies = dependencies
    this.#catalog = provider.createCatalog(settings)
    try {
      this.url = provider.normalizeUrl(settings.url)
    } catch (error) {
      this.url = settings.url ?? ''
      this.#addressError = new ConnectionError('address', getErrorMessage(error))
    }
  }

  get capabilities(): ProviderCapabilities {
    return this.provider.capabilities
  }

  get settings(): EndpointSettings {
    return this.#settings
  }

  /**
   * Applies `settings` if at most the prices changed. Otherwise returns false, and the caller must create a new
   * `Endpoint`.
   */
  tryUpdateSettings(settings: EndpointSettings): boolean {
    const isCompatible = isDeepStrictEqual(omitPrices(this.#settings), omitPrices(settings))
    if (isCompatible) this.#settings = settings
    return isCompatible
  }

  get state(): EndpointState {
    return {
      name: this.name,
      kind: this.settings.kind,
      capabilities: this.capabilities,
      software: this.#catalog.software ?? undefined,
      url: this.url,
      zone: getEffectiveZone(this, this.#networkFingerprint),
      health: this.#health,
      errorMessage: this.#failure?.message ?? null,
      advice: this.#toolAdvice ? `The model replies, but the server rejects tools. ${this.#toolAdvice}` : undefined,
      models: this.#models,
    }
  }

  /** The error that marked the endpoint down. Null when `health` is `up` or `checking`. */
  get failure(): ModelError | null {
    return this.#failure
  }

  get pollIntervalMs(): number {
    const isCloudService = this.url.startsWith('https:') && this.state.zone === 'cloud'
    return this.#dependencies.timing.pollIntervalMs * (isCloudService ? CLOUD_POLL_INTERVAL_FACTOR : 1)
  }

  /**
   * Returns the count of running plus queued requests, or null without current metrics. Keeps metrics scraping active
   * for 60 s.
   */
  pollQueueLength(): number | null {
    return this.#statsCollector.pollQueueLength()
  }

  recordReply(timing: ReplyTiming): void {
    this.#statsCollector.recordReply(timing)
  }

  getStats(): Promise<EndpointStats> {
    return this.#statsCollector.getStats()
  }

  findModel(name: string): ModelInfo | null {
    return this.#catalog.findModel(this.#models, name)
  }

  /** Returns null if the server does not report which models are in memory. */
  async listLoadedModels(): Promise<LoadedModel[] | null> {
    const listLoadedModels = this.#catalog.listLoadedModels?.bind(this.#catalog)
    return listLoadedModels ? this.runRequest(AbortSignal.timeout(LOADED_MODELS_TIMEOUT_MS), listLoadedModels) : null
  }

  /** Returns the effective zone, first refreshing the network fingerprint if the zone depends on it. */
  async resolveZone(): Promise<Zone> {
    if (this.settings.networks?.length && !isAuthenticatedUrl(this.url)) {
      this.#networkFingerprint = await this.#dependencies.getNetworkFingerprint().catch(() => null)
    }
    return getEffectiveZone(this, this.#networkFingerprint)
  }

  /** Runs `operation` with the endpoint's credentials. Rejects only with a `ModelError`. */
  async runRequest<Result>(
    signal: AbortSignal,
    operation: (connection: EndpointConnection) => Promise<Result>,
  ): Promise<Result> {
    const headers = await this.#resolveHeaders()
    const { ca } = this.settings
    if (ca) this.#dispatcher ??= await createDispatcher({ ca: await readCaCertificates(ca) })
    try {
      return await operation({ url: this.url, headers, signal, dispatcher: this.#dispatcher })
    } catch (error) {
      const failure = toModelError(error, { url: this.url, headers })
      this.#toolAdvice ??= getToolFlagAdvice(failure)
      // Discard the dispatcher so that the next request rereads the CA file, which may have been renewed.
      if (failure instanceof ConnectionError && failure.kind === 'tls') this.#dispatcher = undefined
      throw failure.code === 'auth' && Object.keys(headers).length === 0
        ? new ModelError('auth', this.#describeMissingKey())
        : failure
    }
  }

  /** Refreshes the model list. If the connection is refused, calls `provider.startServer` and refreshes again. */
  async checkHealth(): Promise<void> {
    await this.#refreshModels()
    const isRefused = this.#failure instanceof ConnectionError && this.#failure.kind === 'refused'
    if (!isRefused || !this.provider.startServer || this.#closeController.signal.aborted) return
    this.#pendingStart ??= this.#startServer().finally(() => {
      this.#pendingStart = null
    })
    await this.#pendingStart
  }

  /** Periodic health check. Only the first one may start the server, so one that the user quit is not restarted. */
  async pollHealth(): Promise<void> {
    if (this.#health === 'checking') await this.checkHealth()
    else if (this.#failure || Date.now() - this.#listedAt > MODEL_LIST_TTL_MS) await this.#refreshModels()
    else await this.pingServer(this.#closeController.signal)
    this.#statsCollector.refreshIfQueried()
  }

  /** Returns the error if the ping fails, or null on success or abort. */
  async pingServer(signal: AbortSignal): Promise<ModelError | null> {
    try {
      await this.runRequest(signal, async (connection) => {
        const startTime = performance.now()
        await this.#catalog.pingServer(this.#applyProbeTimeout(connection))
        this.#statsCollector.latencyMs = performance.now() - startTime
      })
      return null
    } catch (error) {
      if (signal.aborted) return null
      this.recordHealth(error as ModelError)
      return error as ModelError
    }
  }

  /** Marks the endpoint down with `failure`, or up if `failure` is null. */
  recordHealth(failure: ModelError | null): void {
    if (this.#closeController.signal.aborted) return
    this.#failure = failure
    // Clear the advice, because the server may restart with different flags.
    if (failure) this.#toolAdvice = null
    this.#health = failure ? 'down' : 'up'
    this.#dependencies.onChange()
  }

  /** Aborts health checks. In-flight model calls continue. */
  close(): void {
    this.#closeController.abort()
  }

  async #startServer(): Promise<void> {
    try {
      if (await this.provider.startServer?.(this.url)) await this.#refreshModels()
    } catch (error) {
      const serverName = this.#catalog.software ?? 'The server'
      this.recordHealth(new ConnectionError('refused', `${serverName} could not be started: ${getErrorMessage(error)}`))
    }
  }

  #refreshModels(): Promise<void> {
    this.#pendingList ??= this.runRequest(this.#closeController.signal, async (connection) => {
      const detailsSignal = AbortSignal.any([connection.signal, AbortSignal.timeout(MODEL_DETAILS_TIMEOUT_MS)])
      this.#models = await this.#catalog.listModels(this.#applyProbeTimeout(connection), detailsSignal)
      this.#listedAt = Date.now()
      return null
    })
      .catch((error: ModelError) => error)
      .then((failure) => {
        this.#pendingList = null
        this.recordHealth(failure)
      })
    return this.#pendingList
  }

  async #fetchMetrics(): Promise<ServerMetrics | null> {
    if (this.#health !== 'up')
      throw new Error(`Endpoint "${this.name}" has health "${this.#health}", but metrics require "up".`)
    const metricsUrl = this.#catalog.getMetricsUrl?.(this.url)
    if (!metricsUrl) return null
    return this.runRequest(this.#closeController.signal, (connection) =>
      fetchMetrics(this.#applyProbeTimeout(connection), metricsUrl).catch((error) => {
        if (error instanceof ServerError) return null
        throw error
      }),
    )
  }

  #applyProbeTimeout(connection: EndpointConnection): EndpointConnection {
    const timeoutSignal = AbortSignal.timeout(this.#dependencies.timing.probeTimeoutMs)
    return { ...connection, signal: AbortSignal.any([connection.signal, timeoutSignal]) }
  }

  /** True for a `campus` endpoint whose `networks` do not include the current network. */
  get #isOnUnconfirmedNetwork(): boolean {
    return this.settings.zone === 'campus' && Boolean(this.settings.networks?.length) && this.state.zone !== 'campus'
  }

  async #resolveHeaders(): Promise<Record<string, string>> {
    if (this.#addressError) throw this.#addressError
    await this.resolveZone()
    return this.#isOnUnconfirmedNetwork ? {} : resolveAuthHeaders(this, this.#dependencies.secrets)
  }

  #describeMissingKey(): string {
    const { api_key_env: envName } = this.settings
    if (this.#isOnUnconfirmedNetwork)
      return 'The key is sent only on networks that you confirmed. Edit the endpoint to add this one.'
    return `${new URL(this.url).host} needs a key. ${envName ? `${envName} is not set.` : 'Enter the server’s key.'}`
  }
}
