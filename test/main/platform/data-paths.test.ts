import { homedir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'

const CUSTOM_DIRECTORY = join(homedir(), 'custom')

// If an `env-paths` upgrade moved these directories, existing users would lose their data.
test.each([
  ['linux', {}, '.local/share/Turnout'],
  ['linux', { XDG_DATA_HOME: CUSTOM_DIRECTORY }, 'custom/Turnout'],
  ['darwin', {}, 'Library/Application Support/Turnout'],
  ['win32', {}, 'AppData/Local/Turnout/Data'],
  ['win32', { LOCALAPPDATA: CUSTOM_DIRECTORY }, 'custom/Turnout/Data'],
])('the default data directory on %s with %j is ~/%s, as in release 0.1.0', (platform, env, expectedPath) => {
  const platformSpy = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform)
  onTestFinished(() => {
    platformSpy.mockRestore()
    vi.unstubAllEnvs()
  })
  for (const name of ['XDG_DATA_HOME', 'LOCALAPPDATA']) vi.stubEnv(name, env[name])
  expect(resolveDataPaths({}).directory).toBe(join(homedir(), expectedPath))
})
