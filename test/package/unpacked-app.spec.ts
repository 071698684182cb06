import { cpSync, globSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from '@playwright/test'
import manifest from '../../package.json' with { type: 'json' }
import { ensureDisplayPackagesInstalled } from '../../scripts/setup/linux.js'
import { getElectronEnv, projectRoot, sandboxFlags } from '../../scripts/setup/locate.js'
import { createTempDirectory } from '../support/temp-directory.ts'
import { DEBUG_FLAG, execFileAsync, runSmokeTest } from './smoke-test.ts'

const EXECUTABLE_GLOBS = { linux: '*/turnout', darwin: '*/Turnout.app/Contents/MacOS/Turnout', win32: '*/Turnout.exe' }

let directory: string
let executablePath: string

test.beforeAll(async () => {
  const [buildDirectory, outputDirectory] = [
    resolve(projectRoot, process.env.TURNOUT_TEST_OUT ?? 'out'),
    createTempDirectory(),
  ]
  await execFileAsync(process.execPath, [
    join(projectRoot, 'scripts/package.ts'),
    '--dir',
    '--from',
    buildDirectory,
    '--to',
    outputDirectory,
  ])
  directory = join(createTempDirectory(), 'Мои apps')
  cpSync(outputDirectory, directory, { recursive: true, verbatimSymlinks: true })
  rmSync(outputDirectory, { recursive: true })
  executablePath = join(directory, globSync(EXECUTABLE_GLOBS[process.platform], { cwd: directory })[0])
  await ensureDisplayPackagesInstalled(executablePath)
})

test('the relocated packaged app routes a message, searches, runs a hook and exits on SIGTERM', async () => {
  const exitCode = await runSmokeTest(executablePath, [...sandboxFlags, DEBUG_FLAG], getElectronEnv())
  // Windows processes cannot handle SIGTERM.
  if (process.platform !== 'win32') expect(exitCode).toBe(0)
})

test('the package contains native modules only for the current platform', () => {
  const modules = globSync('**/*.node', { cwd: directory })
  expect(modules).toHaveLength(3)
  for (const path of modules) expect(path).toMatch(new RegExp(`node_modules.*${process.platform}.${process.arch}`))
})

test('the executable runs an asar script as Node, as the Ollama supervisor requires, and ignores NODE_OPTIONS', async () => {
  const script = join(directory, globSync('**/app.asar', { cwd: directory })[0], 'out/main/cli.js')
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--require=./missing.js' }
  expect((await execFileAsync(executablePath, [script, '--version'], { env })).stdout).toContain(manifest.version)
})
