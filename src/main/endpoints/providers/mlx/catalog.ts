import type { EndpointSettings } from '../../../../shared/endpoints/endpoint-settings.ts'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { ModelError } from '../../../llm/chat-types.ts'
import { getSmallestLimit } from '../../model-info.ts'
import type { ModelCatalog } from '../provider.ts'
import { requireMlx } from './install.ts'
import { listCachedModels } from './model-cache.ts'

/**
 * Server memory grows without bound with context length, so a larger context window must be set explicitly with
 * `context`.
 */
export const DEFAULT_MLX_CONTEXT_WINDOW = 32_768

/** Lists models from the Hugging Face cache, so no running server is required. */
export class MlxCatalog implements ModelCatalog {
  readonly software = 'MLX'
  readonly #settings: EndpointSettings

  constructor(settings: EndpointSettings) {
    this.#settings = settings
  }

  async pingServer(): Promise<void> {
    try {
      requireMlx()
    } catch (error) {
      throw new ModelError('unreachable', getErrorMessage(error))
    }
  }

  async listModels(): Promise<ModelInfo[]> {
    await this.pingServer()
    return (await listCachedModels()).map(({ name, size, tools, maxWindow, quantisation }) => {
      const window = getSmallestLimit(this.#settings.models?.[name]?.context ?? DEFAULT_MLX_CONTEXT_WINDOW, maxWindow)
      return { name, window, tools, images: false, size, cloud: false, maxWindow, quantisation }
    })
  }

  findModel(models: ModelInfo[], name: string): ModelInfo | null {
    return models.find((model) => model.name === name) ?? null
  }
}
