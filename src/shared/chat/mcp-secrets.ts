import type { McpServerSettings } from './mcp.ts'

export interface McpSecret {
  key: string
  account: string
  /** Environment variable used as a fallback when the keychain has no value for `account`. */
  variable: string
}

/**
 * Lists the `env` secrets of a stdio server or the `headers` of an HTTP server. A header's account name includes the
 * origin, so its value is never sent to a different origin.
 */
export function listMcpSecrets(name: string, { url, env, headers }: McpServerSettings): McpSecret[] {
  if (!url) return env.map((key) => ({ key, account: `mcp ${name} env ${key}`, variable: key }))
  return headers.map((key) => ({
    key,
    account: `mcp ${name} ${new URL(url).origin} ${key}`,
    variable: `TURNOUT_MCP_${name}_${key}`.toUpperCase().replace(/\W/g, '_'),
  }))
}
