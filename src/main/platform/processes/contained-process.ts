import type { ChildProcess, SpawnOptions } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { TREE_ID_ENV, terminateDescendants } from './descendants.ts'
import { startParentExitMonitor } from './parent-exit-monitor.ts'
import { spawnProcessTree, terminateProcessTree } from './process-tree.ts'

export interface ContainedProcess {
  child: ChildProcess
  /** Terminates the process and its descendants. Must be called even if the process has exited. */
  terminate(): Promise<void>
}

/** Spawns `program` so that it and its descendants are terminated by `terminate` or when this process exits. */
export function startContainedProcess(program: string, args: string[], options: SpawnOptions): ContainedProcess {
  const treeId = randomUUID()
  const child = spawnProcessTree(program, args, { ...options, env: { ...options.env, [TREE_ID_ENV]: treeId } })
  const monitor = startParentExitMonitor(child, treeId)

  async function terminateTree(): Promise<void> {
    // On Windows, the PID of an exited process may already have been reused.
    if (!child.pid || !monitor) return child.exitCode === null ? terminateProcessTree(child) : undefined
    await terminateDescendants(child.pid, treeId)
    monitor.kill('SIGKILL')
  }

  let pendingTermination: Promise<void> | undefined
  return { child, terminate: () => (pendingTermination ??= terminateTree()) }
}
