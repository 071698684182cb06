import type { ChildProcess, SpawnOptions } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { basename } from 'node:path'
import { spawn } from 'cross-spawn'
import { TREE_ID_ENV } from './descendants.ts'
import { startParentExitMonitor } from './parent-exit-monitor.ts'
import { terminateProcesses } from './terminate-processes.ts'

const GRACE_PERIOD_MS = 3000
const MAX_STDERR_LENGTH = 2000

/** Spawns `program` in its own process group, so that `terminateProcessTree` also terminates its children. */
export function spawnProcessTree(program: string, args: string[], options: SpawnOptions = {}): ChildProcess {
  return spawn(program, args, { ...options, detached: process.platform !== 'win32', windowsHide: true })
}

export async function terminateProcessTree({ pid }: ChildProcess): Promise<void> {
  if (pid === undefined) return
  if (process.platform !== 'win32') return terminateProcesses([-pid], GRACE_PERIOD_MS)
  await once(spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true }), 'exit')
}

export function getLastLine(output: string): string {
  return output.trim().split('\n').at(-1) ?? ''
}

/** Runs `program` to completion. On a non-zero exit code, rejects with the last line of stderr. */
export async function runProgram(program: string, args: string[], signal?: AbortSignal): Promise<void> {
  const treeId = randomUUID()
  const child = spawnProcessTree(program, args, {
    env: { ...process.env, [TREE_ID_ENV]: treeId },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const monitor = startParentExitMonitor(child, treeId)
  let stderrTail = ''
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderrTail = (stderrTail + text).slice(-MAX_STDERR_LENGTH)
  })
  try {
    const [exitCode] = await once(child, 'close', { signal })
    if (exitCode !== 0)
      throw new Error(`${basename(program)} failed: ${getLastLine(stderrTail) || `exit code ${exitCode}`}`)
  } catch (error) {
    if (signal?.aborted) await terminateProcessTree(child)
    throw error
  } finally {
    monitor?.kill('SIGKILL')
  }
}
