import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { HookExample } from '../../shared/chat/hooks.ts'
import { writeEditorTypes } from './editor-types.ts'

const EXAMPLE_URLS = new Map([
  ['preamble.ts', new URL('../../../examples/hooks/preamble.ts', import.meta.url)],
  ['nested-run-hooks.ts', new URL('../../../examples/hooks/nested-run-hooks.ts', import.meta.url)],
  ['run-events.ts', new URL('../../../examples/hooks/run-events.ts', import.meta.url)],
  ['scrub-secrets.ts', new URL('../../../examples/hooks/scrub-secrets.ts', import.meta.url)],
  ['read-before-write.ts', new URL('../../../examples/hooks/read-before-write.ts', import.meta.url)],
  ['audit-and-harden.ts', new URL('../../../examples/hooks/audit-and-harden.ts', import.meta.url)],
])

/** Reads each example's description from the comment on its first line. */
export function listExamples(): HookExample[] {
  return [...EXAMPLE_URLS].map(([name, url]) => ({
    name,
    description: /^\/\/ (.*)/.exec(readFileSync(url, 'utf8'))?.[1] ?? '',
  }))
}

export function installExample(directory: string, name: string): void {
  const source = EXAMPLE_URLS.get(name)
  if (!source) throw new Error(`Unknown example "${name}". Expected one of: ${[...EXAMPLE_URLS.keys()].join(', ')}.`)
  const path = join(directory, name)
  if (existsSync(path)) throw new Error(`${path} already exists and was not overwritten.`)
  writeEditorTypes(directory)
  writeFileSync(path, readFileSync(source), { flag: 'wx' })
}
