import { findModelSettingsKey, type ModelSettingsUpdate } from '../../../shared/endpoints/model-setup.ts'
import { type ModelId, splitModelId } from '../../../shared/endpoints/models.ts'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { EndpointSaveRequest, endpointRequests } from '../../../shared/ipc/endpoints.ts'
import { testConnection } from '../../dispatch/connection-test.ts'
import { testSpeed } from '../../dispatch/speed-test.ts'
import type { Dispatch } from '../../dispatch/types.ts'
import { isLoopback } from '../../endpoints/address.ts'
import type { Endpoint } from '../../endpoints/endpoint.ts'
import {
  createEndpointEdits,
  createEndpointRemovalEdits,
  createPriceEdits,
  createTierAssignmentEdits,
  getHeaderAndCaSettings,
  getOriginScopedSettings,
  isSameOrigin,
  resolveDraftHeaderValues,
} from '../../endpoints/endpoint-edits.ts'
import type { EndpointRegistry } from '../../endpoints/endpoint-registry.ts'
import type { SecretStore } from '../../settings/secret-store.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'

interface EndpointHandlerDependencies {
  settings: SettingsFile
  secrets: SecretStore
  registry: EndpointRegistry
  dispatch: Dispatch
}

/**
 * Deletes the endpoint's API key and header values. If `next.url` has the same origin, retains the key and the values
 * of `next.headers`.
 */
async function deleteUnusedSecrets(
  secrets: SecretStore,
  { name, url, settings }: Endpoint,
  next?: { url: string; headers: string[] },
): Promise<void> {
  if (!URL.canParse(url)) return
  const keepsOrigin = next && isSameOrigin(url, next.url)
  const retainedHeaders = keepsOrigin ? next.headers.map((header) => header.toLowerCase()) : []
  const removedHeaders = (settings.headers ?? []).filter((header) => !retainedHeaders.includes(header.toLowerCase()))
  await Promise.all([
    keepsOrigin || secrets.delete(name, url),
    ...removedHeaders.map((header) => secrets.delete(name, url, header)),
  ])
}

async function saveEndpoint(
  { settings, secrets, registry }: EndpointHandlerDependencies,
  draft: EndpointSaveRequest,
): Promise<{ isKeyInMemoryOnly: boolean }> {
  const { name, kind, zone, key, model } = draft
  const url = registry.providers[kind].normalizeUrl(draft.address)
  const tiers = model ? await registry.resolveTiers() : registry.state.tiers
  const confirmedNetwork = zone === 'campus' && draft.confirmNetwork ? await registry.getNetworkFingerprint() : null
  const previousEndpoint = registry.getEndpoint(name)
  if (previousEndpoint && draft.editing !== name) throw new Error(`There is already an endpoint named ${name}.`)
  if (
    zone === 'device' &&
    !isLoopback(url) &&
    !(previousEndpoint?.url === url && previousEndpoint.settings.zone === zone)
  ) {
    throw new Error(`Zone "device" requires a loopback address, but ${url} is another machine. Use campus or cloud.`)
  }

  await resolveDraftHeaderValues(url, draft, previousEndpoint, secrets)
  const connectionSettings = getHeaderAndCaSettings(draft)
  const originSettings = getOriginScopedSettings(url, previousEndpoint, confirmedNetwork)
  // Unset `api_key_env` if that environment variable has a value, because it takes precedence over the new `key`.
  if (key && process.env[originSettings.api_key_env ?? '']) originSettings.api_key_env = undefined
  // Preserve an unset `url`, so that an Ollama endpoint continues to resolve it from OLLAMA_HOST.
  const storedUrl =
    previousEndpoint?.url === url && !key && !connectionSettings.headers ? previousEndpoint.settings.url : url
  settings.applyEdits([
    ...createEndpointEdits(settings.current, name, {
      kind,
      url: storedUrl,
      zone,
      ...originSettings,
      ...connectionSettings,
    }),
    ...(model ? createTierAssignmentEdits(settings.current, tiers, `${name}/${model}`, draft.tier) : []),
  ])
  const persistResults = await Promise.all([
    !key || secrets.set(name, url, key),
    ...draft.headers.map((header) => !header.value || secrets.set(name, url, header.value, header.name)),
  ])
  if (previousEndpoint)
    await deleteUnusedSecrets(secrets, previousEndpoint, { url, headers: connectionSettings.headers ?? [] })
  void registry.getEndpoint(name)?.checkHealth()
  return { isKeyInMemoryOnly: persistResults.includes(false) }
}

async function updateModelOptions(
  { settings, registry }: EndpointHandlerDependencies,
  id: ModelId,
  options: ModelSettingsUpdate,
): Promise<void> {
  const { endpoint: name, model } = splitModelId(id)
  const { settings: endpointSettings, capabilities } = registry.requireEndpoint(name)
  const key = findModelSettingsKey(endpointSettings, capabilities, model)
  const edits = (['context', 'keep_alive'] as const)
    .filter((field) => options[field] !== (endpointSettings.models?.[key]?.[field] ?? null))
    .map((field) => ({ path: ['endpoints', name, 'models', key, field], value: options[field] ?? undefined }))
  if (edits.length === 0) return
  settings.applyEdits([...createEndpointEdits(settings.current, name, {}), ...edits])
  await registry.getEndpoint(name)?.checkHealth()
}

async function removeEndpoint(
  { settings, secrets, registry }: EndpointHandlerDependencies,
  name: string,
): Promise<void> {
  const endpoint = registry.requireEndpoint(name)
  settings.applyEdits(createEndpointRemovalEdits(settings.current, name))
  await deleteUnusedSecrets(secrets, endpoint)
}

export function createEndpointHandlers(
  dependencies: EndpointHandlerDependencies,
): RequestHandlers<typeof endpointRequests> {
  return {
    'registry.getState': () => dependencies.registry.state,
    'endpoints.test': (draft) => testConnection(draft, dependencies),
    'endpoints.save': (draft) => saveEndpoint(dependencies, draft),
    'endpoints.getStats': ({ name }) => dependencies.registry.getEndpoint(name)?.getStats() ?? null,
    'endpoints.runSpeedTest': ({ model }) => testSpeed(dependencies.dispatch, model),
    'endpoints.setPrice': ({ model, price }) =>
      void dependencies.settings.applyEdits(createPriceEdits(dependencies.settings.current, model, price ?? undefined)),
    'endpoints.setModelOptions': ({ model, ...options }) => updateModelOptions(dependencies, model, options),
    'endpoints.remove': ({ name }) => removeEndpoint(dependencies, name),
  }
}
