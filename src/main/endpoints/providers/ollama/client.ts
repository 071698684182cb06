import { Ollama } from 'ollama/browser'
import type { RequestInit } from 'undici'
import { type EndpointConnection, fetchOrThrow } from '../../http-client.ts'

/**
 * Creates a client for one request, because the library's `abort()` does not cancel requests that are awaiting headers.
 * Uses the browser build, because the Node build interprets an image string as a file path and uploads that file. An
 * HTTP error rejects with a `ServerError`.
 */
export function createOllamaClient({ url, signal, headers, dispatcher }: EndpointConnection): Ollama {
  const sendRequest = (target: string, init: RequestInit): Promise<unknown> =>
    fetchOrThrow(target, { ...init, dispatcher, signal: init.signal ? AbortSignal.any([signal, init.signal]) : signal })
  return new Ollama({ host: url, headers, fetch: sendRequest as unknown as typeof fetch })
}
