import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { resolveEndpointSettings } from '../../../../../src/main/endpoints/providers/default-endpoints.ts'
import { MlxServerPool } from '../../../../../src/main/endpoints/providers/mlx/mlx-server-pool.ts'
import { isProcessAlive } from '../../../../../src/main/platform/processes/process-alive.ts'
import { openTestRegistry } from '../../../../support/endpoint-registry.ts'
import { getMlxServerPid, MINIMAL_MODEL_FILES, writeCachedModel } from '../../../../support/mlx.ts'
import { createTempDirectory } from '../../../../support/temp-directory.ts'

const MOCK_SERVER_PATH = fileURLToPath(new URL('../../../../support/scripted-mlx.ts', import.meta.url))
const POLL_OPTIONS = { timeout: 30_000 }
const createCall = (content, overrides = {}) => ({ request: { messages: [{ role: 'user', content }], ...overrides } })
const CAPABLE_CALL = { target: { tier: 'capable', pinned: true } }

afterEach(() => void vi.unstubAllEnvs())

function createHarness({ endpoint = {}, files = {}, ...options } = {}) {
  const [binDirectory, cacheDirectory] = [createTempDirectory(), createTempDirectory()]
  const eventLogFile = join(binDirectory, 'notes')
  writeFileSync(eventLogFile, '')
  writeFileSync(
    join(binDirectory, 'mlx_lm.server'),
    `#!/bin/sh\nexec "${process.execPath}" "${MOCK_SERVER_PATH}" "$@"`,
    { mode: 0o755 },
  )
  vi.stubEnv('PATH', `${binDirectory}${delimiter}${process.env.PATH}`)
  vi.stubEnv('HF_HUB_CACHE', cacheDirectory)
  vi.stubEnv('MLX_LOG_FILE', eventLogFile)
  const directory = writeCachedModel(cacheDirectory, 'acme/one', { ...MINIMAL_MODEL_FILES, ...files })
  writeCachedModel(cacheDirectory, 'acme/two', MINIMAL_MODEL_FILES)
  const mlx = new MlxServerPool({
    log: { info() {}, warn() {} },
    initialBackoffMs: 5,
    canFitInMemory: () => true,
    ...options,
  })
  const tiers = { efficient: { models: ['mlx/acme/one'] }, capable: { models: ['mlx/acme/two'] } }
  const harness = openTestRegistry({ endpoints: { mlx: { kind: 'mlx', ...endpoint } }, tiers }, { mlx })
  const readEventLog = () => JSON.parse(`[${readFileSync(eventLogFile, 'utf8').trim().replaceAll('\n', ',')}]`)
  return {
    ...harness,
    mlx,
    directory,
    send: (call = {}) => harness.sendRequest({ target: { tier: 'efficient', pinned: true }, ...call }),
    getPid: () => getMlxServerPid(harness.registry, 'acme/one'),
    listStarts: () => readEventLog().filter(({ flags }) => flags),
    listBodies: () => readEventLog().flatMap(({ body }) => body ?? []),
  }
}

