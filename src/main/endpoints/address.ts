import { isIP } from 'node:net'

export function hasScheme(address: string): boolean {
  return address.includes('://')
}

/** Expects an `address` without a scheme. `URL.port` cannot be used here, because it omits a default port. */
export function hasExplicitPort(address: string): boolean {
  return /^[^/]*:\d+(?:[/?#]|$)/.test(address)
}

/** Servers log their wildcard bind address, which users paste as the URL. Maps each one to loopback. */
const LOOPBACK_BY_BIND_ADDRESS = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['[::]', '[::1]'],
])

/** Returns `url` without its query or trailing slash, with a wildcard bind address replaced by loopback. */
export function toConnectableUrl(url: URL): string {
  const host = LOOPBACK_BY_BIND_ADDRESS.get(url.hostname) ?? url.hostname
  return `${url.protocol}//${host}${url.port && `:${url.port}`}${url.pathname.replace(/\/+$/, '')}`
}

export function isLoopback(url: string): boolean {
  return /^(?:localhost|\[::1\]|127(?:\.\d+){3})$/.test(URL.parse(url)?.hostname ?? '')
}

/** True if `hostname` is an IP address, a single-label name or a name in a private domain such as `.local`. */
export function isLanHostname(hostname: string): boolean {
  return (
    isIP(hostname) !== 0 || !hostname.includes('.') || /\.(?:local|lan|internal|home\.arpa|ts\.net)$/.test(hostname)
  )
}

/**
 * Parses a user-entered address. Without a scheme or port, a LAN hostname gets `defaultPort` and a public hostname gets
 * HTTPS.
 */
export function parseAddress(input: string, defaultPort: string): URL {
  const trimmed = input.replace(/^[\s"'<`]+|[\s"'>`]+$/g, '')
  const address = isIP(trimmed) === 6 ? `[${trimmed}]` : trimmed
  const url = URL.parse(hasScheme(address) ? address : `http://${address}`)
  if (url?.username || url?.password)
    throw new Error('The address must not contain a user name or password. Use an API key instead.')
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(
      `“${trimmed}” is not a valid address. Expected one like spark.local:8000 or https://models.example.org/v1.`,
    )
  }
  if (hasScheme(address)) return url
  if (hasExplicitPort(address) ? url.port === '443' : !isLanHostname(url.hostname)) url.protocol = 'https:'
  else if (!hasExplicitPort(address)) url.port = defaultPort
  return url
}
