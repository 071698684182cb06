import { z } from 'zod'
import type { EndpointSettings } from '../../../../shared/endpoints/endpoint-settings.ts'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import { parseAddress, toConnectableUrl } from '../../address.ts'
import { type EndpointConnection, fetchOrThrow, ServerError } from '../../http-client.ts'
import { createUnknownModelInfo, getSmallestLimit, isCloudModelName, isEmbeddingModelName } from '../../model-info.ts'
import type { ModelCatalog } from '../provider.ts'
import {
  detectServerSoftware,
  fetchLlamaCppCapabilities,
  getMetricsUrl,
  type OpenAiServerSoftware,
} from './server-software.ts'

/** Default port of vLLM and NIM. */
const DEFAULT_PORT = '8000'

const optionalNumberSchema = z.number().optional().catch(undefined)
const modelListSchema = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        owned_by: z.string().optional().catch(undefined),
        max_model_len: optionalNumberSchema,
        context_length: optionalNumberSchema,
        meta: z.object({ n_ctx: optionalNumberSchema, size: optionalNumberSchema }).nullish(),
      }),
    )
    .nullable(),
})

export function normalizeOpenAiUrl(address: string | undefined): string {
  const url = parseAddress(address ?? '', DEFAULT_PORT)
  const path = url.pathname.replace(/(?:\/(?:chat\/completions|completions|models))?\/*$/, '')
  url.pathname = /\/v\d/.test(path) ? path : `${path}/v1`
  return toConnectableUrl(url)
}

/**
 * Returns null if the server has no `/models` route, as with chat-only proxies. Such a response still proves that the
 * server is up.
 */
async function fetchModelList({ url, ...init }: EndpointConnection): Promise<string | null> {
  try {
    return await (await fetchOrThrow(`${url}/models`, init)).text()
  } catch (error) {
    if (error instanceof ServerError && [404, 405, 501].includes(error.status ?? 0)) return null
    throw error
  }
}

export class OpenAiCatalog implements ModelCatalog {
  software: OpenAiServerSoftware | null = null
  readonly #settings: EndpointSettings
  #serverCapabilities: Partial<ModelInfo> = {}

  constructor(settings: EndpointSettings) {
    this.#settings = settings
  }

  async pingServer(connection: EndpointConnection): Promise<void> {
    await fetchModelList(connection)
  }

  async listModels(connection: EndpointConnection, detailsSignal: AbortSignal): Promise<ModelInfo[]> {
    const body = await fetchModelList(connection)
    const entries = body ? (modelListSchema.parse(JSON.parse(body)).data ?? []) : []
    // Ignore detail request failures: the server is still up, and the previous details remain valid.
    await this.#inspectServer({ ...connection, signal: detailsSignal }, entries).catch(() => {})
    return entries
      .filter(({ id }) => !isEmbeddingModelName(id))
      .map(({ id, max_model_len, context_length, meta }) => ({
        ...this.#toModelInfo(id, max_model_len ?? meta?.n_ctx ?? context_length),
        size: meta?.size ?? null,
      }))
  }

  /** Never returns null, because aliases are not listed and llama.cpp serves its single model under any name. */
  findModel(models: ModelInfo[], name: string): ModelInfo {
    const singleModel = models.length === 1 ? models[0] : undefined
    return models.find((model) => model.name === name) ?? this.#toModelInfo(name, singleModel?.window)
  }

  getMetricsUrl(url: string): string | null {
    return getMetricsUrl(url, this.software)
  }

  async #inspectServer(connection: EndpointConnection, entries: { owned_by?: string | undefined }[]): Promise<void> {
    this.software = await detectServerSoftware(connection, entries[0]?.owned_by)
    // With multiple models llama.cpp runs in router mode, where requesting a model's `/props` would load it.
    this.#serverCapabilities =
      this.software === 'llama.cpp' && entries.length === 1 ? await fetchLlamaCppCapabilities(connection) : {}
  }

  #toModelInfo(name: string, window: number | null | undefined): ModelInfo {
    const context = this.#settings.models?.[name]?.context
    const capabilities = this.#serverCapabilities
    return {
      ...createUnknownModelInfo(name),
      ...capabilities,
      window: getSmallestLimit(context, window, capabilities.window),
      cloud: isCloudModelName(name),
    }
  }
}
