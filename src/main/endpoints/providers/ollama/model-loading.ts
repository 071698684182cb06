import { z } from 'zod'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import type { LoadedModel } from '../../../../shared/endpoints/model-setup.ts'
import type { EndpointConnection } from '../../http-client.ts'
import { createOllamaClient } from './client.ts'

export interface OllamaModel extends ModelInfo {
  /** Must be sent as a number, because Ollama rejects the string "-1". */
  keepAliveSeconds?: number
}

interface LoadOptions {
  model: string
  keep_alive: number | undefined
  truncate: false
  shift: false
  options: { num_ctx: number | undefined }
}

const loadedModelsSchema = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        size: z.number(),
        size_vram: z.number().default(0),
        context_length: z.number().nullable().default(null),
      }),
    )
    .nullable(),
})

/**
 * Computes the KV cache size per token at 16-bit precision. Returns undefined for sliding-window, latent or recurrent
 * attention, which use less.
 */
export function computeKvBytesPerToken(info: Record<string, unknown>): number | undefined {
  const readNumber = (key: string): number => Number(info[`${info['general.architecture']}.${key}`] ?? Number.NaN)
  if (['attention.sliding_window', 'attention.kv_lora_rank', 'ssm.state_size'].some(readNumber)) return undefined
  const keyLength =
    readNumber('attention.key_length') || readNumber('embedding_length') / readNumber('attention.head_count')
  const valueLength = readNumber('attention.value_length') || keyLength
  return readNumber('block_count') * readNumber('attention.head_count_kv') * (keyLength + valueLength) * 2 || undefined
}

/**
 * Returns the options that every request for a model must include, because any difference makes Ollama reload the
 * model.
 */
export function buildLoadOptions({ name, window, keepAliveSeconds }: OllamaModel): LoadOptions {
  // Unless `truncate` and `shift` are false, Ollama silently discards tokens beyond the context window.
  return {
    model: name,
    keep_alive: keepAliveSeconds,
    truncate: false,
    shift: false,
    options: { num_ctx: window ?? undefined },
  }
}

export async function loadModel(connection: EndpointConnection, model: OllamaModel): Promise<void> {
  // An empty prompt with `keep_alive: 0` unloads the model, so 0 is replaced by the server's default.
  await createOllamaClient(connection).generate({
    ...buildLoadOptions(model),
    keep_alive: model.keepAliveSeconds || undefined,
    prompt: '',
  })
}

export async function unloadModel(connection: EndpointConnection, model: string): Promise<void> {
  await createOllamaClient(connection).generate({ model, prompt: '', keep_alive: 0 })
}

export async function fetchLoadedModels(connection: EndpointConnection): Promise<LoadedModel[]> {
  const { models } = loadedModelsSchema.parse(await createOllamaClient(connection).ps())
  return (models ?? []).map(({ name, size, size_vram, context_length }) => ({
    name,
    bytes: size,
    gpuBytes: size_vram,
    window: context_length,
  }))
}
