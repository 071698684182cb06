/** Runs the app and rebuilds on each edit. A renderer change reloads the window; any other change restarts the app. */
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { build, type InlineConfig, mergeConfig, type Rolldown } from 'vite'
import { createBuildConfigs } from './build-configs.ts'
import { logStatus } from './setup/commands.js'
import { findElectron, projectRoot, sandboxFlags } from './setup/locate.js'

const outputDirectory = join(projectRoot, '.cache', 'dev', 'out')
/** Separate from the user's data by default, because unreleased code can migrate the database irreversibly. */
const dataDirectory = process.env.TURNOUT_HOME || join(projectRoot, '.cache', 'dev', 'data')
/** One edit can start several builds. They are applied together once none has run for this long. */
const DEBOUNCE_MS = 200

let electron: ChildProcess | undefined
let needsRestart = true
let debounceTimer: NodeJS.Timeout | undefined
let lastUpdate = Promise.resolve()
/** The builds that are running or have failed. The app is updated only when there are none. */
const incompleteBuilds = new Set<InlineConfig>()

function startElectron(): ChildProcess {
  const args = [...sandboxFlags, ...process.argv.slice(2), join(import.meta.dirname, 'dev-entry.cjs')]
  const child = spawn(findElectron(), args, {
    env: { ...process.env, TURNOUT_HOME: dataDirectory },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  })
  return child.once('exit', (code) => {
    if (electron !== child) return
    electron = undefined
    if (code === 0) process.exit(0)
    logStatus(`The app exited with code ${code}. It restarts after the next edit.`)
  })
}

async function stopElectron(): Promise<void> {
  const child = electron
  electron = undefined
  if (!child) return
  // A message, because on Windows a signal would skip the app's shutdown.
  child.send('quit')
  await once(child, 'exit')
}

async function applyChanges(): Promise<void> {
  if (incompleteBuilds.size > 0) return
  if (electron && !needsRestart) {
    logStatus('Reloading the window')
    electron.send('reload')
    return
  }
  needsRestart = false
  await stopElectron()
  logStatus(`Starting the app with TURNOUT_HOME=${dataDirectory}`)
  electron = startElectron()
}

async function watchBuild(config: InlineConfig, requiresRestart: boolean): Promise<void> {
  const overrides = { build: { watch: {}, minify: false, emptyOutDir: false, license: false } }
  const watcher = (await build(mergeConfig(config, overrides))) as Rolldown.RolldownWatcher
  watcher.on('event', ({ code }) => {
    if (code === 'START') incompleteBuilds.add(config)
    if (code !== 'BUNDLE_END') return
    incompleteBuilds.delete(config)
    needsRestart ||= requiresRestart
    clearTimeout(debounceTimer)
    debounceTimer = setTimeout(() => {
      lastUpdate = lastUpdate.then(applyChanges)
    }, DEBOUNCE_MS)
  })
}

rmSync(outputDirectory, { recursive: true, force: true })
logStatus('Building')
const { workers, desktop, preload, renderer } = createBuildConfigs(outputDirectory)
const configs = [workers, desktop, preload, renderer]
for (const config of configs) incompleteBuilds.add(config)
for (const config of configs) await watchBuild(config, config !== renderer)
