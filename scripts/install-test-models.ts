/** Installs the model servers, chat models and embedding model that the real-model and window tests use. */
import { createMessageClassifier } from '../src/main/classification/embedding-classifier.ts'
import { resolveRoles } from '../src/shared/routing/roles.ts'
import { ensureMlxInstalled } from '../test/support/mlx.ts'
import { ensureModelsInstalled, ensureOllamaInstalled } from '../test/support/ollama.ts'

await ensureOllamaInstalled()
await ensureModelsInstalled()
await ensureMlxInstalled()

// Installs the embedding model, and caches the vectors of the built-in examples.
const classifier = createMessageClassifier({ log: console })
await classifier.prepareRoles(resolveRoles({}))
await classifier.close()
