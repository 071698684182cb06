import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { join } from 'node:path'
import { isProcessAlive } from './process-alive.ts'

/** Returns a unique file name prefixed with this process's PID. */
export function createPidFileName(): string {
  return `${process.pid}-${randomUUID().slice(0, 8)}`
}

/**
 * Deletes PID-prefixed entries in `directory` whose process has exited or whose mtime is at or before `cutoffMs`.
 * Returns the remaining count.
 */
export function prunePidFiles(directory: string, cutoffMs = 0): number {
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => /^\d+-/.test(name)) : []
  const staleNames = names.filter((name) => {
    const modifiedAt = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0
    return modifiedAt <= cutoffMs || !isProcessAlive(Number.parseInt(name, 10))
  })
  for (const name of staleNames) rmSync(join(directory, name), { recursive: true, force: true })
  return names.length - staleNames.length
}

/** Registers this process as a client of a shared server. Returns a function that unregisters it. */
export function registerServerClient(directory: string): () => void {
  mkdirSync(directory, { recursive: true })
  // PIDs are reused after a reboot, so PID files from before the last boot are stale.
  prunePidFiles(directory, Date.now() - uptime() * 1000)
  const pidFile = join(directory, createPidFileName())
  writeFileSync(pidFile, '')
  return () => rmSync(pidFile, { force: true })
}
