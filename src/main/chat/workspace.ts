import { realpathSync, statSync } from 'node:fs'

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}

/**
 * Returns the canonical form of `path`, which tools use as the root for path checks. Throws if it is not a directory.
 */
export function resolveWorkspace(path: string): string {
  if (!isDirectory(path)) throw new Error(`Workspace "${path}" is not an accessible directory.`)
  return realpathSync.native(path)
}
