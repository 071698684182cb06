// @module-tag models
import { expect, onTestFinished, test, vi } from 'vitest'
import { createMessageClassifier } from '../../../src/main/classification/embedding-classifier.ts'
import { Embedder } from '../../../src/main/embedding/embedder.ts'
import { installEmbeddingModel } from '../../../src/main/embedding/install-embedding-model.ts'
import { VectorCache } from '../../../src/main/embedding/vector-cache.ts'
import { computeDotProduct } from '../../../src/main/embedding/vectors.ts'
import { resolveRoles } from '../../../src/shared/routing/roles.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const log = { info() {}, warn: expect.unreachable }

/** Prepares the built-in roles with an empty cache. Returns the texts that were requested, and those computed. */
async function simulateFirstRun() {
  const [cacheSpy, embedderSpy] = [
    vi.spyOn(VectorCache.prototype, 'embedTexts'),
    vi.spyOn(Embedder.prototype, 'embedTexts'),
  ]
  onTestFinished(() => void vi.restoreAllMocks())
  const classifier = createMessageClassifier({ log, cacheDirectory: createTempDirectory() })
  await classifier.prepareRoles(resolveRoles({}))
  await classifier.close()
  return { requestedTexts: cacheSpy.mock.calls.flat(2), computedTexts: embedderSpy.mock.calls.flat(2) }
}

test('a first run computes few vectors (if not, run scripts/precompute-vectors.ts)', async () => {
  const { requestedTexts, computedTexts } = await simulateFirstRun()
  expect(computedTexts.length).toBeLessThan(requestedTexts.length / 10)
})

test('precomputed vectors match the installed model, and keep their order among computed ones', async () => {
  const { requestedTexts } = await simulateFirstRun()
  const texts = requestedTexts
    .filter((_, i) => i % 200 === 0)
    .flatMap((text, i) => [text, `A new example, number ${i}`])
  const embedder = new Embedder(await installEmbeddingModel())
  onTestFinished(() => embedder.close())
  const vectors = await new VectorCache(createTempDirectory(), embedder, log).embedTexts(texts)
  const similarities = (await embedder.embedTexts(texts)).map((expected, i) => computeDotProduct(expected, vectors[i]))
  expect(similarities.length).toBeGreaterThan(4)
  expect(Math.min(...similarities)).toBeGreaterThan(0.96)
})
