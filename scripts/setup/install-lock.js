import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { logStatus } from './commands.js'
import { COMPLETION_MARKER } from './locate.js'

/**
 * Calls `install` to create `directory` unless an earlier installation completed. Completion is recorded by a marker
 * file rather than a rename, because a conda environment can't be moved.
 */
export async function installDirectoryOnce(directory, install) {
  const marker = join(directory, COMPLETION_MARKER)
  if (existsSync(marker)) return
  await withFileLock(directory, async () => {
    if (existsSync(marker)) return
    rmSync(directory, { recursive: true, force: true })
    await install(directory)
    writeFileSync(marker, '')
  })
}

/** Runs `operation` while holding an inter-process lock on `path`. A lock whose owner has exited is removed. */
export async function withFileLock(path, operation) {
  const lockFile = `${path}.lock`
  mkdirSync(dirname(lockFile), { recursive: true })
  for (let attemptCount = 0; !tryAcquireLock(lockFile); attemptCount++) {
    if (attemptCount === 5) logStatus(`Waiting for another set-up, which holds ${lockFile}`)
    await sleep(200)
  }
  try {
    return await operation()
  } finally {
    rmSync(lockFile, { force: true })
  }
}

function tryAcquireLock(lockFile) {
  try {
    writeFileSync(lockFile, String(process.pid), { flag: 'wx' })
    return true
  } catch (error) {
    if (error.code !== 'EEXIST') throw error
    if (isLockStale(lockFile)) rmSync(lockFile, { force: true })
    return false
  }
}

function isLockStale(lockFile) {
  try {
    const ownerPid = Number(readFileSync(lockFile, 'utf8'))
    // The lock file is empty between its creation and the write of the owner's pid.
    if (!ownerPid) return Date.now() - statSync(lockFile).mtimeMs > 5000
    process.kill(ownerPid, 0)
    return false
  } catch (error) {
    return error.code === 'ESRCH'
  }
}
