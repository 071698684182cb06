import { getCACertificates, setDefaultCACertificates } from 'node:tls'

let isLoaded = false

/**
 * Adds the system CA certificates to Node's bundled ones, so user-installed and institutional CAs are trusted. Call
 * before each request. Loading takes tens of milliseconds, so it is deferred until the first HTTPS `url`.
 */
export function loadSystemCertificates(url: string | URL): void {
  if (isLoaded || !/^https:/i.test(String(url))) return
  isLoaded = true
  setDefaultCACertificates([...getCACertificates('default'), ...getCACertificates('system')])
}
