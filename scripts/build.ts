/** Builds the main process, the preload script and the renderer: `node scripts/build.ts [--out DIR] [main] [renderer]`. */
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'vite'
import { createBuildConfigs } from './build-configs.ts'
import { projectRoot } from './setup/locate.js'

const { values, positionals } = parseArgs({
  options: { out: { type: 'string', default: 'out' } },
  allowPositionals: true,
})
const { workers, cli, desktop, preload, renderer } = createBuildConfigs(resolve(projectRoot, values.out))
// `workers` must be first, because its build empties the directory that it shares with `cli` and `desktop`.
const targets = new Map([
  ['main', [workers, cli, desktop, preload]],
  ['renderer', [renderer]],
])

for (const name of positionals.length > 0 ? positionals : targets.keys()) {
  const configs = targets.get(name)
  if (!configs) throw new Error(`Unknown build target "${name}". Expected "main" or "renderer".`)
  for (const config of configs) await build(config)
}
