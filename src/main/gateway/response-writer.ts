import type { ServerResponse } from 'node:http'
import { formatModelId, type ServingModel } from '../../shared/endpoints/models.ts'
import type { Decision } from '../../shared/routing/routing.ts'
import type { DispatchEvent, Reply } from '../dispatch/types.ts'
import type { ApiAdapter, GatewayError, ReplyEncoder } from './apis/api-adapter.ts'
import { STREAM_END } from './apis/chat/chat-encoder.ts'

/** The first ping sends status 200, so only earlier failures get an HTTP error status. */
export const PING_INTERVAL_MS = 15_000

export function sendJson(response: ServerResponse, status: number, json: string): void {
  response
    .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(json) })
    .end(json)
}

export function sendGatewayError(response: ServerResponse, adapter: ApiAdapter, gatewayError: GatewayError): void {
  const { status, body } = adapter.formatError(gatewayError)
  sendJson(response, status, JSON.stringify(body))
}

/**
 * Writes one reply to the HTTP response: upstream bytes when they are relayed verbatim, otherwise the encoder's output.
 */
export class ResponseWriter {
  readonly #response: ServerResponse
  readonly #encoder: ReplyEncoder
  /** Set only for a streaming reply. */
  readonly #pingTimer: NodeJS.Timeout | undefined
  #isRelayed = false
  #isStreamOpen = false

  constructor(response: ServerResponse, encoder: ReplyEncoder, pingMs: number | null) {
    this.#response = response
    this.#encoder = encoder
    if (pingMs !== null) this.#pingTimer = setInterval(() => this.#writeEvents(encoder.encodePing()), pingMs)
  }

  setDecisionHeaders({ id, route, tier, reason }: Decision): void {
    this.#setRoutingHeaders({ decision: id, route, tier, reason })
  }

  handleEvent(event: DispatchEvent): void {
    if (event.type === 'trying') return
    if (event.type === 'serving') this.#handleServingEvent(event.served)
    else if (event.type === 'wire') {
      this.#isRelayed = true
      if (this.#pingTimer) this.#writeEvents(event.text)
      else sendJson(this.#response, 200, event.text)
    } else if (this.#pingTimer && !this.#isRelayed) this.#writeEvents(this.#encoder.encodeChunk(event))
  }

  /** Returns a promise that resolves on `drain` while the response buffer is full; otherwise undefined. */
  waitForDrain(): Promise<unknown> | undefined {
    const response = this.#response
    return response.writableNeedDrain ? new Promise((resolve) => response.once('drain', resolve)) : undefined
  }

  endWithReply(reply: Reply): void {
    if (this.#pingTimer) {
      this.#openStream()
      this.#response.end(this.#isRelayed ? STREAM_END : this.#encoder.encodeEnd(reply))
    } else if (!this.#isRelayed) sendJson(this.#response, 200, JSON.stringify(this.#encoder.buildBody(reply)))
  }

  endWithError(adapter: ApiAdapter, gatewayError: GatewayError): void {
    // Codex detects a context overflow only from a stream event, not from an HTTP status.
    if (this.#pingTimer && adapter.name === 'responses' && gatewayError.code === 'overflow') this.#openStream()
    if (this.#isStreamOpen) this.#response.end(this.#encoder.encodeError(gatewayError))
    else sendGatewayError(this.#response, adapter, gatewayError)
  }

  close(): void {
    clearInterval(this.#pingTimer)
  }

  #handleServingEvent(served: ServingModel): void {
    this.#setRoutingHeaders({
      model: formatModelId(served),
      zone: served.zone,
      ...(served.tier && { tier: served.tier }),
    })
    if (this.#pingTimer) this.#openStream()
  }

  #setRoutingHeaders(headers: Record<string, string>): void {
    if (this.#isStreamOpen) return
    for (const [name, value] of Object.entries(headers))
      this.#response.setHeader(`x-turnout-${name}`, encodeURI(value.toWellFormed()))
  }

  #openStream(): void {
    if (this.#isStreamOpen) return
    this.#isStreamOpen = true
    this.#response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
    this.#writeEvents(this.#encoder.encodeStart())
  }

  #writeEvents(text: string): void {
    this.#openStream()
    if (!text) return
    this.#pingTimer?.refresh()
    this.#response.write(text)
  }
}
