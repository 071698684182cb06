/**
 * Detached supervisor process that runs a server while at least one registered client process is alive. It outlives its
 * parent, so the server stops if the parent is killed and keeps running if another client remains.
 */

import { prunePidFiles } from './pid-files.ts'
import { spawnProcessTree, terminateProcessTree } from './process-tree.ts'

const POLL_INTERVAL_MS = 200

const [clientsDirectory = '', program = '', ...args] = process.argv.slice(2)
const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
const server = spawnProcessTree(program, args, { env, stdio: ['ignore', 'inherit', 'inherit'] })

const pollTimer = setInterval(() => {
  if (prunePidFiles(clientsDirectory) === 0) void stopServerAndExit()
}, POLL_INTERVAL_MS)

async function stopServerAndExit(): Promise<void> {
  clearInterval(pollTimer)
  await terminateProcessTree(server)
  process.exit()
}

server.once('exit', stopServerAndExit)
server.once('error', (error) => {
  console.error(error.message)
  void stopServerAndExit()
})
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stopServerAndExit)
