import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const HEADER = '// Turnout rewrites this file.\n'
const TSCONFIG = {
  compilerOptions: {
    target: 'esnext',
    module: 'preserve',
    moduleDetection: 'force',
    strict: true,
    noEmit: true,
    allowJs: true,
    allowImportingTsExtensions: true,
    types: ['*'],
  },
}

function writeIfChanged(path: string, text: string): void {
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text)
}

/**
 * Creates `directory` and writes the declarations of the `Turnout` type. An existing tsconfig.json is never
 * overwritten.
 */
export function writeEditorTypes(directory: string): void {
  mkdirSync(directory, { recursive: true })
  writeIfChanged(join(directory, 'turnout.d.ts'), HEADER + readFileSync(new URL('./api.ts', import.meta.url), 'utf8'))
  writeIfChanged(
    join(directory, 'node.d.ts'),
    `${HEADER}// Fallback declarations, used until @types/node is installed in this directory.\ndeclare module 'node:*'\n`,
  )
  const tsconfig = join(directory, 'tsconfig.json')
  if (!existsSync(tsconfig)) writeFileSync(tsconfig, `${JSON.stringify(TSCONFIG, null, 2)}\n`)
}
