import { MLX_INSTALL_JOB_TITLE, type MlxState } from '../../../shared/endpoints/mlx-state.ts'
import { Emitter } from '../../../shared/util/emitter.ts'
import type { Endpoint } from '../../endpoints/endpoint.ts'
import { createEndpointEdits } from '../../endpoints/endpoint-edits.ts'
import type { EndpointRegistry } from '../../endpoints/endpoint-registry.ts'
import { findMlx, installMlx, isAppleSilicon } from '../../endpoints/providers/mlx/install.ts'
import { deleteCachedModel, requireCachedModel } from '../../endpoints/providers/mlx/model-cache.ts'
import { acquireModelLease } from '../../endpoints/providers/mlx/model-lease.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'
import type { SetupJobQueue } from '../setup-job-queue.ts'
import { removeModelFromSettings } from '../tier-assignment.ts'
import {
  discardDownload,
  downloadMlxModel,
  getDownloadWarning,
  type MlxDownloadOptions,
  parseMlxRepo,
} from './download-model.ts'

interface MlxManagerDependencies {
  settings: SettingsFile
  registry: EndpointRegistry
  jobs: SetupJobQueue
}

/** Installs MLX and downloads, loads, unloads and deletes its models. */
export class MlxManager {
  readonly changes = new Emitter<MlxState>()
  readonly #dependencies: MlxManagerDependencies

  constructor(dependencies: MlxManagerDependencies) {
    this.#dependencies = dependencies
    for (const emitter of [dependencies.registry.changes, dependencies.registry.mlx.changes])
      emitter.subscribe(() => this.changes.emit(this.state))
  }

  get state(): MlxState {
    return {
      isRecommended: isAppleSilicon(),
      isInstalled: findMlx() !== null,
      servers: this.#dependencies.registry.mlx.states,
    }
  }

  get log(): string {
    return this.#dependencies.registry.mlx.log
  }

  get endpointNames(): string[] {
    return this.#listMlxEndpoints().map(({ name }) => name)
  }

  enqueueInstall(): void {
    this.#dependencies.jobs.add({ title: MLX_INSTALL_JOB_TITLE, tier: null }, (signal, onProgress) =>
      this.ensureInstalled({ signal, onProgress }),
    )
  }

  /** Installs mlx-lm if it is missing, and adds an `mlx` endpoint to the settings if none exists. */
  async ensureInstalled(options: MlxDownloadOptions = {}): Promise<void> {
    const { settings, registry } = this.#dependencies
    if (!findMlx()) await installMlx(options)
    registry.syncEndpoints()
    if (this.#listMlxEndpoints().length === 0) {
      let name = 'mlx'
      for (let suffix = 2; registry.getEndpoint(name); suffix++) name = `mlx-${suffix}`
      settings.applyEdits(createEndpointEdits(settings.current, name, { kind: 'mlx' }))
    }
    await this.#refreshEndpoints()
  }

  async getDownloadWarning(input: string): Promise<string | null> {
    return getDownloadWarning(parseMlxRepo(input))
  }

  enqueueDownload(input: string): void {
    const repo = parseMlxRepo(input)
    this.#dependencies.jobs.add(
      { title: repo, tier: null, discardFiles: () => discardDownload(repo) },
      async (signal, onProgress) => {
        await this.ensureInstalled({ signal, onProgress })
        await this.downloadModel(input, { signal, onProgress })
      },
    )
  }

  /** Downloads the repository id or URL in `input` and returns the model name. */
  async downloadModel(input: string, options: MlxDownloadOptions = {}): Promise<string> {
    const repo = parseMlxRepo(input)
    await downloadMlxModel(repo, options)
    await this.#refreshEndpoints()
    return repo
  }

  /** Deletes the model from the Hugging Face cache, which other programs share, and removes it from the tiers. */
  async deleteModel(input: string): Promise<void> {
    const { settings, registry } = this.#dependencies
    const model = await requireCachedModel(parseMlxRepo(input))
    await registry.mlx.unloadModel(model.name)
    await deleteCachedModel(model)
    for (const { name } of this.#listMlxEndpoints()) removeModelFromSettings(settings, `${name}/${model.name}`)
    await this.#refreshEndpoints()
  }

  async loadModel(endpointName: string, model: string): Promise<void> {
    const mlxEndpoint = this.#listMlxEndpoints().find(({ name }) => name === endpointName)
    if (!mlxEndpoint) throw new Error(`There is no MLX endpoint named ${endpointName}.`)
    const { mlx } = this.#dependencies.registry
    const lease = await acquireModelLease(mlx, mlxEndpoint.settings, await requireCachedModel(model))
    lease.release()
  }

  unloadModel(model: string): Promise<void> {
    return this.#dependencies.registry.mlx.unloadModel(model)
  }

  #listMlxEndpoints(): Endpoint[] {
    return this.#dependencies.registry.listEndpoints().filter(({ settings }) => settings.kind === 'mlx')
  }

  async #refreshEndpoints(): Promise<void> {
    // Check twice, because the first call may reuse a list request that started before the change.
    await Promise.all(
      this.#listMlxEndpoints().map((endpoint) => endpoint.checkHealth().then(() => endpoint.checkHealth())),
    )
    this.changes.emit(this.state)
  }
}
