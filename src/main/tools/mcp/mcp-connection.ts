import {
  Client,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import manifest from '../../../../package.json' with { type: 'json' }
import type { McpServerSettings } from '../../../shared/chat/mcp.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { loadSystemCertificates } from '../../platform/system-ca.ts'
import { truncateText } from '../../util/text.ts'
import { redactSecrets } from './secrets.ts'
import { StdioTransport } from './stdio-transport.ts'

const MAX_ERROR_LENGTH = 600

/** A single-use connection to an MCP server. This module is imported lazily to defer loading the MCP client library. */
export class McpConnection {
  readonly client = new Client({ name: 'turnout', version: manifest.version })
  readonly transport: Transport
  readonly #secrets: string[]

  constructor(
    { command = '', args, cwd, url }: McpServerSettings,
    secrets: Record<string, string>,
    searchPath: string,
  ) {
    this.#secrets = Object.values(secrets)
    if (url) {
      loadSystemCertificates(url)
      const TransportClass = /\/sse\/?$/.test(new URL(url).pathname)
        ? SSEClientTransport
        : StreamableHTTPClientTransport
      this.transport = new TransportClass(new URL(url), { requestInit: { headers: secrets }, fetch: fetchWithinOrigin })
    } else {
      this.transport = new StdioTransport({ command, args, cwd, env: { PATH: searchPath, ...secrets } })
    }
  }

  /** Returns true if `error` indicates an unreachable HTTP server or an invalid session. */
  isConnectionError(error: unknown): boolean {
    return error instanceof SdkHttpError || error instanceof TypeError
  }

  formatError(error: unknown): string {
    const isUnauthorized = error instanceof SdkHttpError && [401, 403].includes(error.status)
    const cause = error instanceof Error && error.cause ? `: ${getErrorMessage(error.cause)}` : ''
    const reason = isUnauthorized
      ? `The server refused access with HTTP ${error.status}. Check its Authorization header.`
      : getErrorMessage(error) + cause
    return truncateText(redactSecrets(reason, this.#secrets), MAX_ERROR_LENGTH)
  }

  /** The end of a stdio server's stderr, with secrets redacted. Empty for HTTP servers. */
  get stderrTail(): string {
    const stderrTail = this.transport instanceof StdioTransport ? this.transport.stderrTail : ''
    return redactSecrets(stderrTail, this.#secrets).trim().slice(-MAX_ERROR_LENGTH)
  }
}

/** Follows only same-origin redirects, because `fetch` would forward headers such as X-Api-Key to another origin. */
async function fetchWithinOrigin(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'manual' })
  const location = response.headers.get('location')
  if (!location || response.status < 300 || response.status > 399) return response
  const redirectUrl = new URL(location, url)
  if (redirectUrl.origin !== new URL(url).origin)
    throw new Error(
      `The server redirects to a different origin, ${redirectUrl.origin}. Set "url" to that origin if you trust it.`,
    )
  return fetch(redirectUrl, { ...init, redirect: 'error' })
}
