import type { Provider } from '../provider.ts'
import { normalizeOllamaUrl, OllamaCatalog } from './catalog.ts'
import { streamOllama } from './stream.ts'

export function createOllamaProvider(startServer: (url: string) => Promise<boolean>): Provider {
  return {
    capabilities: {
      runsModelsLocally: true,
      loadsModelsOnDemand: true,
      cachesMultiplePrefixes: false,
      servesConcurrentRequests: false,
      canPreload: true,
      hasAuthoritativeModelList: true,
      usesTaggedModelNames: true,
      usesManagedProcesses: false,
    },
    normalizeUrl: normalizeOllamaUrl,
    createCatalog: (settings) => new OllamaCatalog(settings),
    streamChat: streamOllama,
    startServer,
  }
}
