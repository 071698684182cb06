import { STATUS_CODES } from 'node:http'
import type { LookupFunction } from 'node:net'
import type { Dispatcher, RequestInit, Response } from 'undici'
import { loadSystemCertificates } from '../platform/system-ca.ts'

/**
 * Disables header and body timeouts, because queueing, model loading and prefill send no data; the health probe detects
 * hangs. Ignores proxy environment variables. If `ca` is set, it replaces the default CAs.
 *
 * Uses only HTTP/1.1: over HTTP/2, health probes would share a connection with the calls that they monitor, and a closed
 * connection would not produce the error codes that `isConnectionReset` expects.
 */
export async function createDispatcher(connect: { ca?: string[]; lookup?: LookupFunction } = {}): Promise<Dispatcher> {
  // Imported lazily, because undici would be a third of the code loaded before the first window opens.
  const { Agent } = await import('undici')
  return new Agent({
    allowH2: false,
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: { ...connect, rejectUnauthorized: true },
  })
}

let defaultDispatcher: Promise<Dispatcher> | undefined

export function getDefaultDispatcher(url: string): Promise<Dispatcher> {
  loadSystemCertificates(url)
  defaultDispatcher ??= createDispatcher()
  return defaultDispatcher
}

const MAX_ERROR_MESSAGE_LENGTH = 500

/** Extracts the error text from a string `body` or from its `error`, `message` or `detail` field. */
export function extractServerMessage(body: unknown): string {
  if (typeof body === 'string') return body.trim().slice(0, MAX_ERROR_MESSAGE_LENGTH)
  const { error, message, detail } = (body ?? {}) as Record<string, unknown>
  return extractServerMessage(error || message || detail || JSON.stringify(body ?? ''))
}

/** An error reported by the server. `status` is the HTTP status, or null for an error event inside a stream. */
export class ServerError extends Error {
  readonly status: number | null
  readonly retryAfterMs: number | undefined

  constructor(status: number | null, message: string, retryAfterMs?: number) {
    super(message)
    this.retryAfterMs = retryAfterMs
    this.status = status
  }
}

type HeaderGetter = (name: string) => string | null | undefined

/**
 * Returns the `Retry-After` delay in milliseconds. An HTTP date is compared with the response's `Date` header, to
 * tolerate clock skew.
 */
function parseRetryAfter(status: number, getHeader: HeaderGetter): number | undefined {
  const value = getHeader('retry-after')
  if (!value || (status !== 429 && status !== 503)) return undefined
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000
  const delayMs = Date.parse(value) - (Date.parse(getHeader('date') ?? '') || Date.now())
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs)
}

function createServerError(status: number, getHeader: HeaderGetter, text: string): ServerError {
  const location = getHeader('location')
  if (location) return new ServerError(status, location)
  const delayMs = parseRetryAfter(status, getHeader)
  try {
    return new ServerError(status, extractServerMessage(JSON.parse(text)), delayMs)
  } catch {
    const isHtml = getHeader('content-type')?.includes('html')
    return new ServerError(status, (!isHtml && extractServerMessage(text)) || (STATUS_CODES[status] ?? ''), delayMs)
  }
}

/** The server may close a keep-alive connection at the moment it is reused. */
function isConnectionReset(error: { cause?: { code?: string } } | undefined): boolean {
  return ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(error?.cause?.code ?? '')
}

/**
 * Throws a `ServerError` for any non-2xx status. Redirects are not followed, because they could send the request to
 * another zone.
 */
export async function fetchOrThrow(
  url: string,
  { dispatcher: customDispatcher, ...init }: Omit<RequestInit, 'dispatcher'> & Pick<EndpointConnection, 'dispatcher'>,
): Promise<Response> {
  const dispatcher = customDispatcher ?? (await getDefaultDispatcher(url))
  const { fetch } = await import('undici')
  const sendRequest = (): Promise<Response> => fetch(url, { ...init, dispatcher, redirect: 'manual' })
  const response = await sendRequest().catch((error) => {
    // Retry only a string body, because a streamed body cannot be replayed.
    if (!isConnectionReset(error) || typeof (init.body ?? '') !== 'string') throw error
    return sendRequest()
  })
  if (!response.ok)
    throw createServerError(response.status, (name) => response.headers.get(name), await response.text())
  return response
}

/** Variant of `fetchOrThrow` for model calls. It avoids web streams, whose overhead exceeds that of routing. */
export async function postJson(
  { url, headers, signal, dispatcher: customDispatcher }: EndpointConnection,
  path: string,
  body: string | Buffer,
): Promise<Dispatcher.ResponseData> {
  const dispatcher = customDispatcher ?? (await getDefaultDispatcher(url))
  const { origin, pathname, search } = new URL(url + path)
  const requestHeaders = { 'user-agent': 'turnout', accept: '*/*', ...headers, 'content-type': 'application/json' }
  const sendRequest = (): Promise<Dispatcher.ResponseData> =>
    dispatcher
      .request({ origin, path: pathname + search, method: 'POST', headers: requestHeaders, body, signal })
      .catch((cause) => {
        signal.throwIfAborted()
        throw new Error('The request failed.', { cause })
      })
  const response = await sendRequest().catch((error) => {
    if (!isConnectionReset(error)) throw error
    return sendRequest()
  })
  if (response.statusCode < 300) return response
  throw createServerError(response.statusCode, (name) => response.headers[name]?.toString(), await response.body.text())
}

/** Base URL, credentials and abort signal for one request. */
export interface EndpointConnection {
  url: string
  headers: Record<string, string>
  signal: AbortSignal
  /** Set for an endpoint with a private CA. Must be passed to `fetchOrThrow`. */
  dispatcher?: Dispatcher | undefined
}
