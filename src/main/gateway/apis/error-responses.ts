import type { GatewayError } from './api-adapter.ts'

/**
 * Clients retry 5xx and treat 401 and 403 as their own authentication failures, so non-retryable upstream errors map to
 * 400.
 */
const HTTP_ERRORS: Record<GatewayError['code'], [status: number, type: string]> = {
  bad_request: [400, 'invalid_request_error'],
  overflow: [400, 'invalid_request_error'],
  unsupported: [400, 'invalid_request_error'],
  zone: [400, 'invalid_request_error'],
  disabled: [400, 'invalid_request_error'],
  auth: [400, 'invalid_request_error'],
  missing_model: [400, 'invalid_request_error'],
  token: [401, 'authentication_error'],
  origin: [403, 'permission_error'],
  unknown_model: [404, 'not_found_error'],
  not_found: [404, 'not_found_error'],
  too_large: [413, 'request_too_large'],
  unreachable: [502, 'api_error'],
  broken_stream: [502, 'api_error'],
  server: [502, 'api_error'],
  timeout: [504, 'timeout_error'],
  busy: [529, 'overloaded_error'],
}

/**
 * Claude Code compacts when it matches this wording, and trims its history by the difference between the two numbers.
 */
function formatOverflowMessage({ sizes, message }: GatewayError): string {
  if (!sizes) return `prompt is too long: ${message}`
  return `prompt is too long: ${Math.max(sizes.tokens, sizes.window + 1)} tokens > ${sizes.window} maximum`
}

export function formatAnthropicError(gatewayError: GatewayError): { status: number; body: object } {
  const [status, type] = HTTP_ERRORS[gatewayError.code]
  const message = gatewayError.code === 'overflow' ? formatOverflowMessage(gatewayError) : gatewayError.message
  return { status, body: { type: 'error', error: { type, message } } }
}

export function formatOpenAiError({ code, message }: GatewayError): { status: number; body: object } {
  const [status, type] = HTTP_ERRORS[code]
  const error = { message, type, param: null, code: code === 'overflow' ? 'context_length_exceeded' : code }
  return { status: code === 'busy' ? 503 : status, body: { error } }
}
