import { z } from 'zod'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import { type EndpointConnection, fetchOrThrow, ServerError } from '../../http-client.ts'

export type OpenAiServerSoftware = 'vLLM' | 'NIM' | 'SGLang' | 'llama.cpp' | 'TensorRT-LLM'

/** Keyed by the `owned_by` value in the server's `/models` response. */
const SOFTWARE_BY_OWNER = new Map<string | undefined, OpenAiServerSoftware>([
  ['vllm', 'vLLM'],
  ['sglang', 'SGLang'],
  ['llamacpp', 'llama.cpp'],
  ['tensorrt_llm', 'TensorRT-LLM'],
])

const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.number().optional() }).optional(),
  chat_template_caps: z.object({ supports_tools: z.boolean(), supports_tool_calls: z.boolean() }).partial().optional(),
  modalities: z.object({ vision: z.boolean().optional() }).optional(),
})

function getRootUrl(url: string): string {
  return url.replace(/\/v1$/, '')
}

/** Returns the response body, or null for an error status such as 404 or 403. */
async function fetchOptionalText(address: string, { url: _, ...init }: EndpointConnection): Promise<string | null> {
  try {
    return await (await fetchOrThrow(address, init)).text()
  } catch (error) {
    if (error instanceof ServerError) return null
    throw error
  }
}

/** NIM reports `owned_by` as its underlying engine or as `system`, so it is detected by its `/health/ready` route. */
export async function detectServerSoftware(
  connection: EndpointConnection,
  owner: string | undefined,
): Promise<OpenAiServerSoftware | null> {
  const engine = SOFTWARE_BY_OWNER.get(owner) ?? null
  const mayBeNim = owner === 'system' || (engine !== null && engine !== 'llama.cpp')
  return mayBeNim && (await fetchOptionalText(`${connection.url}/health/ready`, connection)) !== null ? 'NIM' : engine
}

/**
 * Returns null unless `software` has a documented metrics route, to avoid requesting nonexistent routes from other
 * services.
 */
export function getMetricsUrl(url: string, software: OpenAiServerSoftware | null): string | null {
  if (software === 'NIM') return `${url}/metrics`
  return software === 'vLLM' || software === 'SGLang' || software === 'llama.cpp' ? `${getRootUrl(url)}/metrics` : null
}

/**
 * Reads `/props`, the only source of tool support: llama.cpp accepts `tools` even if its chat template cannot render
 * them.
 */
export async function fetchLlamaCppCapabilities(
  connection: EndpointConnection,
): Promise<Pick<ModelInfo, 'window' | 'tools' | 'images'>> {
  const props = propsSchema.parse(
    JSON.parse((await fetchOptionalText(`${getRootUrl(connection.url)}/props`, connection)) ?? '{}'),
  )
  return {
    window: props.default_generation_settings?.n_ctx ?? null,
    tools: props.chat_template_caps?.supports_tools ?? props.chat_template_caps?.supports_tool_calls ?? null,
    images: props.modalities?.vision ?? null,
  }
}
