import type { Provider } from '../provider.ts'
import { normalizeOpenAiUrl, OpenAiCatalog } from './catalog.ts'
import { relayOpenAi, streamOpenAi } from './stream.ts'

export const OPENAI_PROVIDER: Provider = {
  capabilities: {
    runsModelsLocally: false,
    loadsModelsOnDemand: false,
    cachesMultiplePrefixes: true,
    servesConcurrentRequests: true,
    canPreload: false,
    hasAuthoritativeModelList: false,
    usesTaggedModelNames: false,
    usesManagedProcesses: false,
  },
  normalizeUrl: normalizeOpenAiUrl,
  createCatalog: (settings) => new OpenAiCatalog(settings),
  streamChat: streamOpenAi,
  relayChat: relayOpenAi,
}
