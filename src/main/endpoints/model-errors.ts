import { ZodError } from 'zod'
import type { ConnectionErrorKind } from '../../shared/endpoints/endpoint-state.ts'
import type { FailureCode } from '../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { ModelError } from '../llm/chat-types.ts'
import { isLanHostname, isLoopback } from './address.ts'
import { type EndpointConnection, ServerError } from './http-client.ts'

/** A failure to connect to a server, as opposed to an error response from it. */
export class ConnectionError extends ModelError {
  readonly kind: ConnectionErrorKind

  constructor(kind: ConnectionErrorKind, message: string) {
    super(kind === 'timeout' ? 'timeout' : 'unreachable', message)
    this.kind = kind
  }
}

/** The server rejected the request's tools, so the same request may succeed without them. */
export class ToolsUnsupportedError extends ModelError {}

/** Shorter keys are placeholders such as `x`; redacting them would corrupt the server's error message. */
const MIN_SECRET_LENGTH = 6

/** Maps server error messages to failure codes. The first match applies. */
const ERROR_PATTERNS: [FailureCode, RegExp][] = [
  ['overflow', /input length exceeds the context length|prompt is longer than the context length/i], // Ollama
  ['overflow', /maximum context length|cannot be greater than|'max_(?:completion_)?tokens' is too large/i], // vLLM, NIM
  ['overflow', /longer than the (?:model's context|maximum model) length|requested token count exceeds/i], // SGLang, vLLM
  ['overflow', /exceeds the maximum allowed length/i], // SGLang
  ['overflow', /exceeds the available context size|context size has been exceeded|exceed_context_size_error/i], // llama.cpp
  ['overflow', /exceeds the context window|context_length_exceeded|prompt is too long/i], // OpenAI and proxies
  ['unsupported', /does not support|--enable-auto-tool-choice|tools param requires|is not supported/i],
  ['busy', /server busy|queue is full|loading model/i],
]

const FAILURE_CODE_BY_STATUS: Record<number, FailureCode> = {
  401: 'auth',
  403: 'auth',
  404: 'missing_model',
  408: 'timeout',
  413: 'overflow',
  429: 'busy',
  503: 'busy',
  504: 'timeout',
}

const SUMMARY_BY_FAILURE_CODE: Partial<Record<FailureCode, string>> = {
  auth: 'rejected the API key. Enter the key that the server was started with',
  missing_model: 'has no such model or path. Check the model’s name and the address',
  overflow: 'rejected the request as too long for the model’s context window',
  busy: 'is busy or still loading. Try again shortly',
  unsupported: 'does not support this request with this model',
}

export const TOOL_FLAG_ADVICE = {
  vLLM: 'Restart it with --enable-auto-tool-choice and the --tool-call-parser for its model.',
  SGLang: 'Restart it with the --tool-call-parser for its model.',
  'llama.cpp': 'Restart it with --jinja and a chat template that has tools.',
}

/** Returns restart instructions if the server rejected tools because a startup flag is missing, otherwise null. */
export function getToolFlagAdvice({ code, message }: ModelError): string | null {
  if (code !== 'unsupported') return null
  if (message.includes('--enable-auto-tool-choice')) return TOOL_FLAG_ADVICE.vLLM
  return message.includes('--jinja') ? TOOL_FLAG_ADVICE['llama.cpp'] : null
}

function convertServerError({ status, message, retryAfterMs }: ServerError, host: string): ModelError {
  if (status !== null && status < 400) {
    return new ModelError('server', `${host} redirects to ${message}. If you trust that address, use it instead.`)
  }
  const code =
    ERROR_PATTERNS.find(([, pattern]) => pattern.test(message))?.[0] ?? FAILURE_CODE_BY_STATUS[status ?? 0] ?? 'server'
  const summary =
    SUMMARY_BY_FAILURE_CODE[code] ?? (status === null ? 'failed while replying' : `failed with status ${status}`)
  const ErrorClass = code === 'unsupported' && /tool/i.test(message) ? ToolsUnsupportedError : ModelError
  return new ErrorClass(code, `${host} ${summary}.${message && ` Server message: ${message}`}`, {
    retryAfterMs,
    status: status ?? undefined,
  })
}

function getRootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return getRootCause(error.errors[0])
  return error instanceof Error && error.cause ? getRootCause(error.cause) : error
}

function toConnectionError(error: unknown, url: URL, platform: NodeJS.Platform): ConnectionError | null {
  const { code = '', name } = (error ?? {}) as NodeJS.ErrnoException
  const { host, hostname } = url
  const isOnLan = isLanHostname(hostname) && !isLoopback(url.href)
  const permissionHint =
    isOnLan && platform === 'darwin'
      ? ' Also allow Turnout under System Settings, Privacy & Security, Local Network.'
      : ''
  if (/^(?:ENOTFOUND|EAI_)/.test(code)) {
    const advice = 'Check its spelling and your network or VPN, or use its IP address.'
    return new ConnectionError('dns', `The host name ${hostname} could not be resolved. ${advice}${permissionHint}`)
  }
  if (code === 'ECONNREFUSED') {
    const advice = `Check that the server is running on that port${isOnLan ? ' and listens on 0.0.0.0' : ''}.`
    return new ConnectionError('refused', `${host} refused the connection. ${advice}`)
  }
  if (name === 'TimeoutError' || /TIMEDOUT|TIMEOUT/.test(code)) {
    const advice = 'The host may be suspended, unresponsive or behind a firewall.'
    return new ConnectionError('timeout', `The request to ${host} timed out. ${advice}${permissionHint}`)
  }
  if (/^E(?:HOST|NET)(?:UNREACH|DOWN)$/.test(code)) {
    const advice = 'Check that the host is running, and that you are on its network or VPN.'
    return new ConnectionError('no_route', `There is no network route to ${host}. ${advice}${permissionHint}`)
  }
  if (/CERT|UNABLE_TO_(?:VERIFY|GET_ISSUER)|INVALID_(?:CA|PURPOSE)/.test(code)) {
    const advice =
      'Use the name on the certificate; for a private CA, set its file under More options (`ca` in the settings).'
    return new ConnectionError(
      'tls',
      `The certificate of ${host} can’t be trusted (${getErrorMessage(error)}). ${advice}`,
    )
  }
  if (/^ERR_(?:SSL|TLS)|^EPROTO$/.test(code)) {
    return new ConnectionError('tls', `${host} did not complete a TLS handshake. If it has no TLS, use http://.`)
  }
  return null
}

/**
 * Converts any request error to a `ModelError` with an actionable message, redacting `headers` values that the server
 * echoed.
 */
export function toModelError(
  error: unknown,
  { url, headers }: Pick<EndpointConnection, 'url' | 'headers'>,
  platform: NodeJS.Platform = process.platform,
): ModelError {
  if (error instanceof ModelError) return error
  const address = new URL(url)
  const cause = getRootCause(error)
  const redactedMessage = Object.values(headers)
    .map((value) => value.replace(/^(?:Bearer|Basic) /, ''))
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .reduce((text, secret) => text.replaceAll(secret, '[key]'), getErrorMessage(cause))
  if (cause instanceof ServerError)
    return convertServerError(new ServerError(cause.status, redactedMessage, cause.retryAfterMs), address.host)
  if (cause instanceof SyntaxError || cause instanceof ZodError) {
    return new ModelError(
      'server',
      `${address.host} returned a response that does not match the model API. Check the port and path.`,
    )
  }
  return (
    toConnectionError(cause, address, platform) ??
    new ModelError('broken_stream', `The connection to ${address.host} was interrupted (${redactedMessage}).`)
  )
}
