import { z } from 'zod'
import type { EndpointSettings, ModelSettings } from '../../../../shared/endpoints/endpoint-settings.ts'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import { canonicalizeModelName } from '../../../../shared/endpoints/model-setup.ts'
import { parseAddress, toConnectableUrl } from '../../address.ts'
import type { EndpointConnection } from '../../http-client.ts'
import { createUnknownModelInfo, getSmallestLimit, isCloudModelName, isEmbeddingModelName } from '../../model-info.ts'
import type { ModelCatalog } from '../provider.ts'
import { createOllamaClient } from './client.ts'
import { getLocalOllamaUrl, OLLAMA_PORT } from './local-paths.ts'
import { computeKvBytesPerToken, fetchLoadedModels, type OllamaModel } from './model-loading.ts'

/** Sufficient for a long chat or a few files, with a KV cache of about 2 GB for a 4B to 8B model. */
const DEFAULT_REQUESTED_CONTEXT_WINDOW = 16_384

const tagSchema = z.object({
  name: z.string(),
  digest: z.string().nullish(),
  size: z.number().nullish(),
  remote_host: z.string().nullish(),
  details: z.object({ quantization_level: z.string().nullish() }).nullish(),
})
const tagsSchema = z.object({ models: z.array(tagSchema).nullable() })

const detailsSchema = z.object({
  capabilities: z.array(z.string()).nullish(),
  parameters: z.string().nullish(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
})

type ModelTag = z.infer<typeof tagSchema>
type ModelDetails = z.infer<typeof detailsSchema>

export function normalizeOllamaUrl(address: string | undefined): string {
  if (address === undefined) return getLocalOllamaUrl()
  return toConnectableUrl(parseAddress(address, OLLAMA_PORT)).replace(
    /(?<!\/)\/(?:v1(?:\/chat\/completions|\/models)?|api(?:\/(?:chat|generate|tags|version))?)$/,
    '',
  )
}

function getTrainedContextWindow({ model_info: info }: ModelDetails): number | undefined {
  const key = `${info?.['general.architecture']}.context_length`
  const length = info?.[key] ?? Object.entries(info ?? {}).find(([name]) => name.endsWith('.context_length'))?.[1]
  return typeof length === 'number' ? length : undefined
}

export class OllamaCatalog implements ModelCatalog {
  readonly software = 'Ollama'
  readonly listLoadedModels = fetchLoadedModels
  readonly #settings = new Map<string, ModelSettings>()
  readonly #keepAliveSeconds: number | undefined
  /** Cached by name and digest, because `/api/show` opens the model file. */
  readonly #detailsCache = new Map<string, ModelDetails>()

  constructor({ models = {}, keep_alive }: EndpointSettings) {
    // Merge settings for aliases of one model, such as `context` under `qwen3` and `price` under `qwen3:latest`.
    for (const [name, settings] of Object.entries(models)) {
      this.#settings.set(canonicalizeModelName(name), {
        ...this.#settings.get(canonicalizeModelName(name)),
        ...settings,
      })
    }
    this.#keepAliveSeconds = keep_alive
  }

  async pingServer(connection: EndpointConnection): Promise<void> {
    await createOllamaClient(connection).version()
  }

  async listModels(connection: EndpointConnection, detailsSignal: AbortSignal): Promise<ModelInfo[]> {
    const { models } = tagsSchema.parse(await createOllamaClient(connection).list())
    const modelInfos = await Promise.all(
      (models ?? []).map(async (tag) =>
        this.#toModelInfo(tag, await this.#fetchDetails(tag, { ...connection, signal: detailsSignal })),
      ),
    )
    return modelInfos
      .filter((model) => model !== null)
      .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
  }

  findModel(models: ModelInfo[], name: string): ModelInfo | null {
    const listedModel = models.find((model) => canonicalizeModelName(model.name) === canonicalizeModelName(name))
    return listedModel ?? (isCloudModelName(name) ? { ...createUnknownModelInfo(name), cloud: true } : null)
  }

  /** Returns empty details on failure, without caching them, so that one corrupt model does not fail the whole list. */
  async #fetchDetails(tag: ModelTag, connection: EndpointConnection): Promise<ModelDetails> {
    const key = `${tag.name} ${tag.digest}`
    try {
      const details =
        this.#detailsCache.get(key) ??
        detailsSchema.parse(await createOllamaClient(connection).show({ model: tag.name }))
      this.#detailsCache.set(key, details)
      return details
    } catch {
      return {}
    }
  }

  #toModelInfo(tag: ModelTag, details: ModelDetails): OllamaModel | null {
    const { capabilities, parameters } = details
    if (capabilities ? !capabilities.includes('completion') : isEmbeddingModelName(tag.name)) return null
    const cloud = Boolean(tag.remote_host) || isCloudModelName(tag.name)
    const modelfileContext = Number(parameters?.match(/^num_ctx\s+(\d+)/m)?.[1])
    const { context, keep_alive: keepAliveSeconds = this.#keepAliveSeconds } =
      this.#settings.get(canonicalizeModelName(tag.name)) ?? {}
    const quantisation = tag.details?.quantization_level
    const requestedContext = context ?? (cloud ? null : modelfileContext || DEFAULT_REQUESTED_CONTEXT_WINDOW)
    return {
      name: tag.name,
      window: getSmallestLimit(requestedContext, getTrainedContextWindow(details)),
      tools: capabilities?.includes('tools') ?? null,
      images: capabilities?.includes('vision') ?? null,
      size: tag.size ?? null,
      cloud,
      quantisation: quantisation && quantisation !== 'unknown' ? quantisation : undefined,
      maxWindow: getTrainedContextWindow(details),
      capabilities: capabilities ?? undefined,
      keepAliveSeconds,
      kvBytesPerToken: computeKvBytesPerToken(details.model_info ?? {}),
    }
  }
}
