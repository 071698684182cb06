import { type ChildProcess, spawn } from 'node:child_process'
import { closeSync, mkdirSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'

interface SharedServerOptions {
  program: string
  args: string[]
  env: Record<string, string>
  /** Directory in which clients register with `registerServerClient`. */
  clientsDirectory: string
  /** Receives the server's stdout and stderr. Truncated on each start. */
  logFile: string
}

/**
 * Starts a server that stops when its last client exits. Returns the supervisor process, which exits with the server.
 */
export function startSharedServer({
  program,
  args,
  env,
  clientsDirectory,
  logFile,
}: SharedServerOptions): ChildProcess {
  mkdirSync(dirname(logFile), { recursive: true })
  const logFd = openSync(logFile, 'w')
  try {
    const script = fileURLToPath(new URL('./server-supervisor.worker.ts', import.meta.url))
    const supervisor = spawn(process.execPath, [script, clientsDirectory, program, ...args], {
      env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', logFd, logFd],
      detached: true,
      windowsHide: true,
    })
    supervisor.unref()
    return supervisor
  } finally {
    closeSync(logFd)
  }
}
