import { createHash } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { deleteCachedModel, listCachedModels } from '../../../../../src/main/endpoints/providers/mlx/model-cache.ts'
import { discardDownload, downloadMlxModel } from '../../../../../src/main/model-setup/mlx/download-model.ts'
import { SetupJobQueue } from '../../../../../src/main/model-setup/setup-job-queue.ts'
import { startHttpServer } from '../../../../support/http.ts'
import { MINIMAL_MODEL_FILES, writeCachedModel } from '../../../../support/mlx.ts'
import { createTempDirectory } from '../../../../support/temp-directory.ts'

const SHARDS = { 'model.safetensors': null, 'model-00001-of-00002.safetensors': 'one' }
const LAST_SHARD = 'model-00002-of-00002.safetensors'

let cacheDirectory: string
beforeEach(() => {
  cacheDirectory = join(createTempDirectory(), 'hub')
  vi.stubEnv('HF_HUB_CACHE', cacheDirectory)
})
afterEach(() => void vi.unstubAllEnvs())

async function startHub(fileOverrides) {
  const files = Object.entries({ ...MINIMAL_MODEL_FILES, ...fileOverrides })
    .filter(([, content]) => content)
    .map(([path, content]) => {
      const text = typeof content === 'string' ? content : JSON.stringify(content)
      const oid = createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex')
      return { type: 'file', path, size: text.length, oid, text }
    })
  const hub = { broken: '', fetched: [] }
  const address = await startHttpServer(({ url }, response) => {
    if (url.includes('/revision/')) return void response.end(JSON.stringify({ sha: 'c'.repeat(40) }))
    if (url.includes('/tree/')) return void response.end(JSON.stringify(files))
    const { path, text } = files.find((file) => url.endsWith(`/${file.path}`))
    hub.fetched.push(path)
    response.writeHead(path === hub.broken ? 500 : 200).end(text)
  })
  vi.stubEnv('HF_ENDPOINT', address)
  return hub
}

test('lists a model only between download completion and deletion, and never downloads Python files', async () => {
  const hub = await startHub({ ...SHARDS, [LAST_SHARD]: 'two', 'modeling.py': 'pass' })
  expect(await listCachedModels()).toEqual([])
  hub.broken = LAST_SHARD
  await expect(downloadMlxModel('acme/tiny', {})).rejects.toThrow(/500/)
  expect(await listCachedModels()).toEqual([])
  expect(hub.fetched).not.toContain('modeling.py')

  Object.assign(hub, { broken: '', fetched: [] })
  await downloadMlxModel('acme/tiny', {})
  expect(hub.fetched).toEqual([LAST_SHARD])
  const models = await listCachedModels()
  expect(models).toMatchObject([{ name: 'acme/tiny', size: 6, maxWindow: 2000, tools: false }])
  await deleteCachedModel(models[0])
  expect(readdirSync(cacheDirectory)).toEqual([])
})

test.each([
  ['GGUF files', { 'model.safetensors': null, 'tiny.gguf': 'x' }, /for Ollama/],
  ['no chat template', { 'tokenizer_config.json': { a: 1 } }, /not a chat model/],
  ['custom code', { 'config.json': { model_file: 'model.py' } }, /no custom code/],
])('rejects a repository with %s before downloading its weights', async (_, fileOverrides, message) => {
  const hub = await startHub(fileOverrides)
  await expect(downloadMlxModel('acme/tiny', {})).rejects.toThrow(message)
  expect(hub.fetched.join()).not.toMatch(/safetensors|gguf/)
})

test.each([
  ['a missing shard', SHARDS],
  ['no tokenizer', { 'tokenizer.json': null }],
  ['a broken config', { 'config.json': '{"a' }],
  ['an encoder', { 'config.json': { architectures: ['BertModel'] } }],
])('does not list an invalid cached model: %s', async (_, fileOverrides) => {
  writeCachedModel(cacheDirectory, 'acme/bad', { ...MINIMAL_MODEL_FILES, ...fileOverrides })
  writeCachedModel(cacheDirectory, 'acme/good', MINIMAL_MODEL_FILES)
  expect((await listCachedModels()).map(({ name }) => name)).toEqual(['acme/good'])
})

test('reads the context window, quantisation and tool support from the model files', async () => {
  const config = { text_config: { max_position_embeddings: 131_072 }, quantization: { bits: 4 } }
  writeCachedModel(cacheDirectory, 'acme/tiny', {
    ...MINIMAL_MODEL_FILES,
    'config.json': config,
    'chat_template.jinja': '<tool_call>{{ tool_call.name }}',
  })
  expect(await listCachedModels()).toMatchObject([{ maxWindow: 131_072, quantisation: '4-bit', tools: true }])
})

test('reports no tool support for a tool call format that mlx-lm cannot parse', async () => {
  writeCachedModel(cacheDirectory, 'acme/tiny', {
    ...MINIMAL_MODEL_FILES,
    'chat_template.jinja': '<tool_call>{{ call | tojson }}',
  })
  expect(await listCachedModels()).toMatchObject([{ tools: false }])
})

test.each([
  ['cancelling deletes', true, []],
  ['quitting keeps', false, ['models--acme--tiny']],
])('%s an incomplete download', async (_, shouldCancel, expectedEntries) => {
  const hub = await startHub({ ...SHARDS, [LAST_SHARD]: 'two' })
  hub.broken = LAST_SHARD
  const jobs = new SetupJobQueue(() => {})
  const discardFiles = () => discardDownload('acme/tiny')
  jobs.add({ title: 'tiny', tier: null, discardFiles }, (signal) => downloadMlxModel('acme/tiny', { signal }))
  await vi.waitFor(() => expect(jobs.list[0].status).toBe('failed'), { timeout: 30_000 })
  if (shouldCancel) jobs.removeJob(jobs.list[0].id)
  await jobs.close()
  expect(readdirSync(cacheDirectory)).toEqual(expectedEntries)
})

test('discarding a download preserves the previously cached snapshot', async () => {
  writeCachedModel(cacheDirectory, 'acme/tiny', MINIMAL_MODEL_FILES)
  const hub = await startHub({ ...SHARDS, [LAST_SHARD]: 'two' })
  hub.broken = LAST_SHARD
  await expect(downloadMlxModel('acme/tiny', {})).rejects.toThrow(/500/)
  await discardDownload('acme/tiny')
  expect(readdirSync(cacheDirectory)).toEqual(['models--acme--tiny'])
})
