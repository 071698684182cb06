import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { installDirectoryOnce } from '../../scripts/setup/install-lock.js'
import { findInstalledFile } from '../../scripts/setup/locate.js'
import { createTempDirectory } from '../support/temp-directory.ts'

async function installTool(directory) {
  mkdirSync(directory)
  await sleep(20)
  writeFileSync(join(directory, 'tool'), '')
}

test('an interrupted installation is ignored, and the next run reinstalls', async () => {
  const directory = join(createTempDirectory(), 'tool')
  const script = `
    import { mkdirSync, writeFileSync } from 'node:fs'
    import { installDirectoryOnce } from '${new URL('../../scripts/setup/install-lock.js', import.meta.url)}'
    await installDirectoryOnce(process.argv[1], (directory) => {
      mkdirSync(directory)
      for (const name of ['tool', 'partial']) writeFileSync(directory + '/' + name, '')
      process.kill(process.pid, 'SIGKILL')
    })`
  spawnSync(process.execPath, ['--input-type=module', '-e', script, directory])
  expect(readdirSync(directory)).toContain('tool')
  expect(findInstalledFile(directory, 'tool')).toBeUndefined()

  await installDirectoryOnce(directory, installTool)
  expect(findInstalledFile(directory, 'tool')).toBe(join(directory, 'tool'))
  expect(readdirSync(directory)).not.toContain('partial')
})

test('a failed installation rejects and can be retried', async () => {
  const directory = join(createTempDirectory(), 'tool')
  await expect(installDirectoryOnce(directory, () => Promise.reject(new Error('offline')))).rejects.toThrow('offline')
  await installDirectoryOnce(directory, installTool)
  expect(findInstalledFile(directory, 'tool')).toBeDefined()
})

test('concurrent calls install once', async () => {
  const directory = join(createTempDirectory(), 'tool')
  let installCount = 0
  const installToolAndCountCalls = () => {
    installCount++
    return installTool(directory)
  }
  await Promise.all([1, 2, 3].map(() => installDirectoryOnce(directory, installToolAndCountCalls)))
  expect(installCount).toBe(1)
})
