import {
  createEmbeddingScorer,
  estimateDifficulty,
} from '../../src/main/classification/difficulty/estimate-difficulty.ts'
import type { MessageSample } from '../../src/main/classification/fits/index.ts'
import { createRoleClassifier, type RoleClassification } from '../../src/main/classification/roles/role-classifier.ts'
import { Embedder } from '../../src/main/embedding/embedder.ts'
import { extractExcerpt } from '../../src/main/embedding/excerpt.ts'
import { installEmbeddingModel } from '../../src/main/embedding/install-embedding-model.ts'
import type { EmbedTexts } from '../../src/main/embedding/vectors.ts'
import type { Role } from '../../src/shared/routing/roles.ts'

interface SampleBuilder {
  buildSample(text: string): Promise<{ role: MessageSample<RoleClassification>; difficulty: MessageSample<number> }>
  close(): Promise<void>
}

/** Builds training samples with the real embedding model and the untrained classifiers. */
export async function createSampleBuilder(roles: readonly Role[]): Promise<SampleBuilder> {
  const embedder = new Embedder(await installEmbeddingModel())
  const embedTexts: EmbedTexts = (texts) => embedder.embedTexts(texts)
  const classifyRole = await createRoleClassifier(roles, embedTexts)
  const scoreMeaning = await createEmbeddingScorer(embedTexts)
  return {
    async buildSample(rawText) {
      const text = rawText.normalize('NFKC')
      const vector = await embedder.embedText(extractExcerpt(text))
      return {
        role: { text, vector, prior: classifyRole({ text, vector }) },
        difficulty: { text, vector, prior: estimateDifficulty(text, scoreMeaning(vector)) },
      }
    },
    close: () => embedder.close(),
  }
}