describe.skipIf(process.platform === 'win32')('MLX provider', () => {
  test('starts the server on loopback in offline mode and probes it with a one-token request', async () => {
    const { send, listStarts, listBodies, directory, mlx } = createHarness({
      files: { 'generation_config.json': { temperature: 0.6 } },
    })
    expect(await send()).toMatchObject({
      error: null,
      text: 'Hello',
      reasoning: 'Hm.',
      usage: { promptTokens: 9, cachedTokens: 5 },
      served: { zone: 'device' },
    })
    const flags = { model: directory, host: '127.0.0.1', 'allowed-origins': '', temp: '0.6' }
    expect(listStarts()).toMatchObject([{ flags, env: { HF_HUB_OFFLINE: '1' } }])
    expect(Number(listStarts()[0].flags['prompt-cache-bytes'])).toBeGreaterThan(0)
    expect(listStarts()[0].flags).not.toHaveProperty('trust-remote-code')
    expect(listBodies()).toMatchObject([
      { model: 'default_model', max_tokens: 1 },
      { model: 'default_model', stream: true },
    ])
    expect(mlx.log).toContain('Starting httpd')
  })

  test('sets `max_tokens` to the remaining context window instead of the server default of 512', async () => {
    const { send, listBodies } = createHarness()
    await send()
    await send(createCall('a'.repeat(1500)))
    const [, shortPromptMaxTokens, longPromptMaxTokens] = listBodies().map((body) => body.max_tokens)
    expect(shortPromptMaxTokens).toBeGreaterThan(1800)
    expect(longPromptMaxTokens).toBeGreaterThan(400)
    expect(longPromptMaxTokens).toBeLessThan(500)
  })

  test('rejects a prompt above the model’s maximum context before loading, even with a larger `context` setting', async () => {
    const { send, listStarts } = createHarness({ endpoint: { models: { 'acme/one': { context: 9000 } } } })
    expect((await send(createCall('a'.repeat(2100)))).error).toMatchObject({ code: 'overflow' })
    expect(listStarts()).toEqual([])
  })

  test.each([
    ['what its template adds', `{{ messages[0].content }}${'a'.repeat(1000)}`],
    ['a template that only Python can run', `{% unknown %}${'a'.repeat(1000)}`],
  ])('includes %s in the prompt token count', async (_, template) => {
    const { send } = createHarness({ files: { 'chat_template.jinja': template } })
    expect((await send(createCall('a'.repeat(1100)))).error).toMatchObject({ code: 'overflow' })
  })

  test('moves the schema to the system prompt, because the server ignores `response_format`', async () => {
    const { send, listBodies } = createHarness()
    await send(createCall('Hi', { schema: { type: 'boolean' } }))
    expect(listBodies()[1].messages[0]).toEqual({
      role: 'system',
      content: expect.stringContaining('{"type":"boolean"}'),
    })
  })

  test('omits tools for a model without tool support', async () => {
    const { send, listBodies } = createHarness()
    await send(createCall('Hi', { tools: [{ name: 'read', description: 'Reads', parameters: {} }] }))
    expect(listBodies().filter(({ tools }) => tools)).toEqual([])
  })

  test('maps a 404 to `server` instead of `missing_model`', async () => {
    const { error } = await createHarness().send(createCall('refuse'))
    expect(error).toMatchObject({ code: 'server', message: expect.stringContaining('Roles must alternate') })
  })

  test.each([
    ['unknown', 'Model type new not supported'],
    ['corrupt', 'ValueError: bad weights'],
  ])('reports the load error of a model that is %s, and retries after the backoff', async (failureMode, cause) => {
    const { send, mlx, directory } = createHarness({ files: { [failureMode]: 'yes' } })
    expect((await send()).error.message).toContain(cause)
    expect(mlx.states).toMatchObject([{ status: 'failed', pid: null, errorMessage: expect.stringContaining(cause) }])
    rmSync(join(directory, failureMode))
    await expect.poll(async () => (await send()).error, POLL_OPTIONS).toBeNull()
  })

  test('fails immediately without restarting during the backoff after a failed load', async () => {
    const { send, listStarts } = createHarness({ files: { unknown: 'yes' }, initialBackoffMs: 60_000 })
    await send()
    expect((await send()).error.message).toContain('not supported')
    expect(listStarts()).toHaveLength(1)
  })

  test('restarts a running server whose generation thread crashed', async () => {
    const { send, getPid } = createHarness()
    await send()
    const firstPid = getPid()
    expect((await send(createCall('crash'))).error.message).toContain('out of memory')
    expect(await send()).toMatchObject({ error: null })
    expect(isProcessAlive(firstPid)).toBe(false)
  })

  test('restarts a crashed server automatically, at most four times', async () => {
    const { send, getPid, mlx, listStarts } = createHarness()
    await send()
    for (let crashCount = 1; crashCount <= 5; crashCount++) {
      await expect.poll(() => [listStarts().length, mlx.states[0].status], POLL_OPTIONS).toEqual([crashCount, 'loaded'])
      process.kill(getPid(), 'SIGKILL')
    }
    await expect.poll(() => mlx.states, POLL_OPTIONS).toMatchObject([{ status: 'failed', pid: null }])
    expect(listStarts()).toHaveLength(5)
  })

  test('unloads an idle model, but not during a reply', async () => {
    const { send, getPid, mlx, events } = createHarness({ endpoint: { keep_alive: 0 } })
    const abortController = new AbortController()
    const reply = send({ ...createCall('hang'), signal: abortController.signal })
    await expect.poll(() => events.some(({ type }) => type === 'text'), POLL_OPTIONS).toBe(true)
    const serverPid = getPid()
    await send()
    await expect(mlx.unloadModel('acme/one')).rejects.toThrow(/is replying/)
    expect(getPid()).toBe(serverPid)
    abortController.abort()
    await reply
    await expect.poll(() => isProcessAlive(serverPid), POLL_OPTIONS).toBe(false)
    expect(mlx.states).toEqual([])
  })

  test.each([
    [true, ['acme/one', 'acme/two']],
    [false, ['acme/two']],
  ])('when `canFitInMemory` returns %s, keeps %j loaded', async (hasCapacity, expectedModels) => {
    const { send, mlx } = createHarness({ canFitInMemory: () => hasCapacity })
    await send()
    expect(await send(CAPABLE_CALL)).toMatchObject({ error: null })
    expect(mlx.states.map(({ model }) => model)).toEqual(expectedModels)
  })

  test('stops its servers when the registry closes', async () => {
    const { send, getPid, registry } = createHarness()
    await send()
    const serverPid = getPid()
    await registry.close()
    expect(isProcessAlive(serverPid)).toBe(false)
  })

  test('stops its servers when the endpoint is removed', async () => {
    const { send, getPid, settings } = createHarness({ endpoint: { keep_alive: -1 } })
    await send()
    const serverPid = getPid()
    const noModels = ['efficient', 'capable'].map((tier) => ({ path: ['tiers', tier, 'models'], value: [] }))
    settings.applyEdits([...noModels, { path: ['endpoints'], value: {} }])
    await expect.poll(() => isProcessAlive(serverPid), POLL_OPTIONS).toBe(false)
  })

  test('is a default endpoint only on Apple silicon', () => {
    const defaultSettings = { ...createHarness().settings.current, endpoints: undefined }
    expect(Object.keys(resolveEndpointSettings(defaultSettings, true))).toEqual(['local', 'mlx'])
    expect(Object.keys(resolveEndpointSettings(defaultSettings, false))).toEqual(['local'])
  })
})
