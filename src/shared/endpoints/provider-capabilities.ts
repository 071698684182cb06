/** Behaviour that differs between endpoint kinds. Code outside a provider tests these flags, never the `kind`. */
export interface ProviderCapabilities {
  /**
   * The server runs models on its own host, and its catalog marks any other model as `cloud`. Only then does a loopback
   * URL default to zone `device`; any other server may be a proxy or a tunnel.
   */
  runsModelsLocally: boolean
  /** The server loads a model on its first request, which may evict another model. */
  loadsModelsOnDemand: boolean
  /** The server caches several prompt prefixes per model, so an unrelated request does not evict a conversation. */
  cachesMultiplePrefixes: boolean
  /** A model serves requests concurrently instead of queueing them. */
  servesConcurrentRequests: boolean
  /** The server implements Ollama's API for listing loaded models, so Turnout can preload one without an eviction. */
  canPreload: boolean
  /**
   * The model list alone shows whether and in which zone a model can be served. Dispatch refreshes it before a
   * zone-restricted call, and diagnostics send no chat probe, which could evict a loaded model.
   */
  hasAuthoritativeModelList: boolean
  /** Model names with the same `canonicalizeModelName` result, such as `qwen3` and `qwen3:latest`, are aliases. */
  usesTaggedModelNames: boolean
  /** Turnout starts a private server process per model, so the endpoint has no URL, credentials or ping latency. */
  usesManagedProcesses: boolean
}
