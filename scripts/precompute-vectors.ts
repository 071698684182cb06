/** Writes the vectors of the built-in examples to the source tree. Run it after changing the examples or the model. */
import { writeFile } from 'node:fs/promises'
import { mock } from 'node:test'
import { createMessageClassifier } from '../src/main/classification/embedding-classifier.ts'
import { encodePrecomputedVectors, PRECOMPUTED_VECTORS_FILE } from '../src/main/embedding/precomputed-vectors.ts'
import { VectorCache } from '../src/main/embedding/vector-cache.ts'
import type { Vector } from '../src/main/embedding/vectors.ts'
import { resolveRoles } from '../src/shared/routing/roles.ts'

// Record what the classifier embeds, so that this script needs no list of the example files and their formats.
const embedTexts = mock.method(VectorCache.prototype, 'embedTexts')
const classifier = createMessageClassifier({ log: console })
await classifier.prepareRoles(resolveRoles({}))
await classifier.close()

const vectorsByText = new Map<string, Vector>()
for (const call of embedTexts.mock.calls) {
  const [texts] = call.arguments
  for (const [i, vector] of ((await call.result) ?? []).entries()) vectorsByText.set(texts[i] as string, vector)
}
await writeFile(PRECOMPUTED_VECTORS_FILE, encodePrecomputedVectors(vectorsByText))
console.log(`Wrote ${vectorsByText.size} vectors.`)
