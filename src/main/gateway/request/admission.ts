import { hash, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http'
import { GatewayError } from '../apis/api-adapter.ts'

const MAX_BODY_MB = 64
const MAX_BODY_BYTES = MAX_BODY_MB * 2 ** 20
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?$/i

/** Validates the `Host` and `Origin` headers, to block DNS rebinding and cross-origin browser requests. */
export function assertLocalOrigin({ host = '', origin }: IncomingHttpHeaders): void {
  if (!LOOPBACK_HOST.test(host))
    throw new GatewayError('origin', `Host header: expected 127.0.0.1, [::1] or localhost, but got "${host}".`)
  if (origin !== undefined && origin !== `http://${host}`)
    throw new GatewayError('origin', `Origin header: expected none or "http://${host}", but got "${origin}".`)
}

/** Compares SHA-256 digests in constant time, so timing leaks neither the content nor the length of `token`. */
export function createTokenValidator(token: string): (headers: IncomingHttpHeaders) => void {
  const computeDigest = (text: string): Buffer => hash('sha256', text, 'buffer')
  const expected = computeDigest(token)
  return (headers) => {
    const candidateTokens = [/^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1], headers['x-api-key']?.toString()]
    if (candidateTokens.some((candidate) => candidate && timingSafeEqual(computeDigest(candidate), expected))) return
    throw new GatewayError(
      'token',
      'The gateway token is missing or invalid. Send it as "Authorization: Bearer TOKEN" or "x-api-key: TOKEN".',
    )
  }
}

function createTooLargeError(): GatewayError {
  return new GatewayError('too_large', `The request body exceeds the limit of ${MAX_BODY_MB} MB.`)
}

/** Rejects an oversized or compressed body from its headers, before reading it. */
export function assertBodyHeaders({
  'content-length': length,
  'content-encoding': encoding = 'identity',
}: IncomingHttpHeaders): void {
  if (Number(length) > MAX_BODY_BYTES) throw createTooLargeError()
  if (encoding !== 'identity')
    throw new GatewayError('bad_request', `Content-Encoding header: expected "identity", but got "${encoding}".`)
}

export function readRequestBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let length = 0
    request.on('data', (chunk: Buffer) => {
      length += chunk.length
      if (length <= MAX_BODY_BYTES) chunks.push(chunk)
      else if (chunks.splice(0).length > 0) reject(createTooLargeError())
    })
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))))
    request.on('error', reject)
  })
}
