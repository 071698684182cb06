import type { EndpointSettings } from '../../shared/endpoints/endpoint-settings.ts'
import type { Zone } from '../../shared/endpoints/models.ts'
import type { ProviderCapabilities } from '../../shared/endpoints/provider-capabilities.ts'
import { isLoopback } from './address.ts'

/**
 * True for HTTPS, whose certificates are always verified, and for loopback. Over plain HTTP, any host on the network
 * can claim a name such as `spark.local`.
 */
export function isAuthenticatedUrl(url: string): boolean {
  return url.startsWith('https:') || isLoopback(url)
}

/**
 * Returns the endpoint's zone on the network `networkFingerprint`. An unauthenticated `campus` URL on an unconfirmed
 * network is `cloud`.
 */
export function getEffectiveZone(
  { settings, url, capabilities }: { settings: EndpointSettings; url: string; capabilities: ProviderCapabilities },
  networkFingerprint: string | null,
): Zone {
  const zone = settings.zone ?? (capabilities.runsModelsLocally && isLoopback(url) ? 'device' : 'cloud')
  if (zone !== 'campus' || isAuthenticatedUrl(url)) return zone
  return networkFingerprint !== null && settings.networks?.includes(networkFingerprint) ? 'campus' : 'cloud'
}
