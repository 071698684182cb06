import type { ModelInfo } from '../../shared/endpoints/endpoint-state.ts'

export function createUnknownModelInfo(name: string): ModelInfo {
  return { name, window: null, tools: null, images: null, size: null, cloud: false }
}

/** Name-based heuristic for servers that do not report model capabilities. */
export function isEmbeddingModelName(name: string): boolean {
  return /embed|rerank|minilm|(?:^|\/)(?:bge|e5|gte)-/i.test(name)
}

/** Returns the smallest positive value in `limits`, or null if there is none. */
export function getSmallestLimit(...limits: (number | null | undefined)[]): number | null {
  const validLimits = limits.filter((limit): limit is number => typeof limit === 'number' && limit > 0)
  return validLimits.length > 0 ? Math.min(...validLimits) : null
}

/** Ollama forwards a model with a `cloud` tag to its cloud service, even if the model was never pulled. */
export function isCloudModelName(name: string): boolean {
  return /:(?:[^:]*-)?cloud$/i.test(name)
}
