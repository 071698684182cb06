import { totalmem } from 'node:os'
import type { EndpointState } from '../../shared/endpoints/endpoint-state.ts'
import {
  type ModelSource,
  OLLAMA_INSTALL_JOB_TITLE,
  type SetupProgress,
  type SetupState,
} from '../../shared/endpoints/model-setup.ts'
import type { ModelId, Tier } from '../../shared/endpoints/models.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { isLoopback } from '../endpoints/address.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { assertCapacity } from './capacity-check.ts'
import { fetchModel } from './fetch-model.ts'
import { installOllama } from './ollama/install.ts'
import { requireOllamaEndpoint } from './ollama/manage-models.ts'
import { canStartServerAtUrl, findOllama, type OllamaRuntime } from './ollama/ollama-runtime.ts'
import { suggestModels } from './ollama/suggest-models.ts'
import { SetupJobQueue } from './setup-job-queue.ts'
import { assignModelToTier } from './tier-assignment.ts'

/** Throttles state events, because progress is reported for every downloaded chunk. */
const PUBLISH_INTERVAL_MS = 100

interface ModelSetupDependencies {
  settings: SettingsFile
  registry: EndpointRegistry
  ollama: OllamaRuntime
}

export interface AddModelOptions {
  tier?: Tier
  endpoint?: string
  signal: AbortSignal
  onProgress(progress: SetupProgress): void
  /** Skips the disk and memory capacity check. */
  confirmed: boolean
}

/** Installs and starts Ollama, downloads models and assigns them to tiers. */
export class ModelSetup {
  readonly changes = new Emitter<SetupState>()
  readonly jobs = new SetupJobQueue(() => this.#schedulePublish())
  readonly #dependencies: ModelSetupDependencies
  readonly #unsubscribers: (() => void)[]
  #publishTimer: NodeJS.Timeout | undefined

  constructor(dependencies: ModelSetupDependencies) {
    this.#dependencies = dependencies
    this.#unsubscribers = [dependencies.registry.changes, dependencies.ollama.changes].map((emitter) =>
      emitter.subscribe(() => this.#schedulePublish()),
    )
  }

  get state(): SetupState {
    const endpoint = this.#findLocalEndpoint()
    const ollama = this.#getOllamaStatus(endpoint)
    const totalMemoryBytes = totalmem()
    return {
      ollama,
      errorMessage:
        ollama === 'stopped' && !this.#dependencies.ollama.isStopped
          ? (this.#dependencies.ollama.errorMessage ?? endpoint?.errorMessage ?? null)
          : null,
      isManaged:
        ollama === 'running' && canStartServerAtUrl(endpoint?.url ?? '') && this.#dependencies.ollama.isManaged,
      endpoint: endpoint?.name ?? null,
      totalMemoryBytes,
      suggestedModels: suggestModels(totalMemoryBytes),
      jobs: this.jobs.list,
    }
  }

  /** Rechecks the local Ollama endpoint, starting the server if it is installed. */
  async checkOllama(): Promise<void> {
    this.#dependencies.ollama.allowStart()
    this.#dependencies.ollama.resetRetryDelay()
    await this.#dependencies.registry.getEndpoint(this.#findLocalEndpoint()?.name ?? '')?.checkHealth()
    this.#schedulePublish()
  }

  enqueueInstall(): void {
    this.jobs.add({ title: OLLAMA_INSTALL_JOB_TITLE, tier: null }, async (signal, onProgress) => {
      await installOllama({ signal, onProgress })
      onProgress({ step: 'Starting' })
      await this.#ensureEndpointUp()
    })
  }

  async stopOllama(): Promise<void> {
    await this.#dependencies.ollama.stop()
    await this.#dependencies.registry.getEndpoint(this.#findLocalEndpoint()?.name ?? '')?.checkHealth()
  }

  async restartOllama(): Promise<void> {
    await this.stopOllama()
    await this.checkOllama()
  }

  /** Runs `addModel` as a background job. */
  enqueueAddModel(source: ModelSource, tier?: Tier, endpoint?: string): void {
    const title =
      endpoint && endpoint !== this.#findLocalEndpoint()?.name ? `${source.name} on ${endpoint}` : source.name
    this.jobs.add({ title, tier: tier ?? null }, async (signal, onProgress, confirmed) => {
      await this.addModel(source, { tier, endpoint, signal, onProgress, confirmed })
    })
  }

  /** Pulls or imports `source` into `endpoint` (default: the local Ollama), then calls `assignModelToTier`. */
  async addModel(
    source: ModelSource,
    { tier, endpoint: name, signal, onProgress, confirmed }: AddModelOptions,
  ): Promise<ModelId> {
    const { registry } = this.#dependencies
    const endpoint = await this.#ensureEndpointUp(name)
    const previousTiers = registry.state.tiers
    const connection = await endpoint.runRequest(signal, async (connection) => connection)
    // The capacity of a remote host cannot be queried.
    const checkCapacity = confirmed || endpoint.state.zone !== 'device' ? undefined : assertCapacity
    const id = `${endpoint.name}/${await fetchModel(source, { ...connection, onProgress, checkCapacity })}`
    await registry.getEndpoint(endpoint.name)?.checkHealth()
    assignModelToTier(this.#dependencies, id, previousTiers, tier)
    return id
  }

  async close(): Promise<void> {
    for (const unsubscribe of this.#unsubscribers) unsubscribe()
    await this.jobs.close()
    clearTimeout(this.#publishTimer)
  }

  /** Returns the loopback Ollama endpoint, which is the default download target. */
  #findLocalEndpoint(): EndpointState | undefined {
    const localEndpoints = this.#dependencies.registry.state.endpoints.filter(
      ({ kind, url }) => kind === 'ollama' && isLoopback(url),
    )
    return localEndpoints.find(({ url }) => canStartServerAtUrl(url)) ?? localEndpoints[0]
  }

  #getOllamaStatus(endpoint: EndpointState | undefined): SetupState['ollama'] {
    if (!endpoint) return 'unused'
    if (endpoint.health === 'up') return 'running'
    if (this.#dependencies.ollama.isStarting) return 'starting'
    if (endpoint.health === 'checking') return 'checking'
    return canStartServerAtUrl(endpoint.url) && !findOllama() ? 'missing' : 'stopped'
  }

  async #ensureEndpointUp(name = this.#findLocalEndpoint()?.name): Promise<Endpoint> {
    if (name === undefined) throw new Error('The settings have no local Ollama endpoint.')
    const endpoint = requireOllamaEndpoint(this.#dependencies.registry, name)
    const isLocal = name === this.#findLocalEndpoint()?.name
    await (isLocal ? this.checkOllama() : endpoint.checkHealth())
    if (endpoint.state.health === 'up') return endpoint
    if (!isLocal) throw new Error(endpoint.state.errorMessage ?? `Endpoint "${name}" is not responding.`)
    throw new Error(this.state.errorMessage ?? 'Ollama is not installed. The app can install it, on its Models page.')
  }

  #schedulePublish(): void {
    this.#publishTimer ??= setTimeout(() => {
      this.#publishTimer = undefined
      this.changes.emit(this.state)
    }, PUBLISH_INTERVAL_MS).unref()
  }
}
