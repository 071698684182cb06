import { workerData } from 'node:worker_threads'
import Sqlite from 'better-sqlite3'
import { serveWorker } from '../../../../src/main/platform/workers/serve-worker.ts'

if (workerData?.loadError) throw new Error(workerData.loadError)

let callCount = 0
const waitForever = () => new Promise(() => {})

const host = serveWorker({
  countCalls: () => ++callCount,
  callHost: (value) => host.transformValue(value),
  runInvalidSql: () => new Sqlite(':memory:').exec('SELECT * FROM missing_table'),
  throwValue: (value) => Promise.reject(value),
  throwUncaught: (message) =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error(message)
      }),
    ),
  exitThread: (exitCode) => process.exit(exitCode),
  waitForever,
  loopForever() {
    for (;;);
  },
  exhaustHeap() {
    for (const arrays = []; ;) arrays.push(new Array(100_000).fill(0))
  },
})
