import { useEffect } from 'react'
import { create } from 'zustand'

const useModuleCache = create(() => new Map<unknown, unknown>())

/**
 * Loads a module when `enabled` is true, and returns null until it has loaded. `loadModule` is the cache key, so its
 * identity must be stable.
 */
export function useLazyModule<Module>(loadModule: () => Promise<Module>, enabled: boolean): Module | null {
  useEffect(() => {
    if (!enabled || useModuleCache.getState().has(loadModule)) return
    void loadModule().then((module) => useModuleCache.setState((cache) => new Map(cache).set(loadModule, module), true))
  }, [loadModule, enabled])
  return useModuleCache((cache) => (enabled && (cache.get(loadModule) as Module | undefined)) || null)
}
