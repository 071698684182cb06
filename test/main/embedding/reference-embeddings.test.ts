// @module-tag models
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { Embedder } from '../../../src/main/embedding/embedder.ts'
import { installEmbeddingModel } from '../../../src/main/embedding/install-embedding-model.ts'
import { UnigramTokenizer } from '../../../src/main/embedding/unigram-tokenizer.ts'
import { computeDotProduct } from '../../../src/main/embedding/vectors.ts'
import { readJsonLinesFile } from '../../support/read-json-lines.ts'

/** Token ids from the Python `tokenizers` package, and mean-pooled vectors from a float32 forward pass. */
const references = readJsonLinesFile(join(import.meta.dirname, '../../fixtures/embedding/reference-embeddings.jsonl'))
const files = await installEmbeddingModel()
const tokenizer = new UnigramTokenizer(readFileSync(files.tokenizerPath))
const embedder = new Embedder(files)

afterAll(() => embedder.close())

test.each(references)('the token ids of $text equal those of the reference tokenizer', ({ text, tokenIds }) => {
  expect(tokenizer.encodeText(text)).toEqual(tokenIds)
})

test.each(references)('the vector of $text is close to that of the original weights', async ({ text, vector }) => {
  expect(computeDotProduct(await embedder.embedText(text), Float32Array.from(vector))).toBeGreaterThanOrEqual(0.98)
})

test('a special token in a message is tokenized as text', () => {
  const [startId, endId] = tokenizer.encodeText('')
  const tokenIds = tokenizer.encodeText('<s>old price</s>').slice(1, -1)
  expect(tokenIds).not.toContain(startId)
  expect(tokenIds).not.toContain(endId)
})

test('only the start and the end of a long text determine its vector', async () => {
  const padding = 'and so on '.repeat(40)
  expect(await embedder.embedText(`${padding} apples ${padding}`)).toEqual(
    await embedder.embedText(`${padding} gearboxes ${padding}`),
  )
})
