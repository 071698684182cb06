import type { EndpointKind } from './endpoint-kinds.ts'
import type { FailureCode, ModelId, Tier, Zone } from './models.ts'
import type { ProviderCapabilities } from './provider-capabilities.ts'

export interface ModelInfo {
  name: string
  /** Effective context window in tokens; null if the server does not report it. */
  window: number | null
  /** Tool call support; null if the server does not report it. */
  tools: boolean | null
  images: boolean | null
  /** Size on disk in bytes. */
  size: number | null
  /** True if the server forwards this model's requests to a cloud service. */
  cloud: boolean
  /** This and the following fields are set only if the provider reports them. */
  quantisation?: string
  /** Maximum context window that the model was trained for, in tokens. */
  maxWindow?: number
  capabilities?: string[]
  /** KV cache size in bytes per context token. */
  kvBytesPerToken?: number | undefined
}

/** Display name of the server software, such as `vLLM` or `Ollama`. */
export type ServerSoftware = string

/** Read from the server's metrics, so it includes the requests of all clients. */
export interface ServerLoad {
  running: number
  waiting: number
  /** Fraction of the KV cache in use, from 0 to 1. */
  cacheUse: number | null
}

/** Frequently changing statistics, which the renderer polls instead of receiving as push events. */
export interface EndpointStats {
  /** Round-trip time of the last health check. */
  latencyMs: number | null
  /** `firstTokenMs` and `tokensPerSecond` are medians over recent replies. */
  firstTokenMs: number | null
  tokensPerSecond: number | null
  load: ServerLoad | null
  /** Tokens generated per second across all clients of the server. */
  throughput: number | null
}

export interface SpeedTestResult {
  firstTokenMs: number
  /** Null if the server reports no usage, or the reply was too short to measure. */
  tokensPerSecond: number | null
}

export interface EndpointState {
  name: string
  kind: EndpointKind
  capabilities: ProviderCapabilities
  /** Undefined until the server software is detected. */
  software?: ServerSoftware | undefined
  url: string
  /** Effective zone: `cloud` for a `campus` address on an unconfirmed network. */
  zone: Zone
  health: 'checking' | 'up' | 'down'
  errorMessage: string | null
  /** Restart instructions, set after the server rejects tools because a startup flag is missing. */
  advice?: string | undefined
  models: ModelInfo[]
}

export interface EndpointRegistryState {
  endpoints: EndpointState[]
  /**
   * Ordered model ids per tier: from the settings, or selected from the discovered models if the settings list none.
   */
  tiers: Record<Tier, ModelId[]>
}

/** Cause of a connection failure. */
export type ConnectionErrorKind = 'address' | 'dns' | 'refused' | 'timeout' | 'no_route' | 'tls'

/** Result of a connection test. */
export interface ConnectionReport {
  /** Null on success. `message` includes the remedy. */
  error: { cause: ConnectionErrorKind | FailureCode | 'no_tools'; message: string } | null
  /** Null if the address is invalid. */
  address: {
    url: string
    loopback: boolean
    /**
     * Network confirmation state for zone `campus`: `not_needed` for TLS or loopback, `unknown` if the network has no
     * fingerprint.
     */
    network: 'not_needed' | 'confirmed' | 'unconfirmed' | 'unknown'
  } | null
  /** Null unless a model server responded. */
  server:
    | (Pick<EndpointState, 'kind' | 'software' | 'models'> & {
        repliedModel: string | null
        /** True if the model called the test tool; null if the result was inconclusive. */
        tools: boolean | null
      })
    | null
}
