import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { canRunMlx } from '../../../src/main/endpoints/providers/mlx/install.ts'
import { runCli, startCli } from '../../support/cli.ts'
import { startHttpServer } from '../../support/http.ts'
import { createMlxEnvironment, MLX_MODEL } from '../../support/mlx.ts'
import { startOllama } from '../../support/ollama.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'
import { WIRE_FORMATS } from '../../support/wire-formats.ts'

const LONG_TIMEOUT = { timeout: 180_000 }

function createModelsCli(url, extraEnv = {}) {
  const dataDirectory = createTempDirectory()
  const file = join(dataDirectory, 'settings.yaml')
  const env = { TURNOUT_PROGRAMS: createTempDirectory(), OLLAMA_MODELS: createTempDirectory(), ...extraEnv }
  writeFileSync(file, stringify({ endpoints: { local: url ? { kind: 'ollama', url } : { kind: 'mlx' } } }))
  return {
    runCommand: (...args) => runCli(dataDirectory, ['models', ...args], { env }),
    startCommand: (...args) => startCli(dataDirectory, ['models', ...args], env),
    readTiers: () => parse(readFileSync(file, 'utf8')).tiers,
  }
}

/** Starts a mock Ollama server where `huge` exceeds any disk capacity and the download of `endless` never completes. */
function startMockOllama() {
  const models = [{ name: 'far:120b', cloud: true }]
  return startHttpServer(async (request, response) => {
    const { name, model = name } = await json(request).catch(() => ({}))
    if (request.url !== '/api/pull')
      return response.end(JSON.stringify(WIRE_FORMATS.ollama.getMetadataResponse(request.url, models, model)))
    const total = model === 'huge:latest' ? 1e16 : 100
    response.write(`${JSON.stringify({ status: 'pulling', digest: 'x', total, completed: 1 })}\n`)
    if (model === 'endless:latest') return
    models.push({ name: model })
    response.end('{"status":"success"}\n')
  })
}

test('imports, lists and deletes a model on a real Ollama server', { tags: ['models'], ...LONG_TIMEOUT }, async () => {
  const ollama = await startOllama()
  onTestFinished(ollama.stop)
  const { runCommand, readTiers } = createModelsCli(ollama.url)
  const args = ['import', 'HuggingFaceTB/SmolLM2-135M-Instruct', '--name', 'smol', '--tier', 'capable']
  expect(await runCommand(...args)).toMatchObject({ code: 0, stdout: 'local/smol:latest\n' })
  expect(await runCommand(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('already a model named') })
  expect((await runCommand('list', '--json')).parseRows()).toMatchObject([
    { id: 'local/smol:latest', tiers: ['capable'], quantisation: 'F16', window: 8192, loaded: false },
  ])
  expect((await runCommand('rm', 'local/smol')).code).toBe(0)
  expect(readTiers().capable.models).toEqual([])
  expect(await runCommand('rm', 'smol')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no model smol'),
  })
})

test('pull requires --yes for an oversized model, and list shows the zone of a cloud model', LONG_TIMEOUT, async () => {
  const { runCommand } = createModelsCli(await startMockOllama())
  expect(await runCommand('pull', 'huge')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/may not fit.*--yes/),
  })
  expect(await runCommand('pull', 'huge', '--yes')).toMatchObject({ code: 0, stdout: 'local/huge:latest\n' })
  expect((await runCommand('list')).stdout).toMatch(/^local\/far:120b +- +cloud/m)
})

test.skipIf(process.platform === 'win32')('SIGINT aborts a pull without changing the tiers', LONG_TIMEOUT, async () => {
  const { startCommand, readTiers } = createModelsCli(await startMockOllama())
  const child = startCommand('pull', 'endless')
  child.stderr.on('data', (data) => String(data).includes('Downloading') && child.kill('SIGINT'))
  expect((await once(child, 'exit'))[0]).toBe(130)
  expect(readTiers()).toBeUndefined()
})

test.skipIf(!canRunMlx())('lists, deletes and pulls an MLX model', { tags: ['models'], timeout: 900_000 }, async () => {
  const { runCommand, readTiers } = createModelsCli(null, await createMlxEnvironment())
  const id = `local/${MLX_MODEL}`
  expect((await runCommand('list', '--json')).parseRows()).toMatchObject([{ id, window: 8192 }])
  expect((await runCommand('rm', MLX_MODEL)).code).toBe(0)
  expect((await runCommand('list')).stdout).toBe('')
  expect(await runCommand('pull', id, '--tier', 'capable')).toMatchObject({ code: 0, stdout: `${id}\n` })
  expect(readTiers().capable.models).toEqual([id])
})
