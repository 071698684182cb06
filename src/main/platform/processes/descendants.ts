import { execFile } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { terminateProcesses } from './terminate-processes.ts'

/** Inherited environment variable that identifies descendants even after they leave the process group. */
export const TREE_ID_ENV = 'TURNOUT_TREE'

/** Kept short, because stopping a turn waits for it. */
const GRACE_PERIOD_MS = 500
/** Multiple rounds are needed, because a process can spawn a child while it is being terminated. */
const MAX_KILL_ROUNDS = 3

interface ProcessEntry {
  pid: number
  parentPid: number
  groupId: number
  hasMarker: boolean
}

async function listProcessesFromProc(marker: string): Promise<ProcessEntry[]> {
  const readProcFile = (pid: string, file: string): Promise<string> =>
    readFile(`/proc/${pid}/${file}`, 'latin1').catch(() => '')
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name))
  return Promise.all(
    pids.map(async (pid) => {
      const stat = await readProcFile(pid, 'stat')
      const [, parentPid, groupId] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
      const hasMarker = (await readProcFile(pid, 'environ')).includes(marker)
      return { pid: Number(pid), parentPid: Number(parentPid), groupId: Number(groupId), hasMarker }
    }),
  )
}

async function listProcessesFromPs(marker: string): Promise<ProcessEntry[]> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,command='], {
    maxBuffer: 2 ** 28,
  })
  return stdout.split('\n').map((line) => {
    const [pid, parentPid, groupId] = line.trim().split(/\s+/, 3)
    return {
      pid: Number(pid),
      parentPid: Number(parentPid),
      groupId: Number(groupId),
      hasMarker: line.includes(marker),
    }
  })
}

/**
 * Returns the PIDs of processes in the group `leaderPid` or with `marker` in their environment, and of their
 * descendants.
 */
async function findDescendants(leaderPid: number, marker: string): Promise<number[]> {
  const processes = await (process.platform === 'linux'
    ? listProcessesFromProc(marker)
    : listProcessesFromPs(marker)
  ).catch((): ProcessEntry[] => [])
  const childrenByParent = Map.groupBy(processes, ({ parentPid }) => parentPid)
  const descendantPids = new Set(
    processes.filter(({ groupId, hasMarker }) => hasMarker || groupId === leaderPid).map(({ pid }) => pid),
  )
  for (const pid of descendantPids) for (const child of childrenByParent.get(pid) ?? []) descendantPids.add(child.pid)
  return [...descendantPids]
}

/** Terminates the process `leaderPid` and all of its descendants. */
export async function terminateDescendants(leaderPid: number, treeId: string): Promise<void> {
  // Include the variable name, because `treeId` alone also matches the parent exit monitor's arguments in `ps` output.
  const findTreePids = (): Promise<number[]> => findDescendants(leaderPid, `${TREE_ID_ENV}=${treeId}`)
  await terminateProcesses([-leaderPid, ...(await findTreePids())], GRACE_PERIOD_MS)
  for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
    const remainingPids = await findTreePids()
    if (remainingPids.length === 0) break
    await terminateProcesses(remainingPids, 0)
  }
}
