import { X509Certificate } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createEndpointHandlers } from '../../../../src/main/desktop/handlers/endpoints.ts'
import { endpointRequests } from '../../../../src/shared/ipc/endpoints.ts'
import { createCertificateAuthority } from '../../../support/certificate-authority.ts'
import {
  FAST_PROBE_TIMING,
  openTestRegistry,
  startTestServer,
  toEndpointSettings,
} from '../../../support/endpoint-registry.ts'
import { startHttpServer } from '../../../support/http.ts'

function createFixture(settingsContent: object = { endpoints: {} }, options = {}) {
  const app = openTestRegistry(settingsContent, options)
  const handlers = createEndpointHandlers(app)
  return {
    ...app,
    handlers,
    removeEndpoint: handlers['endpoints.remove'],
    testConnection: (draft: object) =>
      handlers['endpoints.test'](endpointRequests['endpoints.test'].input.parse(draft)),
    saveEndpoint: (draft: object) =>
      handlers['endpoints.save'](
        endpointRequests['endpoints.save'].input.parse({ name: 'dgx', kind: 'openai', zone: 'campus', ...draft }),
      ),
  }
}

function stubEnv(name: string, value: string) {
  vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

test('the connection test reports a distinct cause for each failure', async () => {
  const server = await startTestServer({ kind: 'openai', key: 'right' })
  const { testConnection } = createFixture()
  const getErrorCause = async (draft: object) =>
    (await testConnection({ address: server.url, key: 'right', ...draft })).error?.cause
  expect(await testConnection({ address: `127.0.0.1:${server.port}`, key: ' Bearer right\n' })).toMatchObject({
    error: null,
    server: { kind: 'openai', repliedModel: 'model' },
  })
  expect(await getErrorCause({ key: 'wrong' })).toBe('auth')
  expect(await getErrorCause({ key: '' })).toBe('auth')
  expect(await getErrorCause({ model: 'other' })).toBe('missing_model')
  expect(await getErrorCause({ address: server.url.replace('http', 'https') })).toBe('tls')
  expect(await getErrorCause({ address: 'two words' })).toBe('address')
  server.frozen = true
  expect(
    (await createFixture(undefined, { timing: FAST_PROBE_TIMING }).testConnection({ address: server.url })).error
      ?.cause,
  ).toBe('timeout')
  await server.close()
  expect(await getErrorCause({})).toBe('refused')
})

test('an Ollama server configured with its /v1 URL uses the native API', async () => {
  const server = await startTestServer({ kind: 'ollama' })
  expect(await createFixture().testConnection({ address: `${server.url}/v1` })).toMatchObject({
    error: null,
    address: { url: server.url },
    server: { kind: 'ollama' },
  })
})

test('adding an endpoint preserves the local Ollama models, and removing it deletes its tier entries and API key', async () => {
  stubEnv(
    'OLLAMA_HOST',
    (await startTestServer({ kind: 'ollama', models: ['small', { name: 'large', size: 9e6 }] })).url,
  )
  const dgx = await startTestServer({ kind: 'openai', key: 'sk-secret' })
  const { saveEndpoint, removeEndpoint, registry, settings, sendRequest, secrets } = createFixture({})
  await saveEndpoint({ address: dgx.url, key: 'sk-secret', model: 'model' })
  expect(registry.state.tiers).toEqual({ efficient: ['local/small'], capable: ['dgx/model', 'local/large'] })
  expect((await sendRequest({ target: { tier: 'capable', pinned: true } })).served).toMatchObject({
    endpoint: 'dgx',
    zone: 'campus',
  })
  expect(readFileSync(settings.state.path, 'utf8')).not.toContain('sk-secret')
  await expect(saveEndpoint({ address: dgx.url })).rejects.toThrow(/already/)

  await removeEndpoint({ name: 'dgx' })
  expect(settings.current.endpoints).toEqual({ local: { kind: 'ollama' } })
  expect(registry.state.tiers.capable).toEqual(['local/large'])
  expect(await secrets.get('dgx', dgx.url)).toBeNull()
})

test('changing the address discards the API key and the confirmed networks', async () => {
  stubEnv('TEST_DGX_KEY', 'from-env')
  const [oldServer, newServer] = [await startTestServer({ kind: 'openai' }), await startTestServer({ kind: 'openai' })]
  const { testConnection, saveEndpoint, sendRequest, secrets, settings } = createFixture(
    { endpoints: { dgx: toEndpointSettings(oldServer, { api_key_env: 'TEST_DGX_KEY' }) } },
    { getNetworkFingerprint: async () => 'home' },
  )
  await secrets.set('dgx', oldServer.url, 'stored')
  await saveEndpoint({ editing: 'dgx', address: oldServer.url, confirmNetwork: true })
  expect(settings.current.endpoints?.dgx).toMatchObject({ networks: ['home'], api_key_env: 'TEST_DGX_KEY' })
  await testConnection({ editing: 'dgx', address: newServer.url })
  await saveEndpoint({ editing: 'dgx', address: newServer.url, model: 'model' })
  expect((await sendRequest()).finish).toBe('stop')
  expect(newServer.hits.filter(({ headers }) => headers.authorization)).toEqual([])
  expect(settings.current.endpoints?.dgx).toEqual(toEndpointSettings(newServer, { zone: 'campus' }))
})

test.each(['openai', 'ollama'])('a custom CA is trusted only for the %s endpoint that configures it', async (kind) => {
  const { ca, tls } = createCertificateAuthority()
  const { url: address } = await startTestServer({ kind, tls })
  const { testConnection, saveEndpoint, sendRequest } = createFixture()
  expect((await testConnection({ address, ca: ` "${ca}" ` })).error).toBeNull()
  expect((await testConnection({ address })).error).toMatchObject({
    cause: 'tls',
    message: expect.stringContaining('private CA'),
  })
  await saveEndpoint({ address, kind, ca, model: 'model' })
  expect(await sendRequest()).toMatchObject({ finish: 'stop', served: { zone: 'campus' } })
})

test('a CA file is accepted as PEM (with BOM, CRLF or comments) or DER, and an invalid file yields a specific error', async () => {
  const { ca, tls } = createCertificateAuthority()
  const otherAuthority = createCertificateAuthority('DNS:other.test')
  const [server, wrongHostnameServer] = [
    await startTestServer({ kind: 'openai', tls }),
    await startTestServer({ kind: 'openai', tls: otherAuthority.tls }),
  ]
  const { testConnection } = createFixture()
  const [pem, otherPem] = [readFileSync(ca, 'utf8'), readFileSync(otherAuthority.ca, 'utf8')]
  const getErrorWithCaFile = async (content, address = server.url) => {
    writeFileSync(ca, content)
    return (await testConnection({ address, ca })).error?.message
  }
  for (const content of [
    `\ufeff${pem.replaceAll('\n', '\r\n')}`,
    `# Lab\n${pem.trim()}`,
    new X509Certificate(pem).raw,
  ]) {
    expect(await getErrorWithCaFile(content)).toBeUndefined()
  }
  expect(await getErrorWithCaFile('')).toMatch(/contains no certificate/)
  expect(await getErrorWithCaFile(otherPem)).toMatch(/can’t be trusted/)
  expect(await getErrorWithCaFile(otherPem, wrongHostnameServer.url)).toMatch(/does not match/)
  expect((await testConnection({ address: server.url, ca: `${ca}.gone` })).error?.message).toMatch(/can’t be read/)
})

test('a header value is stored as a secret, sent only to its origin, and deleted with the header', async () => {
  const [server, newServer] = [await startTestServer({ kind: 'openai' }), await startTestServer({ kind: 'openai' })]
  const { testConnection, saveEndpoint, sendRequest, secrets, settings } = createFixture()
  await saveEndpoint({ address: server.url, model: 'model', headers: [{ name: 'X-Team', value: ' hush ' }] })
  const unchangedDraft = { editing: 'dgx', address: server.url, headers: [{ name: 'X-Team', value: '' }] }
  expect((await testConnection(unchangedDraft)).error).toBeNull()
  await saveEndpoint(unchangedDraft)
  await sendRequest()
  expect(new Set(server.hits.map(({ headers }) => headers['x-team']))).toEqual(new Set(['hush']))
  expect(readFileSync(settings.state.path, 'utf8')).not.toContain('hush')

  expect((await testConnection({ ...unchangedDraft, address: newServer.url })).error?.message).toMatch(
    /value for the header X-Team/,
  )
  await expect(saveEndpoint({ ...unchangedDraft, address: newServer.url })).rejects.toThrow(/X-Team/)
  expect(newServer.hits).toEqual([])
  expect(
    (await testConnection({ ...unchangedDraft, headers: [{ name: 'X-Team', value: 'a\r\nb: c' }] })).error?.cause,
  ).toBe('auth')

  await saveEndpoint({ ...unchangedDraft, headers: [] })
  expect(await secrets.get('dgx', server.url, 'X-Team')).toBeNull()
})

test('a redirect is reported and not followed', async () => {
  const target = await startTestServer({ kind: 'openai' })
  const address = await startHttpServer((_, response) => response.writeHead(307, { location: target.url }).end())
  expect((await createFixture().testConnection({ address, key: 'sk-secret' })).error?.message).toContain(
    `redirects to ${target.url}`,
  )
  expect(target.hits).toEqual([])
})

const MISSING_FLAGS_RESPONSE = {
  status: 400,
  error: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
}

test.each([
  ['calls it', { toolCalls: [{ name: 'get_time', arguments: { city: 'Oslo' } }] }, true, undefined],
  ['ignores it', 'It is noon.', null, undefined],
  ['lacks vLLM’s flags', MISSING_FLAGS_RESPONSE, false, '--enable-auto-tool-choice'],
  ['lacks llama.cpp’s flag', { status: 500, error: 'tools param requires --jinja flag' }, false, '--jinja'],
  ['lacks a parser', '<tool_call>{"name": "get_time"}</tool_call>', false, '--tool-call-parser'],
])(
  'the connection test reports tool support (response to the tool request: %s)',
  async (_, toolResponse, tools, flag) => {
    const { url } = await startTestServer({
      kind: 'openai',
      reply: ({ body }) => (body.tools ? toolResponse : 'Hello'),
    })
    expect(await createFixture().testConnection({ address: url })).toMatchObject({
      error: flag ? { cause: 'no_tools', message: expect.stringContaining(flag) } : null,
      server: { repliedModel: 'model', tools },
    })
  },
)

test('a speed test measures only the specified model and updates the endpoint statistics', async () => {
  const createReply = () => ({ text: ['Once', 30, ' more'], usage: { prompt: 9, completion: 96 } })
  const server = await startTestServer({ kind: 'openai', reply: createReply })
  const { handlers, usage } = createFixture({
    endpoints: { dgx: toEndpointSettings(server) },
    tiers: { capable: { models: ['dgx/model'] } },
  })
  expect((await handlers['endpoints.runSpeedTest']({ model: 'dgx/model' })).tokensPerSecond).toBeGreaterThan(0)
  expect(usage).toMatchObject([{ purpose: 'speed_test' }])
  expect((await handlers['endpoints.getStats']({ name: 'dgx' })).tokensPerSecond).toBeGreaterThan(0)
  await expect(handlers['endpoints.runSpeedTest']({ model: 'dgx/other' })).rejects.toThrow(/no such model/)
})

test('a price can be set and removed, including on the implicit local Ollama endpoint', async () => {
  stubEnv('OLLAMA_HOST', (await startTestServer({ kind: 'ollama' })).url)
  const { handlers, settings } = createFixture({})
  const [model, price] = ['local/org/qwen2.5:7b', { input: 0.1, output: 0.4 }]
  const getStoredPrice = () => settings.current.endpoints.local.models?.['org/qwen2.5:7b']?.price
  handlers['endpoints.setPrice']({ model, price })
  expect(getStoredPrice()).toEqual(price)
  handlers['endpoints.setPrice']({ model, price: null })
  expect(getStoredPrice()).toBeUndefined()
  expect(() => handlers['endpoints.setPrice']({ model: 'gone/model', price })).toThrow(/no endpoint named gone/)
})

test('model options are written under the existing settings key of the model, for Ollama and OpenAI endpoints', async () => {
  const [ollama, dgx] = [
    await startTestServer({ kind: 'ollama', models: ['small:latest'] }),
    await startTestServer({ kind: 'openai' }),
  ]
  const { handlers, settings, registry } = createFixture({
    endpoints: {
      local: toEndpointSettings(ollama, { models: { small: { context: 512 } } }),
      dgx: toEndpointSettings(dgx),
    },
  })
  await handlers['endpoints.setModelOptions']({ model: 'local/small:latest', context: null, keep_alive: -1 })
  expect(settings.current.endpoints.local.models).toEqual({ small: { keep_alive: -1 } })
  await handlers['endpoints.setModelOptions']({ model: 'dgx/model', context: 2048, keep_alive: null })
  expect(registry.getEndpoint('dgx').findModel('model').window).toBe(2048)
})
