import { totalmem } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { computeKvBytesPerToken } from '../../../src/main/endpoints/providers/ollama/model-loading.ts'
import { getCapacityWarning } from '../../../src/main/model-setup/capacity-check.ts'
import { loadOllamaModel } from '../../../src/main/model-setup/ollama/manage-models.ts'
import { createSpeedEstimator } from '../../../src/main/model-setup/speed-estimator.ts'
import { getMemoryWarning } from '../../../src/shared/endpoints/memory-estimate.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../support/endpoint-registry.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

test('checks disk and memory independently, also for a nonexistent directory', async () => {
  const directory = join(createTempDirectory(), 'not', 'yet')
  expect(await getCapacityWarning({ bytes: 1000, directory })).toBeNull()
  expect(await getCapacityWarning({ bytes: 1e16, memoryBytes: 0, directory })).toMatch(
    /^It needs .* of disk(?!.*of memory)/,
  )
  expect(await getCapacityWarning({ bytes: 0, memoryBytes: totalmem(), directory })).toMatch(
    /^It needs about .* of memory/,
  )
})

test('requires confirmation to load an oversized model, and never loads a cloud model', async () => {
  const models = [
    { name: 'huge', size: totalmem() },
    { name: 'remote', cloud: true },
  ]
  const server = await startTestServer({ kind: 'ollama', models })
  const { registry } = openTestRegistry({ endpoints: { a: toEndpointSettings(server) } })
  expect(await loadOllamaModel(registry, 'a/huge', false)).toMatch(/of memory/)
  await expect(loadOllamaModel(registry, 'a/remote', true)).rejects.toThrow(/cloud/)
  expect(server.hits.map(({ path }) => path)).not.toContain('/api/generate')
})

test('excludes bytes downloaded before a resume from the speed', () => {
  let now = 0
  const addSpeed = createSpeedEstimator(() => now)
  const getSpeed = (completed) => addSpeed({ step: 'Downloading', bytes: { completed, total: 1000 } }).speed
  expect(getSpeed(0)).toBeUndefined()
  expect(getSpeed(800)).toBeUndefined()
  now = 2000
  expect(getSpeed(840)).toEqual({ bytesPerSecond: 20, secondsLeft: 8 })
})

test('includes the KV cache in the memory estimate when `kvBytesPerToken` is set', () => {
  const info = {
    'general.architecture': 'llama',
    'llama.block_count': 32,
    'llama.embedding_length': 4096,
    'llama.attention.head_count': 32,
    'llama.attention.head_count_kv': 8,
  }
  expect(computeKvBytesPerToken(info)).toBe(128 * 1024)
  expect(computeKvBytesPerToken({ ...info, 'llama.attention.sliding_window': 1024 })).toBeUndefined()
  expect(computeKvBytesPerToken({})).toBeUndefined()
  expect(getMemoryWarning({ size: 1e6 }, 8e9)).toBeNull()
  expect(getMemoryWarning({ size: 1e6, window: 80_000, kvBytesPerToken: 1e5 }, 8e9)).toMatch(/of memory/)
})
