import type { EndpointKind } from '../../../shared/endpoints/endpoint-kinds.ts'
import type { MlxServerPool } from './mlx/mlx-server-pool.ts'
import { createMlxProvider } from './mlx/provider.ts'
import { createOllamaProvider } from './ollama/provider.ts'
import { OPENAI_PROVIDER } from './openai/provider.ts'
import type { Provider } from './provider.ts'

export type Providers = Record<EndpointKind, Provider>

interface ProviderDependencies {
  mlx: MlxServerPool
  startOllama: (url: string) => Promise<boolean>
}

/** The kind that a connection test assumes if no other provider recognizes the server. */
export const FALLBACK_KIND: EndpointKind = 'openai'

/**
 * Registers the provider of each kind in `ENDPOINT_KINDS`. A connection test probes them in this order and
 * `FALLBACK_KIND` last, because many servers also offer a less complete OpenAI-compatible API: Ollama's silently
 * truncates long conversations.
 */
export function createProviders({ mlx, startOllama }: ProviderDependencies): Providers {
  return {
    ollama: createOllamaProvider(startOllama),
    mlx: createMlxProvider(mlx),
    openai: OPENAI_PROVIDER,
  }
}
