import { globSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, test, vi } from 'vitest'
import { ServerError } from '../../../../src/main/endpoints/http-client.ts'
import { createUnknownModelInfo } from '../../../../src/main/endpoints/model-info.ts'
import { OPENAI_PROVIDER } from '../../../../src/main/endpoints/providers/openai/provider.ts'
import { ModelError } from '../../../../src/main/llm/chat-types.ts'
import { settingsSchema } from '../../../../src/shared/settings/settings.ts'
import { Emitter } from '../../../../src/shared/util/emitter.ts'
import { openTestRegistry } from '../../../support/endpoint-registry.ts'

const ECHO_MODEL = { model: 'box/parrot' }

/** Registers an in-memory provider, which has only the required members, as the kind `echo` with a loopback URL. */
function openEchoEndpoint({ runsModelsLocally = false, error = undefined } = {}) {
  const streamChat = vi.fn(async function* (_connection, _model, { messages }) {
    if (error) throw error
    yield { type: 'text', text: messages.at(-1).content }
    yield { type: 'end', finish: 'stop', usage: null }
  })
  const echo = {
    capabilities: { ...OPENAI_PROVIDER.capabilities, runsModelsLocally },
    normalizeUrl: (address) => `http://${address}`,
    createCatalog: () => ({
      software: 'Echo',
      pingServer: async () => {},
      listModels: async () => [createUnknownModelInfo('parrot')],
      findModel: (models, name) => models.find((model) => model.name === name) ?? null,
    }),
    streamChat,
  }
  const current = { ...settingsSchema.parse({}), endpoints: { box: { kind: 'echo', url: '127.0.0.1:1' } } }
  const settings = { current, changes: new Emitter() }
  return { ...openTestRegistry({}, { settings, providers: { echo } }), streamChat }
}

test('dispatch serves a call through a newly registered provider', async () => {
  const { sendRequest, registry, dispatch } = openEchoEndpoint()
  expect(await sendRequest({ target: ECHO_MODEL })).toMatchObject({ text: 'Hi', finish: 'stop', error: null })
  expect(registry.state.endpoints).toMatchObject([
    { kind: 'echo', software: 'Echo', url: 'http://127.0.0.1:1', health: 'up', models: [{ name: 'parrot' }] },
  ])
  expect(dispatch.getCapabilities('box')).toBe(registry.providers.echo.capabilities)
})

test('a new kind on loopback is in zone `cloud` and receives no restricted text', async () => {
  const { sendRequest, registry, streamChat } = openEchoEndpoint({ runsModelsLocally: false })
  expect(await sendRequest({ target: ECHO_MODEL, maxZone: 'campus' })).toMatchObject({ error: { code: 'zone' } })
  expect(registry.state.endpoints[0].zone).toBe('cloud')
  expect(streamChat).not.toHaveBeenCalled()
})

test('a new kind on loopback is in zone `device` if it runs models locally', async () => {
  const { sendRequest } = openEchoEndpoint({ runsModelsLocally: true })
  expect(await sendRequest({ target: ECHO_MODEL, maxZone: 'device' })).toMatchObject({ served: { zone: 'device' } })
})

test('a provider without `relayChat` receives a gateway request through `streamChat`', async () => {
  const { sendRequest } = openEchoEndpoint()
  const verbatim = { stream: true, maxTokensKey: 'max_tokens', encodeBody: vi.fn() }
  expect(await sendRequest({ target: ECHO_MODEL, verbatim })).toMatchObject({ text: 'Hi' })
  expect(verbatim.encodeBody).not.toHaveBeenCalled()
})

test.each([
  ['overflow', new ModelError('overflow', 'Too many tokens.')],
  ['missing_model', new ServerError(404, 'Not found')],
  ['broken_stream', new TypeError('Unexpected value')],
])('a provider error reaches the caller with the code `%s`', async (code, error) => {
  const { sendRequest } = openEchoEndpoint({ error })
  expect(await sendRequest({ target: ECHO_MODEL })).toMatchObject({ error: { code } })
})

test.each([
  [{ kind: 'ollama' }, true],
  [{ kind: 'ollama', url: 'box' }, true],
  [{ kind: 'openai' }, false],
  [{ kind: 'openai', url: 'box' }, true],
  [{ kind: 'mlx' }, true],
  [{ kind: 'mlx', url: 'box' }, false],
  [{ kind: 'unregistered', url: 'box' }, false],
])('the settings schema validates the endpoint %j as %s', (endpoint, isValid) => {
  expect(settingsSchema.safeParse({ endpoints: { box: endpoint } }).success).toBe(isValid)
})

test('only dispatch uses `streamChat` and `relayChat`', () => {
  const sourceDirectory = fileURLToPath(new URL('../../../../src/main/', import.meta.url))
  const callers = globSync('**/*.ts', { cwd: sourceDirectory })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !path.startsWith('endpoints/providers/'))
    .filter((path) => /\b(?:streamChat|relayChat)\b/.test(readFileSync(sourceDirectory + path, 'utf8')))
  expect(callers).toEqual(['dispatch/stream-reply.ts'])
})
