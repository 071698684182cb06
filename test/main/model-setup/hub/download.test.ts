import { createHash, randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { downloadHubFiles } from '../../../../src/main/model-setup/hub/download.ts'
import { parseHubReference } from '../../../../src/main/model-setup/hub/reference.ts'
import { startHttpServer } from '../../../support/http.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const COMMIT = 'c'.repeat(40)
const weights = randomBytes(300_000)
const config = Buffer.from('{"a":1}')
const repo = 'acme/tiny'
const files = ['config.json', 'onnx/model.onnx']

afterEach(() => void vi.unstubAllEnvs())

async function startHub() {
  const hub = {
    failureMode: null as 'cut' | 'stall' | 'corrupt' | 'gated' | null,
    requests: [] as { url: string; range?: string; token?: string }[],
    cache: createTempDirectory(),
    oid: createHash('sha256').update(weights).digest('hex'),
  }
  const url = await startHttpServer(({ url = '', headers }, response) => {
    hub.requests.push({ url, range: headers.range, token: headers.authorization })
    if (!url.includes(repo)) return void response.writeHead(401).end()
    if (url.includes('/revision/')) return void response.end(JSON.stringify({ sha: COMMIT }))
    if (url.includes('/tree/')) {
      const oid = createHash('sha1').update(`blob ${config.length}\0${config}`).digest('hex')
      const lfsEntry = { type: 'file', path: files[1], size: weights.length, oid, lfs: { oid: hub.oid } }
      return void response.end(JSON.stringify([{ type: 'file', path: files[0], size: config.length, oid }, lfsEntry]))
    }
    if (hub.failureMode === 'gated') return void response.writeHead(403, { 'x-error-code': 'GatedRepo' }).end()
    if (url.endsWith('config.json')) return void response.end(config)
    if (hub.failureMode === 'corrupt') return void response.end(Buffer.alloc(weights.length))
    if (hub.failureMode) {
      response.writeHead(200, { 'content-length': weights.length }).write(weights.subarray(0, 200_000))
      if (hub.failureMode === 'cut') setTimeout(() => response.destroy(), 300)
      return
    }
    const start = Number(headers.range?.match(/\d+/)?.[0] ?? 0)
    response.writeHead(start ? 206 : 200).end(weights.subarray(start))
  })
  vi.stubEnv('HF_ENDPOINT', url)
  vi.stubEnv('HF_HUB_CACHE', hub.cache)
  vi.stubEnv('HF_TOKEN', 'hf_test')
  return hub
}

const getSnapshotFilePath = (cache: string) => join(cache, 'models--acme--tiny', 'snapshots', COMMIT, 'onnx/model.onnx')

test('writes the standard cache layout, and a second call makes no request', async () => {
  const hub = await startHub()
  const onProgress = vi.fn()
  const snapshot = await downloadHubFiles({ repo, files, onProgress })
  expect(readFileSync(getSnapshotFilePath(hub.cache)).equals(weights)).toBe(true)
  expect(readFileSync(join(snapshot, '../../refs/main'), 'utf8')).toBe(COMMIT)
  expect(onProgress).toHaveBeenLastCalledWith({ completed: 300_007, total: 300_007 })
  expect(new Set(hub.requests.map(({ token }) => token))).toEqual(new Set(['Bearer hf_test']))
  hub.requests = []
  expect(await downloadHubFiles({ repo, files })).toBe(snapshot)
  expect(hub.requests).toEqual([])
})

test('an interrupted download creates no snapshot file and resumes with a range request', async () => {
  const hub = await startHub()
  hub.failureMode = 'cut'
  await expect(downloadHubFiles({ repo, files })).rejects.toThrow(/was interrupted/)
  expect(existsSync(getSnapshotFilePath(hub.cache))).toBe(false)
  hub.failureMode = null
  const snapshot = await downloadHubFiles({ repo, files })
  expect(hub.requests.at(-1)?.range).toMatch(/^bytes=\d+-$/)
  expect(readFileSync(getSnapshotFilePath(hub.cache)).equals(weights)).toBe(true)
  expect(readdirSync(join(snapshot, '../../blobs'))).toHaveLength(2)
})

test('a stalled download can be aborted', async () => {
  const hub = await startHub()
  hub.failureMode = 'stall'
  const abortController = new AbortController()
  const onProgress = ({ completed }: { completed: number }) => completed > 1000 && abortController.abort()
  await expect(downloadHubFiles({ repo, files, signal: abortController.signal, onProgress })).rejects.toThrow(/abort/)
  expect(existsSync(getSnapshotFilePath(hub.cache))).toBe(false)
})

test('deletes a file with a checksum mismatch', async () => {
  const hub = await startHub()
  hub.failureMode = 'corrupt'
  await expect(downloadHubFiles({ repo, files })).rejects.toThrow(/checksum/)
  expect(readdirSync(join(hub.cache, 'models--acme--tiny', 'blobs'))).toHaveLength(1)
})

test('concurrent downloads of the same file all succeed', async () => {
  const hub = await startHub()
  await Promise.all([1, 2, 3].map(() => downloadHubFiles({ repo, files: () => true })))
  expect(readFileSync(getSnapshotFilePath(hub.cache)).equals(weights)).toBe(true)
})

test('reports distinct errors for a missing repository, missing file, gated repository and malformed file list', async () => {
  const hub = await startHub()
  await expect(downloadHubFiles({ repo: 'acme/other', files })).rejects.toThrow(/no repository acme\/other/)
  await expect(downloadHubFiles({ repo, files: ['vocab.txt'] })).rejects.toThrow(/has no file vocab.txt/)
  hub.failureMode = 'gated'
  await expect(downloadHubFiles({ repo, files })).rejects.toThrow(/gated.*HF_TOKEN/)
  hub.oid = '../elsewhere'
  await expect(downloadHubFiles({ repo, files })).rejects.toThrow(/malformed/)
})

test.each([
  [' acme/tiny\n', 'main', undefined],
  ['https://huggingface.co/acme/tiny/?library=gguf', 'main', undefined],
  ['huggingface.co/acme/tiny.git', 'main', undefined],
  ['https://huggingface.co/acme/tiny/tree/v2', 'v2', undefined],
  ['ollama run hf.co/acme/tiny:Q8_0', 'main', 'Q8_0'],
  ['https://huggingface.co/acme/tiny/resolve/main/q/a%20b.gguf?download=true', 'main', 'q/a b.gguf'],
])('parses %j into repository, revision and file', (input, revision, file) => {
  expect(parseHubReference(input)).toEqual({ repo, revision, file })
})

test('returns a valid repository id or throws a validation error for any input', () => {
  const fragments = fc.constantFrom('a', '/', '..', ':', '%', 'tree', 'hf.co', '\\', ' ', '?')
  fc.assert(
    fc.property(fc.string({ unit: fragments }), (input) => {
      let outcome: string
      try {
        outcome = parseHubReference(input).repo
      } catch (error) {
        outcome = String(error)
      }
      expect(outcome).toMatch(/^\w[\w.-]*(\/\w[\w.-]*)?$|^Error: .* is not an? /)
    }),
    { seed: 1 },
  )
})
