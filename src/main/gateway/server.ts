import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { GatewayCall } from '../../shared/gateway/gateway-call.ts'
import type { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { App } from '../app.ts'
import { withTimeout } from '../util/timing.ts'
import { type ApiAdapter, GatewayError } from './apis/api-adapter.ts'
import { chatAdapter } from './apis/chat/chat-adapter.ts'
import { messagesAdapter } from './apis/messages/messages-adapter.ts'
import { responsesAdapter } from './apis/responses/responses-adapter.ts'
import { GatewayCallHandler } from './call-handler.ts'
import { listGatewayModels } from './list-models.ts'
import { GatewayMetrics } from './metrics.ts'
import { assertBodyHeaders, assertLocalOrigin, createTokenValidator, readRequestBytes } from './request/admission.ts'
import { getBodySize } from './request/request-body.ts'
import { PING_INTERVAL_MS, sendGatewayError, sendJson } from './response-writer.ts'

const HOST = '127.0.0.1'
const COUNT_TOKENS_PATH = '/v1/messages/count_tokens'
const ADAPTERS_BY_PATH = new Map<string, ApiAdapter>([
  ['/v1/chat/completions', chatAdapter],
  ['/v1/responses', responsesAdapter],
  ['/v1/messages', messagesAdapter],
  [COUNT_TOKENS_PATH, messagesAdapter],
])
/** Exceeds client idle timeouts, so the server never closes a connection that a client is about to reuse. */
const KEEP_ALIVE_MS = 120_000
/** Delay before destroying the socket after an error response, so a client that is still uploading can read it. */
const LINGER_MS = 5000
/** Maximum wait in `close` for pending requests and judge calls. */
const CLOSE_TIMEOUT_MS = 3000

export interface GatewayOptions {
  /** 0 selects an ephemeral port. */
  port: number
  token: string
  /** Idle interval after which a stream gets a keep-alive ping. */
  pingMs?: number
}

export interface Gateway {
  /** Base URL without `/v1`. */
  url: string
  port: number
  calls: Emitter<GatewayCall>
  /** Aborts in-flight calls and flushes their labels. */
  close(): Promise<void>
}

/** Listens on 127.0.0.1. Rejects if `port` can't be bound. */
export async function startGateway(
  app: App,
  { port, token, pingMs = PING_INTERVAL_MS }: GatewayOptions,
): Promise<Gateway> {
  await app.hooks.reloadHooks(null)
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS })
  await once(server.listen({ port, host: HOST, backlog: 2048 }), 'listening')
  const assertToken = createTokenValidator(token)
  const callHandler = new GatewayCallHandler(app, pingMs)
  const metrics = new GatewayMetrics()
  const pendingRequests = new Set<Promise<void>>()
  callHandler.changes.subscribe((call) => metrics.recordCall(call))

  async function handleGet(path: string, response: ServerResponse): Promise<void> {
    if (path === '/metrics') {
      const text = await metrics.registry.metrics()
      response.writeHead(200, { 'content-type': metrics.registry.contentType }).end(text)
      return
    }
    const models = path.startsWith('/v1/models') ? await listGatewayModels(app) : []
    const body =
      path === '/v1/models'
        ? { object: 'list', data: models, has_more: false }
        : models.find(({ id }) =>
            [id, encodeURIComponent(id), encodeURI(id)].includes(path.slice('/v1/models/'.length)),
          )
    if (!body)
      throw new GatewayError(
        'not_found',
        `GET ${path} was not found. Expected /v1/models, /v1/models/ID with a listed id, /metrics or /health.`,
      )
    sendJson(response, 200, JSON.stringify(body))
  }

  async function routeRequest(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const { method, headers } = request
    const isReadMethod = method === 'GET' || method === 'HEAD'
    assertLocalOrigin(headers)
    if (isReadMethod && (path === '/health' || path === '/api/hello')) return sendJson(response, 200, '{"status":"ok"}')
    assertToken(headers)
    if (isReadMethod) return handleGet(path, response)
    const adapter = ADAPTERS_BY_PATH.get(path)
    if (method !== 'POST' || !adapter) {
      throw new GatewayError(
        'not_found',
        `${method} ${path} was not found. Expected a POST to ${[...ADAPTERS_BY_PATH.keys()].join(', ')}.`,
      )
    }
    assertBodyHeaders(headers)
    if (headers.expect) response.writeContinue()
    const disconnectController = new AbortController()
    response.on('close', () => response.writableFinished || disconnectController.abort())
    const incoming = {
      adapter,
      headers,
      response,
      signal: disconnectController.signal,
      bytes: await readRequestBytes(request),
    }
    if (path !== COUNT_TOKENS_PATH) return callHandler.handleRequest(incoming)
    sendJson(
      response,
      200,
      JSON.stringify({ input_tokens: getBodySize(callHandler.parseRequest(incoming).body).tokenCount }),
    )
  }

  function handleRequest(request: IncomingMessage, response: ServerResponse): void {
    const path = (request.url ?? '').replace(/\/?(?:\?.*)?$/, '')
    const pending = routeRequest(request, response, path)
      .catch((error) => {
        if (response.destroyed) return
        const gatewayError =
          error instanceof GatewayError
            ? error
            : new GatewayError('server', `Internal gateway error for ${path}: ${getErrorMessage(error)}`)
        if (gatewayError !== error) app.log.warn(gatewayError.message)
        if (response.headersSent) return void (response.writableEnded || response.destroy())
        sendGatewayError(response, ADAPTERS_BY_PATH.get(path) ?? chatAdapter, gatewayError)
        if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref()
      })
      .finally(() => pendingRequests.delete(pending))
    pendingRequests.add(pending)
  }

  server.on('request', handleRequest).on('checkContinue', handleRequest)
  const boundPort = (server.address() as AddressInfo).port
  return {
    url: `http://${HOST}:${boundPort}`,
    port: boundPort,
    calls: callHandler.changes,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await withTimeout(CLOSE_TIMEOUT_MS, Promise.all([closed, ...pendingRequests]))
      callHandler.close()
    },
  }
}
