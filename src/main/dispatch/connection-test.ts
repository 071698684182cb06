import type { EndpointKind } from '../../shared/endpoints/endpoint-kinds.ts'
import type { EndpointSettings } from '../../shared/endpoints/endpoint-settings.ts'
import type { ConnectionReport } from '../../shared/endpoints/endpoint-state.ts'
import type { EndpointDraft } from '../../shared/ipc/endpoints.ts'
import { type SettingsState, settingsSchema } from '../../shared/settings/settings.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { isLoopback } from '../endpoints/address.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import {
  getHeaderAndCaSettings,
  getOriginScopedSettings,
  resolveDraftHeaderValues,
} from '../endpoints/endpoint-edits.ts'
import { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { ConnectionError, TOOL_FLAG_ADVICE } from '../endpoints/model-errors.ts'
import { FALLBACK_KIND, type Providers } from '../endpoints/providers/providers.ts'
import { isAuthenticatedUrl } from '../endpoints/zone.ts'
import type { ChatRequest, ModelError } from '../llm/chat-types.ts'
import type { SecretStore } from '../settings/secret-store.ts'
import { createDispatch } from './dispatch.ts'
import type { Dispatch, Reply } from './types.ts'

type ConnectionTestError = ConnectionReport['error']

interface TestEndpoint {
  endpoint: Endpoint
  dispatch: Dispatch
}

const DEFAULT_PORTS_HINT =
  'Usual ports: 8000 for vLLM and NIM, 30000 for SGLang, 8080 or 30000 for llama.cpp, 8355 for TensorRT-LLM, 1234 for LM Studio, 11434 for Ollama.'
const REPLY_TIMEOUT_MS = 20_000
const MAX_REPLY_TOKENS = 16
/** Name of the only endpoint in the temporary settings. */
const TEST_ENDPOINT_NAME = 'connection-test'
const TOOL_PROBE: ChatRequest = {
  messages: [{ role: 'user', content: 'Use the get_time tool to find the time in Oslo.' }],
  tools: [
    {
      name: 'get_time',
      description: 'Gives the time in a city',
      parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
    },
  ],
  temperature: 0,
  maxTokens: 64,
}
/** Matches tool call syntax that the server left unparsed in the reply text. */
const UNPARSED_TOOL_CALL = /<tool_call>|<function=|\[TOOL_CALLS\]|"name":\s*"get_time"/
/**
 * Multiplies `probeTimeoutMs`, because a failing DNS lookup can take five seconds and should be reported instead of a timeout.
 */
const PROBE_TIMEOUT_FACTOR = 2.5

function toConnectionTestError(failure: ModelError): ConnectionTestError {
  const cause = failure instanceof ConnectionError ? failure.kind : failure.code
  return { cause, message: cause === 'refused' ? `${failure.message}\n${DEFAULT_PORTS_HINT}` : failure.message }
}

function sendProbe(dispatch: Dispatch, model: string, request: ChatRequest): Promise<Reply> {
  return dispatch.send({
    purpose: 'connection_test',
    target: { model },
    request: { ...request, thinking: false },
    maxZone: 'cloud',
    conversationId: null,
    sessionId: null,
    signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
  })
}

/** Sends a short chat request, because llama.cpp lists its models without validating the API key. */
export async function testReply(dispatch: Dispatch, model: string): Promise<ConnectionTestError> {
  const request: ChatRequest = { messages: [{ role: 'user', content: 'Say hello.' }], maxTokens: MAX_REPLY_TOKENS }
  const { finish, error, served, reasoning } = await sendProbe(dispatch, model, request)
  // A reasoning model can exhaust `MAX_REPLY_TOKENS` before it emits any text, which still counts as success.
  if (reasoning) return null
  if (error) return { cause: error.code, message: error.message.replace(`${model}: `, '') }
  if (finish !== 'stopped' || served) return null
  return {
    cause: 'busy',
    message: `The server responds, but the model did not reply within ${REPLY_TIMEOUT_MS / 1000} s. It may be loading or busy.`,
  }
}

/**
 * Dispatch retries without tools when the server rejects them, so the rejection is read from `endpoint.state.advice`.
 */
async function testToolSupport(
  dispatch: Dispatch,
  endpoint: Endpoint,
  model: string,
): Promise<{ tools: boolean | null; error: ConnectionTestError }> {
  const createNoToolsResult = (message: string): { tools: false; error: ConnectionTestError } => ({
    tools: false,
    error: { cause: 'no_tools', message },
  })
  if (endpoint.findModel(model)?.tools === false) {
    return createNoToolsResult(
      `The model replies, but its chat template does not support tools. ${TOOL_FLAG_ADVICE['llama.cpp']}`,
    )
  }
  const { toolCalls, text } = await sendProbe(dispatch, `${endpoint.name}/${model}`, TOOL_PROBE)
  const { advice, software } = endpoint.state
  if (advice) return createNoToolsResult(advice)
  if (toolCalls.length > 0) return { tools: true, error: null }
  if (!UNPARSED_TOOL_CALL.test(text)) return { tools: null, error: null }
  return createNoToolsResult(
    `The model replies, but the server returns tool calls as unparsed text. ${TOOL_FLAG_ADVICE[software === 'llama.cpp' ? software : 'SGLang']}`,
  )
}

/** Opens `url` as each kind in turn, until a provider recognizes the server or cannot connect to it. */
async function detectEndpoint(
  providers: Providers,
  url: string,
  openEndpoint: (kind: EndpointKind, url: string) => Promise<TestEndpoint>,
): Promise<TestEndpoint> {
  for (const [kind, provider] of Object.entries(providers)) {
    if (kind === FALLBACK_KIND || provider.capabilities.usesManagedProcesses) continue
    const candidate = await openEndpoint(kind as EndpointKind, provider.normalizeUrl(url))
    const { failure } = candidate.endpoint
    if (failure instanceof ConnectionError) return candidate
    if (!failure && !(await candidate.endpoint.pingServer(new AbortController().signal))) return candidate
  }
  return openEndpoint(FALLBACK_KIND, url)
}

/** Tests the unsaved endpoint `draft` through an isolated `EndpointRegistry` and `Dispatch`. */
export async function testConnection(
  draft: EndpointDraft,
  app: { registry: EndpointRegistry; secrets: Pick<SecretStore, 'get'> },
): Promise<ConnectionReport> {
  const { getNetworkFingerprint, timing, providers } = app.registry
  const log = { info: (): void => {}, warn: (message: string): void => app.registry.log.warn(message) }
  const existingEndpoint = draft.editing ? app.registry.getEndpoint(draft.editing) : undefined
  const currentNetwork = await getNetworkFingerprint()
  const secrets = {
    async get(_: string, url: string, header?: string): Promise<string | null> {
      if (header) return headers.get(header) ?? null
      return draft.key || (existingEndpoint ? app.secrets.get(existingEndpoint.name, url) : null)
    },
  }

  async function openTestEndpoint(fields: EndpointSettings): Promise<TestEndpoint> {
    const current = settingsSchema.parse({
      endpoints: { [TEST_ENDPOINT_NAME]: fields },
      tiers: { capable: { models: [`${TEST_ENDPOINT_NAME}/any`] } },
    })
    const settings = { current, changes: new Emitter<SettingsState>() }
    const extendedTiming = { ...timing, probeTimeoutMs: timing.probeTimeoutMs * PROBE_TIMEOUT_FACTOR }
    const registry = new EndpointRegistry({
      settings,
      secrets,
      log,
      getNetworkFingerprint,
      timing: extendedTiming,
      startServer: async () => false,
    })
    const endpoint = registry.requireEndpoint(TEST_ENDPOINT_NAME)
    await endpoint.checkHealth()
    return { endpoint, dispatch: createDispatch({ registry, settings, recordUsage: () => {} }) }
  }

  let url: string
  try {
    url = providers[FALLBACK_KIND].normalizeUrl(draft.address)
  } catch (error) {
    return { error: { cause: 'address', message: getErrorMessage(error) }, address: null, server: null }
  }
  let headers: Map<string, string>
  try {
    headers = await resolveDraftHeaderValues(url, draft, existingEndpoint, app.secrets)
  } catch (error) {
    return { error: { cause: 'auth', message: getErrorMessage(error) }, address: null, server: null }
  }
  const originSettings = getOriginScopedSettings(url, existingEndpoint, draft.confirmNetwork ? currentNetwork : null)
  const fields = {
    ...originSettings,
    ...getHeaderAndCaSettings(draft),
    zone: existingEndpoint?.settings.zone,
    ...(draft.key && { api_key_env: undefined }),
  }

  const { endpoint, dispatch } = await detectEndpoint(providers, url, (kind, url) =>
    openTestEndpoint({ ...fields, kind, url }),
  )
  const isUnreachable = endpoint.failure instanceof ConnectionError

  const isNetworkConfirmed = currentNetwork !== null && originSettings.networks?.includes(currentNetwork)
  const address: ConnectionReport['address'] = {
    url: isUnreachable ? url : endpoint.url,
    loopback: isLoopback(url),
    network: isAuthenticatedUrl(url)
      ? 'not_needed'
      : currentNetwork === null
        ? 'unknown'
        : isNetworkConfirmed
          ? 'confirmed'
          : 'unconfirmed',
  }
  if (endpoint.failure) return { error: toConnectionTestError(endpoint.failure), address, server: null }

  const { kind, software, models, capabilities } = endpoint.state
  const model = draft.model || models[0]?.name
  const server = { kind, software, models, repliedModel: null, tools: null }
  if (!model || !endpoint.findModel(model)) {
    const message = capabilities.hasAuthoritativeModelList
      ? `This ${software ?? 'server'} has no ${model ? `model named ${model}` : 'chat model yet'}. Pull one on that machine.`
      : 'The server responds, but lists no model. Check the port and path, or type a model’s name and test again.'
    return { error: { cause: 'missing_model', message }, address, server }
  }
  if (capabilities.hasAuthoritativeModelList)
    return { error: null, address, server: { ...server, tools: endpoint.findModel(model)?.tools ?? null } }
  const replyError = await testReply(dispatch, `${TEST_ENDPOINT_NAME}/${model}`)
  if (replyError) return { error: replyError, address, server }
  const { tools, error } = await testToolSupport(dispatch, endpoint, model)
  return { error, address, server: { ...server, repliedModel: model, tools } }
}
