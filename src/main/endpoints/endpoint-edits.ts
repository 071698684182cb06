import type { EndpointSettings, ModelSettings } from '../../shared/endpoints/endpoint-settings.ts'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { type ModelId, splitModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import type { EndpointDraft } from '../../shared/ipc/endpoints.ts'
import type { Settings, SettingsEdit } from '../../shared/settings/settings.ts'
import type { SecretStore } from '../settings/secret-store.ts'
import { resolveHeaderValue } from './credentials.ts'
import type { Endpoint } from './endpoint.ts'
import { resolveEndpointSettings } from './providers/default-endpoints.ts'

export function isSameOrigin(a: string, b: string): boolean {
  return URL.parse(a)?.origin === URL.parse(b)?.origin
}

/**
 * Carries over `api_key_env` and `networks` from `previousEndpoint` only if `url` has the same origin, and adds
 * `confirmedNetwork`.
 */
export function getOriginScopedSettings(
  url: string,
  previousEndpoint: Endpoint | undefined,
  confirmedNetwork: string | null,
): Pick<EndpointSettings, 'api_key_env' | 'networks'> {
  const previousSettings =
    previousEndpoint && isSameOrigin(previousEndpoint.url, url) ? previousEndpoint.settings : undefined
  const networks = [
    ...new Set([...(previousSettings?.networks ?? []), ...(confirmedNetwork ? [confirmedNetwork] : [])]),
  ]
  return { api_key_env: previousSettings?.api_key_env, networks: networks.length > 0 ? networks : undefined }
}

export function getHeaderAndCaSettings({ headers, ca }: EndpointDraft): Pick<EndpointSettings, 'headers' | 'ca'> {
  return { headers: headers.length > 0 ? headers.map(({ name }) => name) : undefined, ca: ca || undefined }
}

/**
 * Maps each header name to its draft value, or to the stored value if the origin is unchanged. Throws if a header has
 * neither.
 */
export async function resolveDraftHeaderValues(
  url: string,
  { headers }: EndpointDraft,
  previousEndpoint: Endpoint | undefined,
  secrets: Pick<SecretStore, 'get'>,
): Promise<Map<string, string>> {
  const values = new Map<string, string>()
  for (const { name, value } of headers) {
    const resolvedValue =
      value ||
      (previousEndpoint &&
        isSameOrigin(previousEndpoint.url, url) &&
        (await resolveHeaderValue(previousEndpoint, name, secrets)))
    if (!resolvedValue) throw new Error(`Enter a value for the header ${name}, under More options.`)
    values.set(name, resolvedValue)
  }
  return values
}

/**
 * Emits one edit per key, to preserve YAML comments and other keys. Setting `endpoints` disables the default endpoints,
 * so those are written explicitly first.
 */
export function createEndpointEdits(
  settings: Settings,
  name: string,
  fields: Partial<EndpointSettings>,
): SettingsEdit[] {
  return [
    ...(settings.endpoints ? [] : [{ path: ['endpoints'], value: resolveEndpointSettings(settings) }]),
    ...Object.entries(fields).map(([key, value]) => ({ path: ['endpoints', name, key], value })),
  ]
}

export function createPriceEdits(settings: Settings, id: ModelId, price: ModelSettings['price']): SettingsEdit[] {
  const { endpoint, model } = splitModelId(id)
  if (!Object.hasOwn(resolveEndpointSettings(settings), endpoint))
    throw new Error(`There is no endpoint named ${endpoint}.`)
  return [
    ...createEndpointEdits(settings, endpoint, {}),
    { path: ['endpoints', endpoint, 'models', model, 'price'], value: price },
  ]
}

export function createTierEdits(settings: Settings, getTierModels: (tier: Tier) => ModelId[]): SettingsEdit[] {
  return TIERS.filter((tier) => getTierModels(tier).join('\n') !== settings.tiers[tier].models.join('\n')).map(
    (tier) => ({
      path: ['tiers', tier, 'models'],
      value: getTierModels(tier),
    }),
  )
}

/**
 * Moves `id` to the front of `targetTier`. Configuring any model disables automatic selection, so the automatically
 * selected models are written too.
 */
export function createTierAssignmentEdits(
  settings: Settings,
  tiers: EndpointRegistryState['tiers'],
  id: ModelId,
  targetTier: Tier,
): SettingsEdit[] {
  return createTierEdits(settings, (tier) => [
    ...(tier === targetTier ? [id] : []),
    ...tiers[tier].filter((otherId) => !isSameModel(otherId, id)),
  ])
}

export function createEndpointRemovalEdits(settings: Settings, name: string): SettingsEdit[] {
  const isEndpointModel = (id: string): boolean => id.includes('/') && splitModelId(id).endpoint === name
  return [
    ...createEndpointEdits(settings, name, {}),
    { path: ['endpoints', name] },
    ...createTierEdits(settings, (tier) => settings.tiers[tier].models.filter((id) => !isEndpointModel(id))),
    ...(isEndpointModel(settings.multi_role_router.classifier) ? [{ path: ['multi_role_router', 'classifier'] }] : []),
  ]
}
