import type { Provider } from '../provider.ts'
import { MlxCatalog } from './catalog.ts'
import type { MlxServerPool } from './mlx-server-pool.ts'
import { createMlxStream } from './stream.ts'

/** Not a connectable URL: each model's server gets its own port when it starts. */
const PLACEHOLDER_URL = 'mlx://127.0.0.1'

export function createMlxProvider(servers: MlxServerPool): Provider {
  return {
    capabilities: {
      runsModelsLocally: true,
      loadsModelsOnDemand: true,
      cachesMultiplePrefixes: false,
      servesConcurrentRequests: false,
      canPreload: false,
      hasAuthoritativeModelList: false,
      usesTaggedModelNames: false,
      usesManagedProcesses: true,
    },
    normalizeUrl: () => PLACEHOLDER_URL,
    createCatalog: (settings) => new MlxCatalog(settings),
    streamChat: createMlxStream(servers),
    // Without an endpoint, a model with a negative `keep_alive` could never be unloaded.
    releaseResources: () => servers.unloadAllModels(),
    close: () => servers.close(),
  }
}
