// @module-tag models
import { createHash, randomBytes } from 'node:crypto'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { createOllamaClient } from '../../../../src/main/endpoints/providers/ollama/client.ts'
import { pullModel } from '../../../../src/main/model-setup/ollama/pull-model.ts'
import { startHttpServer } from '../../../support/http.ts'
import { startOllama, type TestOllama } from '../../../support/ollama.ts'

const TIMEOUT_OPTIONS = { timeout: 60_000 }
const WEIGHT_BYTES = 2_000_000

let ollama: TestOllama
beforeAll(async () => {
  ollama = await startOllama()
}, 600_000)
afterAll(() => ollama.stop())

const createFetchContext = (overrides) => ({
  url: ollama.url,
  headers: {},
  signal: AbortSignal.timeout(50_000),
  onProgress() {},
  ...overrides,
})
const listModelNames = async () =>
  (await createOllamaClient(createFetchContext()).list()).models.map(({ name }) => name)

/** Starts a mock registry that serves `lab/model`. `sendWeights` can delay or corrupt the weights. */
async function startRegistry(sendWeights) {
  const createBlob = (mediaType, data) => {
    return { mediaType, data, size: data.length, digest: `sha256:${createHash('sha256').update(data).digest('hex')}` }
  }
  const config = createBlob('application/vnd.docker.container.image.v1+json', Buffer.from('{"model_format":"gguf"}'))
  const weights = createBlob('application/vnd.ollama.image.model', randomBytes(WEIGHT_BYTES))
  const manifest = JSON.stringify({ schemaVersion: 2, config, layers: [weights] }, (key, value) =>
    key === 'data' ? undefined : value,
  )
  const closedOffsets = []
  const url = await startHttpServer((request, response) => {
    if (request.url === '/v2/lab/model/manifests/latest') return response.end(manifest)
    const requestedBlob = [config, weights].find(({ digest }) => request.url.endsWith(digest))
    if (!requestedBlob) return response.writeHead(404).end()
    const offset = Number(request.headers.range?.match(/\d+/)[0] ?? 0)
    const { range } = request.headers
    response.writeHead(range ? 206 : 200, {
      'content-length': requestedBlob.size - offset,
      location: url + request.url,
    })
    if (!range || requestedBlob === config) return response.end(requestedBlob.data)
    response.on('close', () => closedOffsets.push(offset))
    sendWeights(response, requestedBlob.data.subarray(offset), offset)
  })
  return { url, closedOffsets, name: `${new URL(url).host}/lab/model:latest` }
}

test('an aborted pull closes its connection, lists no model and resumes from its offset', TIMEOUT_OPTIONS, async () => {
  const { url, closedOffsets, name } = await startRegistry((response, data, offset) =>
    offset === 0 ? response.write(data.subarray(0, WEIGHT_BYTES / 2)) : response.end(data),
  )
  const abortController = new AbortController()
  const onProgress = ({ bytes }) => bytes?.completed === WEIGHT_BYTES / 2 && abortController.abort()
  await expect(
    pullModel(`${url}/lab/model`, createFetchContext({ signal: abortController.signal, onProgress })),
  ).rejects.toThrow(/abort/)
  await vi.waitUntil(() => closedOffsets.length > 0, TIMEOUT_OPTIONS)
  expect(await listModelNames()).not.toContain(name)
  expect(await pullModel(`${url}/lab/model`, createFetchContext())).toBe(name)
  expect(closedOffsets).toEqual([0, WEIGHT_BYTES / 2])
  expect(await listModelNames()).toContain(name)
})

test('reports a corrupt or unknown model and does not list it', TIMEOUT_OPTIONS, async () => {
  const { url, name } = await startRegistry((response, data) => response.end(Buffer.alloc(data.length)))
  await expect(pullModel(`${url}/lab/model`, createFetchContext())).rejects.toThrow(/failed its checksum/)
  await expect(pullModel(`${url}/lab/other`, createFetchContext())).rejects.toThrow(/has no model/)
  expect(await listModelNames()).not.toContain(name)
})
