/** Estimates whether a model fits in memory. All sizes are in bytes. */

import { formatMemory } from '../util/format.ts'
import type { ModelInfo } from './endpoint-state.ts'

export const GB = 1e9

/** Ratio of loaded size to weight size, covering the KV cache and compute buffers. */
const LOAD_OVERHEAD_FACTOR = 1.15

function getUsableMemory(totalMemoryBytes: number): number {
  return totalMemoryBytes - Math.max(3 * GB, totalMemoryBytes / 4)
}

/** True if `weightBytes` plus overhead fits in `totalMemoryBytes` minus the reserve for other programs. */
export function fitsInMemory(weightBytes: number, totalMemoryBytes: number): boolean {
  return weightBytes * LOAD_OVERHEAD_FACTOR <= getUsableMemory(totalMemoryBytes)
}

/**
 * Returns a warning if the model may not fit in memory, otherwise null. Includes the KV cache if `kvBytesPerToken` is
 * set.
 */
export function getMemoryWarning(
  { size, window, kvBytesPerToken }: Partial<ModelInfo>,
  totalMemoryBytes: number,
): string | null {
  const weightBytes = size ?? 0
  const kvCacheBytes = (window ?? 0) * (kvBytesPerToken ?? 0)
  const requiredBytes = Math.max(weightBytes * LOAD_OVERHEAD_FACTOR, weightBytes + kvCacheBytes)
  if (weightBytes + kvCacheBytes < GB || requiredBytes <= getUsableMemory(totalMemoryBytes)) return null
  const advice = fitsInMemory(weightBytes, totalMemoryBytes) ? ' A smaller window would fit.' : ''
  return `It needs about ${formatMemory(requiredBytes)} of memory, and this machine has ${formatMemory(totalMemoryBytes)} for all its programs.${advice}`
}
