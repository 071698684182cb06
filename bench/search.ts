/** Measures search and conversation listing on a large database. Usage: `node bench/search.ts [MESSAGES]`. */
import { mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { searchConversations } from '../src/main/store/search.ts'
import { openStore } from '../src/main/store/store.ts'
import { computePercentile } from './support/statistics.ts'
import { populateHistory } from './support/synthetic-history.ts'

const MESSAGE_COUNT = Number(process.argv[2] ?? 500_000)
const RUN_COUNT = 9
const QUERIES = [
  'a',
  'th',
  'the',
  'that',
  'conf',
  'that with this',
  'server zebra',
  'zebra',
  'nowhere',
  '一',
  '一丁',
  '丁一丂七',
]

function measureOperation(operation: () => unknown): Record<string, number> {
  const initialCpuUsage = process.cpuUsage()
  const durationsMs = Array.from({ length: RUN_COUNT }, () => {
    const start = performance.now()
    operation()
    return performance.now() - start
  })
  const { user, system } = process.cpuUsage(initialCpuUsage)
  const metrics = {
    'median ms': computePercentile(durationsMs, 0.5),
    'worst ms': Math.max(...durationsMs),
    'CPU ms': (user + system) / 1000 / RUN_COUNT,
  }
  return Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, Number(value.toFixed(1))]))
}

const directory = mkdtempSync(join(tmpdir(), 'turnout-search-'))
const store = openStore(join(directory, 'turnout.db'))
const { database, conversations } = store
try {
  const [firstConversationId = ''] = populateHistory(store, MESSAGE_COUNT)
  console.log(`${MESSAGE_COUNT} messages, ${Math.round(statSync(database.path).size / 1e6)} MB`)
  console.table(
    Object.fromEntries(
      QUERIES.map((query) => [query, measureOperation(() => searchConversations(database, query, 30))]),
    ),
  )

  const { revision } = conversations.getChangesSince(0)
  conversations.delete(firstConversationId)
  console.table({
    'top of the list': measureOperation(() => conversations.list(100)),
    'whole list': measureOperation(() => conversations.getChangesSince(0)),
    'changes to the list': measureOperation(() => conversations.getChangesSince(revision)),
  })
} finally {
  database.close()
  rmSync(directory, { recursive: true })
}
