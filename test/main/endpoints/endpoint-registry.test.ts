import { expect, onTestFinished, test, vi } from 'vitest'
import { Endpoint, HEALTH_CHECK_TIMING } from '../../../src/main/endpoints/endpoint.ts'
import { createPriceEdits } from '../../../src/main/endpoints/endpoint-edits.ts'
import { OPENAI_PROVIDER } from '../../../src/main/endpoints/providers/openai/provider.ts'
import {
  FAST_PROBE_TIMING,
  openTestRegistry,
  startTestServer,
  toEndpointSettings,
} from '../../support/endpoint-registry.ts'

test('selects default tiers from the local Ollama’s non-cloud chat models', async () => {
  const models = [
    { name: 'large', size: 9e6 },
    { name: 'small', size: 2e6 },
    { name: 'huge', size: 1e15 },
    { name: 'vectors', size: 1, capabilities: ['embedding'] },
    { name: 'remote', size: 2, cloud: true },
  ]
  vi.stubEnv('OLLAMA_HOST', (await startTestServer({ kind: 'ollama', models })).url)
  onTestFinished(() => void vi.unstubAllEnvs())
  const { registry, sendRequest } = openTestRegistry({})
  expect((await sendRequest()).served).toMatchObject({ endpoint: 'local', model: 'small', zone: 'device' })
  expect(registry.state.tiers).toEqual({ efficient: ['local/small'], capable: ['local/large'] })
})

test.each([false, true])(
  'starts Ollama and retries when the connection is refused (previously listed: %s)',
  async (wasListed) => {
    const server = await startTestServer({ kind: 'ollama' })
    const startServer = vi.fn(async () =>
      Boolean(await startTestServer({ kind: 'ollama', port: server.port, reply: () => 'awake' })),
    )
    const { sendRequest, registry } = openTestRegistry(
      { endpoints: { local: toEndpointSettings(server) } },
      { startServer },
    )
    if (wasListed) await registry.refreshEndpoints()
    await server.close()
    expect((await sendRequest()).text).toBe('awake')
    expect(startServer.mock.calls).toEqual([[server.url]])
  },
)

test('marks a hung endpoint down, and up again when it responds', async () => {
  const server = await startTestServer({ kind: 'openai' })
  const { registry } = openTestRegistry(
    { endpoints: { dgx: toEndpointSettings(server) } },
    { timing: FAST_PROBE_TIMING },
  )
  registry.start()
  for (const health of ['up', 'down', 'up']) {
    server.frozen = health === 'down'
    await vi.waitFor(() => expect(registry.state.endpoints[0]?.health).toBe(health), { timeout: 30_000 })
  }
})

test('emits only on a state change, and an invalid URL fails only its own endpoint', async () => {
  const { registry, settings } = openTestRegistry({
    endpoints: { dgx: toEndpointSettings(await startTestServer({ kind: 'openai' })) },
  })
  await registry.refreshEndpoints()
  const listener = vi.fn()
  registry.changes.subscribe(listener)
  await registry.refreshEndpoints()
  settings.applyEdits([{ path: ['appearance', 'theme'], value: 'dark' }])
  expect(listener).not.toHaveBeenCalled()
  settings.applyEdits([{ path: ['endpoints', 'odd'], value: { kind: 'openai', url: 'two words' } }])
  expect((await registry.refreshEndpoints()).endpoints).toMatchObject([
    { health: 'up' },
    { errorMessage: expect.stringMatching(/not a valid address/) },
  ])
})

test('sends the API key to a campus endpoint only on a confirmed network', async () => {
  let network = 'home'
  const endpoint = new Endpoint(
    'dgx',
    { kind: 'openai', url: 'http://spark.local', zone: 'campus', networks: ['home'] },
    OPENAI_PROVIDER,
    {
      secrets: { get: async () => 'key' },
      getNetworkFingerprint: async () => network,
      timing: HEALTH_CHECK_TIMING,
      onChange() {},
    },
  )
  const getHeaders = () => endpoint.runRequest(new AbortController().signal, async (connection) => connection.headers)
  expect(await getHeaders()).toEqual({ authorization: 'Bearer key' })
  network = 'café'
  expect(await getHeaders()).toEqual({})
  expect(await endpoint.resolveZone()).toBe('cloud')
})

test('a price edit reuses the endpoint and preserves `context` set under the model’s untagged name', async () => {
  const server = await startTestServer({ kind: 'ollama', models: [{ name: 'small:latest' }] })
  const { registry, settings } = openTestRegistry({
    endpoints: { a: toEndpointSettings(server, { models: { small: { context: 512 } } }) },
  })
  const previousEndpoint = registry.getEndpoint('a')
  settings.applyEdits(createPriceEdits(settings.current, 'a/small:latest', { input: 1, output: 2 }))
  expect(registry.getEndpoint('a')).toBe(previousEndpoint)
  settings.applyEdits([{ path: ['endpoints', 'a', 'keep_alive'], value: 5 }])
  expect(registry.getEndpoint('a')).not.toBe(previousEndpoint)
  expect((await registry.refreshEndpoints()).endpoints[0].models[0].window).toBe(512)
})
