/** Standalone process that terminates a process tree after its parent has exited. */
import { terminateDescendants } from './descendants.ts'

const [leaderPid, treeId] = process.argv.slice(2)
if (leaderPid && treeId) await terminateDescendants(Number(leaderPid), treeId)
