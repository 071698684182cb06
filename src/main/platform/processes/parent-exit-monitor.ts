import { type ChildProcess, spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'

/**
 * A shell waits for EOF because it uses few resources. It kills the process group itself if the reaper fails to run.
 */
const MONITOR_SCRIPT = 'read _; "$@"; kill -s KILL -- "-$3"'

/**
 * Terminates the process tree of `pid` when this process exits for any reason, which closes the monitor's stdin. The
 * caller must kill the monitor after the tree exits. Returns null on Windows.
 */
export function startParentExitMonitor({ pid }: ChildProcess, treeId: string): ChildProcess | null {
  if (!pid || process.platform === 'win32') return null
  const reaperPath = fileURLToPath(new URL('./orphan-reaper.worker.ts', import.meta.url))
  return spawn(
    '/bin/sh',
    ['-c', MONITOR_SCRIPT, 'parent-exit-monitor', process.execPath, reaperPath, String(pid), treeId],
    {
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { ELECTRON_RUN_AS_NODE: '1' },
      detached: true,
    },
  ).on('error', () => {})
}
