import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import envPaths from 'env-paths'
import which from 'which'

/** Returns the directory for programs that Turnout installs. It is per user and shared by all data directories. */
export function getProgramsDirectory(): string {
  return process.env.TURNOUT_PROGRAMS || envPaths('turnout', { suffix: 'programs' }).data
}

/**
 * Searches `PATH`, common install directories and `extraDirectories`, because a desktop-launched app does not inherit
 * the shell's `PATH`.
 */
export function findProgram(name: string, extraDirectories: string[] = []): string | null {
  const defaultDirectories = process.platform === 'win32' ? [] : ['/opt/homebrew/bin', '/usr/local/bin']
  const directories = [
    process.env.PATH ?? '',
    ...defaultDirectories,
    join(homedir(), '.local', 'bin'),
    ...extraDirectories,
  ]
  return which.sync(name, { path: directories.filter(Boolean).join(delimiter), nothrow: true })
}
