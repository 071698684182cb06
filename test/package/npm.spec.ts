import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { findElectron, getElectronEnv, projectRoot } from '../../scripts/setup/locate.js'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { createSmokeTestDataDirectory, DEBUG_FLAG, execFileAsync, runSmokeTest } from './smoke-test.ts'

test.skip(process.platform !== 'linux', "Only Linux can redirect the user's cache directory with XDG_CACHE_HOME.")

let env: NodeJS.ProcessEnv

test.beforeAll(() => {
  const { HF_HOME, XDG_CACHE_HOME } = process.env
  // Remove the `npm_*` variables that `npm run` sets, to match a user's shell.
  const userEnvEntries = Object.entries(getElectronEnv()).filter(
    ([name]) => !/^npm_(?!config_(registry|cache|userconfig)$)/.test(name),
  )
  env = {
    ...Object.fromEntries(userEnvEntries),
    // An installed copy has no fallback, so reuse the checkout's Electron.
    TURNOUT_ELECTRON: findElectron(),
    XDG_CACHE_HOME: createTempDirectory(),
    HF_HOME: HF_HOME ?? join(XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'huggingface'),
    TURNOUT_WINDOW_FLAGS: DEBUG_FLAG,
  }
})

async function installPackageAndRunChat(source: string) {
  const prefix = createTempDirectory()
  await execFileAsync('npm', ['install', '--global', '--prefix', prefix, source], { cwd: createTempDirectory(), env })
  const listInstalledFiles = () => readdirSync(prefix, { recursive: true })
  const initialFiles = listInstalledFiles()
  const executablePath = join(prefix, 'bin/turnout')

  const server = await startScriptedServer({ kind: 'openai' })
  const chat = execFileAsync(executablePath, ['chat', 'Hello'], {
    env: { ...env, TURNOUT_HOME: createSmokeTestDataDirectory(server) },
  })
  chat.child.stdin?.end()
  expect((await chat.finally(server.close)).stdout.trim()).toBe('Hello from model.')

  await runSmokeTest(executablePath, [], env)
  expect(listInstalledFiles()).toEqual(initialFiles)
}

test('an install from the packed tarball chats in the CLI and the window', async () => {
  const directory = createTempDirectory()
  await execFileAsync('npm', ['pack', '--loglevel=error', '--pack-destination', directory], { cwd: projectRoot, env })
  await installPackageAndRunChat(join(directory, readdirSync(directory)[0]))
})

test('an install from the git URL chats in the CLI and the window', async () => {
  test.skip(!existsSync(join(projectRoot, '.git')), 'This copy is not a git repository.')
  await installPackageAndRunChat(`git+${pathToFileURL(projectRoot)}`)
})
