import { fitsInMemory, GB } from '../../../shared/endpoints/memory-estimate.ts'
import type { SuggestedModel } from '../../../shared/endpoints/model-setup.ts'

/**
 * Download sizes in Ollama's library. All support tool calls. The large models are mixture-of-experts, which are fast
 * without a GPU.
 */
const DOWNLOAD_BYTES = {
  'qwen3.5:0.8b': 1.0 * GB,
  'qwen3.5:2b': 2.7 * GB,
  'qwen3.5:4b': 3.4 * GB,
  'qwen3.5:9b': 6.6 * GB,
  'gemma4:26b': 18 * GB,
  'qwen3.6:35b': 24 * GB,
}
type ModelSet = (keyof typeof DOWNLOAD_BYTES)[]

/** In order of preference. Each set lists the efficient model before the capable one. */
const MODEL_SETS: ModelSet[] = [
  ['qwen3.5:9b', 'qwen3.6:35b'],
  ['qwen3.5:4b', 'qwen3.6:35b'],
  ['qwen3.5:4b', 'gemma4:26b'],
  ['qwen3.5:4b', 'qwen3.5:9b'],
  ['qwen3.5:2b', 'qwen3.5:4b'],
  ['qwen3.5:4b'],
  ['qwen3.5:2b'],
]
const FALLBACK_MODEL_SET: ModelSet = ['qwen3.5:0.8b']

/**
 * Returns the best model set that fits in `totalMemoryBytes` as a whole, so that switching tiers does not unload a
 * model.
 */
export function suggestModels(totalMemoryBytes: number): SuggestedModel[] {
  const canFitInMemory = (modelSet: ModelSet): boolean =>
    fitsInMemory(
      modelSet.reduce((sum, name) => sum + DOWNLOAD_BYTES[name], 0),
      totalMemoryBytes,
    )
  return (MODEL_SETS.find(canFitInMemory) ?? FALLBACK_MODEL_SET).map((name, index) => ({
    name,
    tier: index === 0 ? 'efficient' : 'capable',
    size: DOWNLOAD_BYTES[name],
  }))
}
