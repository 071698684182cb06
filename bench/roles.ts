/**
 * Measures the accuracy and latency of the untrained role classifier. Usage: `node bench/roles.ts FILE`, with rows
 * `{text, role, source?}` or `{text, kind, source?}`, where `kind` is `technical` or `prose`.
 */
import { loadavg } from 'node:os'
import { createMessageClassifier } from '../src/main/classification/embedding-classifier.ts'
import { chooseRole } from '../src/main/classification/roles/choose-role.ts'
import { DEFAULT_ROLE, resolveRoles } from '../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../test/support/read-json-lines.ts'
import { computePercentage, computePercentile, printMetricsBySource } from './support/statistics.ts'

type Row = { text: string; source?: string } & ({ role: string } | { kind: keyof typeof ROLES_BY_KIND })

const ROLES_BY_KIND = { technical: ['code-worker', 'ml-worker', 'ops-worker'], prose: ['knowledge-worker'] }
const MAX_SHORT_MESSAGE_CHARS = 120

const file = process.argv[2]
if (!file) throw new Error('Usage: node bench/roles.ts FILE')
const rows = readJsonLinesFile<Row>(file)
const roles = resolveRoles({})
const classifier = createMessageClassifier({ log: console })
await classifier.prepareRoles(roles)

const results = []
for (const row of rows) {
  const start = performance.now()
  const classification = await classifier.classifyMessage(row.text, roles)
  const ms = performance.now() - start
  const expectedRoles = 'role' in row ? [row.role, `${row.role}-worker`] : ROLES_BY_KIND[row.kind]
  // Each row is a first message and there is no LLM fallback, so a low-confidence result or a continuation maps to
  // `DEFAULT_ROLE`.
  const choice = chooseRole(classification, DEFAULT_ROLE)
  results.push({
    source: row.source,
    ms,
    isShort: row.text.length <= MAX_SHORT_MESSAGE_CHARS,
    isCorrect: expectedRoles.includes(choice.role),
    isTopRoleCorrect: expectedRoles.includes(classification.ranking[0]?.role ?? DEFAULT_ROLE),
    isUncertain: choice.source === 'doubt',
    isContinuation: choice.source === 'continuation',
  })
}
await classifier.close()

printMetricsBySource(results, (group) => ({
  'accuracy %': computePercentage(group, (result) => result.isCorrect),
  'best guess %': computePercentage(group, (result) => result.isTopRoleCorrect),
  'in doubt %': computePercentage(group, (result) => result.isUncertain),
  'continuation %': computePercentage(group, (result) => result.isContinuation),
}))
for (const [isShort, group] of Map.groupBy(results, (result) => result.isShort)) {
  const durationsMs = group.map((result) => result.ms)
  const formatPercentile = (fraction: number): string => computePercentile(durationsMs, fraction).toFixed(1)
  console.log(
    `${isShort ? 'Up to' : 'Over'} ${MAX_SHORT_MESSAGE_CHARS} characters (${group.length} rows): p50 ${formatPercentile(0.5)} ms, p95 ${formatPercentile(0.95)} ms`,
  )
}
console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`)
