import { spawnSync } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  getTransfersDirectory,
  removeOrphanedFiles,
  writeFileAtomically,
} from '../../../src/main/platform/atomic-write.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

test('removes the partial file of a killed process but not of a running process', async () => {
  const [dataDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()]
  writeFileSync(join(outputDirectory, 'turnout-1-mine.partial'), '')
  const script = `import { writeFileSync } from 'node:fs'
    import { writeFileAtomically } from '${new URL('../../../src/main/platform/atomic-write.ts', import.meta.url)}'
    await writeFileAtomically(process.argv[1], 'labels.csv', async (partialPath) => {
      writeFileSync(partialPath, 'half')
      process.kill(process.pid, 'SIGKILL')
    })`
  spawnSync(process.execPath, ['--input-type=module', '-e', script, dataDirectory], { cwd: outputDirectory })
  expect(readdirSync(outputDirectory)).toHaveLength(2)

  await writeFileAtomically(dataDirectory, join(outputDirectory, 'labels.csv'), async (partialPath) => {
    await writeFile(partialPath, 'whole')
    removeOrphanedFiles(dataDirectory)
  })
  expect(readdirSync(outputDirectory).sort()).toEqual(['labels.csv', 'turnout-1-mine.partial'])
  expect(readdirSync(getTransfersDirectory(dataDirectory))).toEqual([])
})
