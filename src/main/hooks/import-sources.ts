import { registerHooks } from 'node:module'
import { resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { createJiti } from 'jiti/static'
import type { HookWorkerData } from './worker-protocol.ts'

/**
 * Evaluates a hook file from the in-memory `sources`, not from disk, and returns its default export. This guarantees
 * that a restarted worker loads the last valid version and that only trusted code runs. Must be called in a worker.
 */
export async function importSources({ sources, restrictedDirectory }: HookWorkerData): Promise<unknown> {
  const sourcesByPath = new Map(sources.files.map(({ path, text }) => [path, text]))
  const [filename = '', entrySource = ''] = [...sourcesByPath][0] ?? []

  function getTrustedSource(path: string): string | undefined {
    const text = sourcesByPath.get(resolve(path))
    if (text !== undefined || restrictedDirectory === null) return text
    if (resolve(path).split(sep).includes('node_modules') && !resolve(path).startsWith(restrictedDirectory + sep))
      return undefined
    throw new Error(`${path} is not among the trusted files; import it with a literal relative path`)
  }

  const options = { fsCache: false, tryNative: false }
  const compiler = createJiti(filename, options)
  const jiti = createJiti(filename, {
    ...options,
    transform: (file) => ({
      code: compiler.transform({ ...file, source: getTrustedSource(file.filename ?? '') ?? file.source }),
    }),
  })
  // jiti delegates files that need no transpilation to Node's loader, so intercept that loader too.
  registerHooks({
    load(url, context, next) {
      const source = url.startsWith('file:') ? getTrustedSource(fileURLToPath(url)) : undefined
      return { ...next(url, context), ...(source !== undefined && { source }) }
    },
  })
  const exported = await jiti.evalModule(entrySource, { filename, async: true, forceTranspile: true })
  return (exported as { default?: unknown } | undefined)?.default ?? exported
}
