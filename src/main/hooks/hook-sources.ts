import { hash } from 'node:crypto'
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, extname, join, resolve } from 'node:path'
import type { HookSources } from '../../shared/chat/hooks.ts'

const MAX_SOURCE_BYTES = 8_000_000
const EXTENSIONS = ['.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '.json']
/**
 * A false positive only adds a file to the hash. An import that this pattern misses is rejected at runtime for
 * workspace hooks.
 */
const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]{0,80}['"`](\.\.?\/[^'"`\n]{0,1000})['"`]/g

/** Returns the hook file names in `directory`, in load order. */
export function listHookFiles(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && /^[^._].*(?<!\.d)\.[jt]s$/.test(entry.name))
      .map(({ name }) => name)
      .sort()
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return []
    throw error
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** Returns every existing file that an import of `path` could resolve to. */
function resolveImportCandidates(path: string): string[] {
  const expandedPaths = EXTENSIONS.flatMap((extension) => [path + extension, join(path, `index${extension}`)])
  return [path, path.replace(/js$/, 'ts'), ...expandedPaths].filter(
    (file) => EXTENSIONS.includes(extname(file)) && isFile(file),
  )
}

/** Reads `entryPath` and its transitive relative imports without executing them. */
export function readHookSources(entryPath: string): HookSources {
  const paths = new Set([realpathSync(entryPath)])
  const files: HookSources['files'] = []
  let totalBytes = 0
  for (const path of paths) {
    if (!isFile(path)) throw new Error(`${path} is not a regular file`)
    totalBytes += statSync(path).size
    if (totalBytes > MAX_SOURCE_BYTES)
      throw new Error(
        `the file and its imports total at least ${totalBytes} bytes, but the limit is ${MAX_SOURCE_BYTES}`,
      )
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
    files.push({ path, text })
    for (const specifier of new Set(text.matchAll(RELATIVE_IMPORT).map((match) => match[1] ?? ''))) {
      for (const file of resolveImportCandidates(resolve(dirname(path), specifier))) paths.add(realpathSync(file))
    }
  }
  return { hash: hash('sha256', JSON.stringify(files)), files }
}
