import { spawnSync } from 'node:child_process'
import { copyFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { expect, test } from 'vitest'
import { projectRoot } from '../../scripts/setup/locate.js'
import { writeFiles } from '../support/hooks.ts'
import { createTempDirectory } from '../support/temp-directory.ts'

/** Runs a linter with the project's `configFile` on a new project that contains `files`. Returns its JSON report. */
function runLinter(script, args, configFile, files) {
  const directory = createTempDirectory()
  writeFiles(directory, { 'package.json': '{ "type": "module" }', ...files })
  copyFileSync(join(projectRoot, configFile), join(directory, configFile))
  const options = { cwd: directory, encoding: 'utf8', maxBuffer: 2 ** 26 } as const
  const { stdout, stderr } = spawnSync(process.execPath, [join(projectRoot, 'node_modules', script), ...args], options)
  expect(stdout, stderr).not.toBe('')
  return JSON.parse(stdout)
}

/** The importing directory, the imported file or package, and the rule that must reject the import, if any. */
const IMPORTS = [
  ['src/main/chat', 'src/main/agent/a.ts', undefined],
  ['src/main/cli', 'src/main/app.ts', undefined],
  ['src/main/routing/deep', 'src/main/dispatch/a.ts', undefined],
  ['src/main/endpoints/providers/ollama', 'src/main/endpoints/providers/ollama/stream.ts', undefined],
  ['src/main/desktop', 'electron', undefined],
  ['src/preload', 'electron', undefined],
  ['src/renderer', 'src/shared/a.ts', undefined],
  ['bench', 'test/support/a.ts', undefined],
  ['src/main/agent', 'src/main/chat/a.ts', 'layer-order'],
  ['src/main/chat', 'src/main/app.ts', 'layer-order'],
  ['src/main/hooks', 'src/main/tools/a.ts', 'layer-order'],
  ['src/main/gateway', 'src/main/cli/a.ts', 'layer-order'],
  ['src/main/store/deep', 'src/main/labels/a.ts', 'layer-order'],
  ['src/main/unlisted', 'src/main/util/a.ts', 'unknown-layer'],
  ['src/renderer', 'src/main/util/a.ts', 'process-boundary'],
  ['src/shared', 'src/renderer/a.ts', 'process-boundary'],
  ['src/main/desktop', 'src/preload/a.ts', 'process-boundary'],
  ['src/shared', 'node:fs', 'no-node-outside-main'],
  ['src/renderer', 'fs', 'no-node-outside-main'],
  ['src/shared', 'react', 'no-react-in-shared'],
  ['src/main/cli', 'electron', 'electron-in-desktop-only'],
  ['src/renderer', 'electron', 'electron-in-desktop-only'],
  ['src/main/chat', 'src/main/endpoints/providers/ollama/stream.ts', 'chat-stream-in-provider-only'],
  ['src/main/chat', 'test/support/a.ts', 'no-development-imports'],
  ['test/main', 'bench/a.ts', 'no-bench-in-tests'],
]

test('dependency-cruiser rejects exactly the imports that cross a boundary or form a cycle', () => {
  const files = {
    'node_modules/electron/index.js': '',
    'node_modules/react/index.js': '',
    'src/main/llm/first.ts': "import type { B } from './second.ts'\nexport type A = B[]",
    'src/main/llm/second.ts': "import type { A } from './first.ts'\nexport type B = { a: A }",
  }
  const expected = ['no-cycles src/main/llm/first.ts']
  for (const [index, [directory, target, rule]] of IMPORTS.entries()) {
    const isFile = target.endsWith('.ts')
    if (isFile) files[target] = 'export {}'
    files[`${directory}/case${index}.ts`] = `import '${isFile ? `./${posix.relative(directory, target)}` : target}'`
    if (rule) expected.push(`${rule} ${directory}/case${index}.ts`)
  }
  const args = ['--output-type=json', 'src', 'test', 'bench']
  const { summary } = runLinter('dependency-cruiser/bin/dependency-cruiser.mjs', args, '.dependency-cruiser.js', files)
  expect(summary.violations.map(({ rule, from }) => `${rule.name} ${from}`).sort()).toEqual(expected.sort())
})

test('Biome requires return types in source, and allows `ipcMain` only in desktop/ipc.ts', () => {
  const ipcSource = "import { ipcMain } from 'electron'\n\nipcMain()\n"
  const untypedSource = 'export function getOne() {\n  return 1\n}\n'
  const args = ['lint', '--vcs-enabled=false', '--reporter=json', 'src', 'test']
  const { diagnostics } = runLinter('@biomejs/biome/bin/biome', args, 'biome.json', {
    'src/main/desktop/ipc.ts': ipcSource,
    'src/main/desktop/menu.ts': ipcSource,
    'src/main/untyped.ts': untypedSource,
    'test/untyped.ts': untypedSource,
  })
  expect(
    diagnostics.map(({ category, location }) => `${category} ${location.path.replaceAll('\\', '/')}`).sort(),
  ).toEqual([
    'lint/nursery/useExplicitReturnType src/main/untyped.ts',
    'lint/style/noRestrictedImports src/main/desktop/menu.ts',
  ])
})
