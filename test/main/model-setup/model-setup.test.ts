import { once } from 'node:events'
import type { ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import * as fc from 'fast-check'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { ModelSetup } from '../../../src/main/model-setup/model-setup.ts'
import { OllamaRuntime } from '../../../src/main/model-setup/ollama/ollama-runtime.ts'
import { parseLibraryName } from '../../../src/main/model-setup/ollama/pull-model.ts'
import { suggestModels } from '../../../src/main/model-setup/ollama/suggest-models.ts'
import { openTestRegistry } from '../../support/endpoint-registry.ts'
import { startHttpServer } from '../../support/http.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'
import { WIRE_FORMATS } from '../../support/wire-formats.ts'

const GIB = 2 ** 30
const POLL_OPTIONS = { timeout: 20_000 }

afterEach(() => void vi.unstubAllEnvs())

/** Starts a mock Ollama whose pull responses stay open until the test ends them. */
async function createSetupHarness(installedModels: string[] = []) {
  const models = installedModels.map((name, index) => ({ name, size: 1000 * (index + 1) }))
  const pulls = new Map<string, ServerResponse>()
  const url = await startHttpServer(async (request, response) => {
    const { name = '', model = name } = (await json(request).catch(() => ({}))) as Record<string, string>
    if (request.url === '/api/pull') pulls.set(model, response)
    else response.end(JSON.stringify(WIRE_FORMATS.ollama.getMetadataResponse(request.url ?? '', models, model)))
  })
  vi.stubEnv('TURNOUT_PROGRAMS', createTempDirectory())
  const { settings, registry } = openTestRegistry({ endpoints: { local: { kind: 'ollama', url } } })
  const ollama = new OllamaRuntime({ dataDirectory: createTempDirectory(), log: { info() {}, warn() {} } })
  const setup = new ModelSetup({ settings, registry, ollama })
  onTestFinished(() => setup.close())

  async function writePullLines(model: string, ...lines: object[]) {
    const pull = await vi.waitUntil(() => pulls.get(model), POLL_OPTIONS)
    for (const line of lines) pull.write(`${JSON.stringify(line)}\n`)
    return pull
  }
  async function completePull(model: string) {
    const pull = await writePullLines(model)
    models.push({ name: model, size: 1 })
    pull.end('{"status":"success"}\n')
    await expect.poll(() => setup.state.jobs.find(({ title }) => title === model)?.status, POLL_OPTIONS).toBe('done')
  }
  return { setup, settings, pulls, writePullLines, completePull }
}

test('downloads models sequentially and assigns each to its tier on completion', async () => {
  const { setup, settings, writePullLines, completePull } = await createSetupHarness()
  setup.enqueueAddModel({ kind: 'library', name: 'a:1b' }, 'efficient')
  setup.enqueueAddModel({ kind: 'library', name: 'b:9b' }, 'capable')
  setup.enqueueAddModel({ kind: 'library', name: 'b:9b' }, 'capable')
  const layer = { status: 'pulling', digest: 'x', total: 100 }
  await writePullLines('a:1b', layer, { ...layer, completed: 40 }, { ...layer, digest: 'y', total: 10 })
  await expect.poll(() => setup.state.jobs[0]?.progress.bytes, POLL_OPTIONS).toEqual({ completed: 40, total: 110 })
  expect(setup.state.jobs.map(({ status }) => status)).toEqual(['running', 'waiting'])
  await completePull('a:1b')
  expect(settings.current.tiers).toMatchObject({ efficient: { models: ['local/a:1b'] }, capable: { models: [] } })
  await completePull('b:9b')
  expect(settings.current.tiers.capable.models).toEqual(['local/b:9b'])
})

test('preserves automatically selected models in their tiers', async () => {
  const { setup, settings, completePull } = await createSetupHarness(['small:1b', 'large:9b'])
  setup.enqueueAddModel({ kind: 'library', name: 'new:4b' }, 'efficient')
  await completePull('new:4b')
  expect(settings.current.tiers.efficient.models).toEqual(['local/new:4b', 'local/small:1b'])
  expect(settings.current.tiers.capable.models).toEqual(['local/large:9b'])
})

test('removing a job closes the connection and leaves the tiers unchanged', async () => {
  const { setup, settings, writePullLines } = await createSetupHarness()
  setup.enqueueAddModel({ kind: 'library', name: 'a:1b' }, 'efficient')
  const pull = await writePullLines('a:1b', { status: 'pulling manifest' })
  setup.jobs.removeJob(setup.state.jobs[0]?.id ?? '')
  await once(pull, 'close')
  expect(setup.state.jobs).toEqual([])
  expect(settings.current.tiers.efficient.models).toEqual([])
})

test.each([
  [{ error: 'pull model manifest: file does not exist' }, /library has no model a:1b/],
  [{ status: 'pulling manifest' }, /was interrupted/],
])('a pull that ends with %j reports its error and can be retried', async (line, expectedError) => {
  const { setup, settings, pulls, writePullLines, completePull } = await createSetupHarness()
  setup.enqueueAddModel({ kind: 'library', name: 'a:1b' }, 'efficient')
  const pull = await writePullLines('a:1b', line)
  pull.end()
  await expect.poll(() => setup.state.jobs[0]?.error ?? '', POLL_OPTIONS).toMatch(expectedError)
  expect(settings.current.tiers.efficient.models).toEqual([])
  pulls.clear()
  setup.jobs.retryJob(setup.state.jobs[0]?.id ?? '')
  await completePull('a:1b')
  expect(settings.current.tiers.efficient.models).toEqual(['local/a:1b'])
})

test('parses library names, URLs and commands, and rejects cloud models', () => {
  expect(parseLibraryName(' ollama run qwen3.5:4b ')).toBe('qwen3.5:4b')
  expect(parseLibraryName('https://ollama.com/library/gemma4/tags')).toBe('gemma4:latest')
  expect(parseLibraryName('http://spark:5000/lab/coder')).toBe('spark:5000/lab/coder:latest')
  expect(() => parseLibraryName('gpt-oss:120b-cloud')).toThrow(/cloud/)
  expect(() => parseLibraryName('a good model')).toThrow(/not a valid model name/)
})

test('suggests one model for 8 GiB of memory and two for 16 GiB', () => {
  expect(suggestModels(8 * GIB).map(({ tier }) => tier)).toEqual(['efficient'])
  expect(suggestModels(16 * GIB).map(({ tier }) => tier)).toEqual(['efficient', 'capable'])
})

test('suggested models fit in memory together, and the largest size is monotonic in memory', () => {
  const getLargestSize = (gib: number) => Math.max(...suggestModels(gib * GIB).map(({ size }) => size))
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 140 }), (gib) => {
      expect(suggestModels(gib * GIB).reduce((sum, { size }) => sum + size, 0)).toBeLessThan(gib * GIB * 0.7)
      expect(getLargestSize(gib + 1)).toBeGreaterThanOrEqual(getLargestSize(gib))
    }),
    { seed: 1 },
  )
})
