import type { EndpointSettings } from '../../../shared/endpoints/endpoint-settings.ts'
import type { ModelInfo, ServerSoftware } from '../../../shared/endpoints/endpoint-state.ts'
import type { LoadedModel } from '../../../shared/endpoints/model-setup.ts'
import type { ProviderCapabilities } from '../../../shared/endpoints/provider-capabilities.ts'
import type { ChatChunk, ChatRequest } from '../../llm/chat-types.ts'
import type { EndpointConnection } from '../http-client.ts'
import type { PassthroughRequest, RawResponseChunk } from './openai/passthrough.ts'

/** The requests of one endpoint that contain no prompt text, and may therefore bypass dispatch. */
export interface ModelCatalog {
  /** Null until the server software has been identified. */
  readonly software: ServerSoftware | null
  /** Sends the cheapest request that verifies that the server responds. */
  pingServer(connection: EndpointConnection): Promise<void>
  /** Lists the chat models. `detailsSignal` aborts the detail requests that follow the list response. */
  listModels(connection: EndpointConnection, detailsSignal: AbortSignal): Promise<ModelInfo[]>
  /** Looks up a model by its `name` in the settings. Returns null only if the server definitely does not serve it. */
  findModel(models: ModelInfo[], name: string): ModelInfo | null
  /** Lists the models that are in memory. */
  listLoadedModels?(connection: EndpointConnection): Promise<LoadedModel[]>
  /** Returns the URL of the Prometheus metrics for the base URL `url`, or null if the server has none. */
  getMetricsUrl?(url: string): string | null
}

/**
 * Everything that differs between endpoint kinds. Requests run inside `Endpoint.runRequest`, which converts whatever
 * they throw to a `ModelError`. To choose its `code`, throw a `ModelError` directly.
 */
export interface Provider {
  readonly capabilities: ProviderCapabilities
  /** Converts a user-entered `address` to a base URL. Throws if it is invalid. */
  normalizeUrl(address: string | undefined): string
  createCatalog(settings: EndpointSettings): ModelCatalog
  /** Streams the reply to `request`. Only dispatch may call it, because dispatch enforces the privacy policy. */
  streamChat(
    connection: EndpointConnection,
    model: ModelInfo,
    request: ChatRequest,
    settings: EndpointSettings,
  ): AsyncIterable<ChatChunk>
  /** Replaces `streamChat` for a gateway request that the server accepts unconverted. Only dispatch may call it. */
  relayChat?(
    connection: EndpointConnection,
    model: ModelInfo,
    request: ChatRequest,
    verbatim: PassthroughRequest,
  ): AsyncIterable<ChatChunk | RawResponseChunk>
  /** Called when `url` refuses a connection. Returns true if it started the server. */
  startServer?(url: string): Promise<boolean>
  /** Called after a settings change that leaves no endpoint of this kind. */
  releaseResources?(): void
  /** Called when the registry closes. */
  close?(): Promise<void>
}
