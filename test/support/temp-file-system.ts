import { execFileSync, spawnSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createTempDirectory } from './temp-directory.ts'

const CAPACITY_MB = 24

/**
 * Mounts a tmpfs that tests can fill or remount read-only. Returns undefined outside Linux or without mount permission.
 */
export function mountTempFileSystem() {
  const directory = createTempDirectory()
  const mountArgs = ['-t', 'tmpfs', '-o', `size=${CAPACITY_MB}m`, 'tmpfs', directory]
  if (process.platform !== 'linux' || spawnSync('mount', mountArgs).status !== 0) return undefined
  const fillerPath = join(directory, 'filler')
  return {
    directory,
    fillDisk() {
      try {
        writeFileSync(fillerPath, Buffer.alloc(CAPACITY_MB << 20))
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error
      }
    },
    freeSpace: () => rmSync(fillerPath),
    remountDisk: (mode: 'ro' | 'rw') => void execFileSync('mount', ['-o', `remount,${mode}`, directory]),
    unmountDisk: () => void execFileSync('umount', ['--lazy', directory]),
  }
}
