/** Packages a build for this machine's platform: `node scripts/package.ts [--dir] [--from BUILD] [--to DIRECTORY]`. */
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'electron-builder'
import { readFallbackElectronVersion } from './setup/electron.js'
import { fallbackElectronDirectory, findElectron, isFallbackElectron, projectRoot } from './setup/locate.js'

const { values } = parseArgs({
  options: {
    dir: { type: 'boolean', default: false },
    from: { type: 'string', default: join(projectRoot, 'out') },
    to: { type: 'string', default: join(projectRoot, 'dist') },
  },
})
const buildDirectory = resolve(values.from)
if (!existsSync(join(buildDirectory, 'renderer/index.html')))
  throw new Error(`${buildDirectory} is not a complete build: renderer/index.html is missing.`)

// The fallback implies that GitHub is unreachable, so electron-builder can't download its installer tools either.
const usesFallback = isFallbackElectron(findElectron())

await build({
  projectDir: projectRoot,
  publish: 'never',
  dir: values.dir || usesFallback,
  config: {
    directories: { output: resolve(values.to) },
    files: [{ from: buildDirectory, to: 'out', filter: ['{main,preload,renderer}/**'] }],
    ...(usesFallback && { electronDist: fallbackElectronDirectory, electronVersion: readFallbackElectronVersion() }),
  },
})
