import { spawnSync } from 'node:child_process'
import { chmodSync, cpSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { COMPLETION_MARKER, getElectronVersion, projectRoot } from '../../scripts/setup/locate.js'
import { writeFiles } from '../support/hooks.ts'
import { createTempDirectory } from '../support/temp-directory.ts'

const ECHO_CLI = `
  import { text } from 'node:stream/consumers'
  console.log(JSON.stringify([process.argv.slice(2), await text(process.stdin)]))
  process.exitCode = 3`
const BUILD_FILES = { 'out/main/cli.js': ECHO_CLI, 'out/renderer/index.html': '' }
const CHECKOUT_FILES = { 'scripts/run.js': '' }

/** Copies the published scripts to a new directory and adds `files`. Returns the path of bin/turnout.js. */
function createPackageCopy(files) {
  const directory = createTempDirectory()
  for (const path of ['package.json', ...manifest.files.filter((file) => /^(bin|scripts)/.test(file))]) {
    cpSync(join(projectRoot, path), join(directory, path), { recursive: true })
  }
  writeFiles(directory, files)
  return join(directory, 'bin/turnout.js')
}

const runNode = (args, options = {}) => spawnSync(process.execPath, args, { encoding: 'utf8', ...options })

test('an unbuilt checkout prints the build command', () => {
  const result = runNode([createPackageCopy(CHECKOUT_FILES), 'doctor'])
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('npm run build') })
})

test('a command receives its arguments and stdin, and sets the exit code', () => {
  const { status, stdout } = runNode([createPackageCopy(BUILD_FILES), 'chat', 'a "b" $c'], { input: 'hi' })
  expect([status, JSON.parse(stdout)]).toEqual([3, [['chat', 'a "b" $c'], 'hi']])
})

test.each(['bin/turnout.js', 'scripts/run.js'])('%s exits with one line on a Node older than `engines`', (script) => {
  const requiredMajor = Number(manifest.engines.node.replace('>=', ''))
  const oldVersion = `${requiredMajor - 1}.9.0`
  const overrideVersion = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${oldVersion}'})`
  expect(runNode(['--import', overrideVersion, join(projectRoot, script), '--help'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: `turnout: Node ${requiredMajor} or later is required, but this is Node ${oldVersion}.\n`,
  })
})

describe.runIf(process.platform === 'linux')('when the official Electron cannot be downloaded', () => {
  const FAILING_INSTALLER = { 'node_modules/electron/install.js': "console.error('offline'); process.exit(1)" }

  /** Writes an installed fallback Electron under `toolchainDirectory`, and returns the path of its executable. */
  function writeFallbackElectron(toolchainDirectory) {
    const directory = join(toolchainDirectory, 'electron')
    const files = { electron: '#!/bin/sh\necho started', 'chrome-sandbox': '', version: '41.0.0' }
    writeFiles(directory, { ...files, [COMPLETION_MARKER]: '' })
    chmodSync(join(directory, 'electron'), 0o755)
    return join(directory, 'electron')
  }

  /** Runs `turnout` with a PATH on which fonts and micromamba appear to be installed. */
  function openWindow(bin, env = {}) {
    const binDirectory = createTempDirectory()
    for (const name of ['fc-list', 'micromamba']) {
      writeFiles(binDirectory, { [name]: '#!/bin/sh\necho found' })
      chmodSync(join(binDirectory, name), 0o755)
    }
    return runNode([bin], { env: { PATH: binDirectory, DISPLAY: 'unused', ...env } })
  }

  test('a checkout uses the fallback, and prints its version and source', () => {
    const bin = createPackageCopy({ ...BUILD_FILES, ...CHECKOUT_FILES })
    writeFallbackElectron(join(bin, '../../.cache/toolchain'))
    expect(openWindow(bin)).toMatchObject({
      stdout: 'started\n',
      stderr: expect.stringMatching(/Electron 41\.0\.0 from conda-forge's pgadmin4-desktop/),
    })
  })

  test('an installed copy ignores a cached fallback unless TURNOUT_ELECTRON names it', () => {
    const bin = createPackageCopy(BUILD_FILES)
    const XDG_CACHE_HOME = createTempDirectory()
    const toolchainDirectory = join(XDG_CACHE_HOME, 'turnout/toolchain')
    const TURNOUT_ELECTRON = writeFallbackElectron(toolchainDirectory)
    writeFiles(join(toolchainDirectory, `electron-${getElectronVersion()}`), {
      ...FAILING_INSTALLER,
      [COMPLETION_MARKER]: '',
    })
    expect(openWindow(bin, { XDG_CACHE_HOME })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/\(offline\).*ELECTRON_MIRROR.*TURNOUT_ELECTRON/),
    })
    expect(openWindow(bin, { XDG_CACHE_HOME, TURNOUT_ELECTRON })).toMatchObject({ status: 0, stdout: 'started\n' })
  })
})
