/**
 * Cross-validates the role and difficulty fits. Usage: `node bench/learning.ts ROLES OUTCOMES`, with the input files of
 * roles.ts and difficulty.ts.
 */
import { hash } from 'node:crypto'
import { loadavg } from 'node:os'
import {
  applyDifficultyFit,
  applyRoleFit,
  computeApgr,
  fitDifficulty,
  fitRoles,
} from '../src/main/classification/fits/index.ts'
import { DEFAULT_ROLE, resolveRoles } from '../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../test/support/read-json-lines.ts'
import { createSampleBuilder } from '../test/support/sample-builder.ts'
import { computePercentage, computePercentile, printMetricsBySource } from './support/statistics.ts'

const FOLD_COUNT = 5

const [roleFile, outcomeFile] = process.argv.slice(2)
if (!roleFile || !outcomeFile) throw new Error('Usage: node bench/learning.ts ROLES OUTCOMES')
const roles = resolveRoles({})
const roleNames = roles.map(({ name }) => name)
const sampler = await createSampleBuilder(roles)

const messages = []
for (const row of readJsonLinesFile<{ text: string; role: string; source?: string }>(roleFile)) {
  const role = roleNames.includes(row.role) ? row.role : `${row.role}-worker`
  messages.push({ ...(await sampler.buildSample(row.text)).role, role, source: row.source, weight: 1 })
}
const outcomes = []
for (const row of readJsonLinesFile<{ prompt: string; efficient_ok: boolean; capable_ok: boolean; source?: string }>(
  outcomeFile,
)) {
  outcomes.push({ ...row, ...(await sampler.buildSample(row.prompt)).difficulty, weight: 1 })
}

/** Hashes `text`, so duplicate rows never appear in both the training and the holdout set. */
function getFoldIndex({ text }: { text: string }): number {
  return hash('sha256', text, 'buffer').readUInt32BE() % FOLD_COUNT
}

/** Pairs each row with a fit trained on all rows outside its partition. */
function crossValidate<Row, Fit>(
  rows: Row[],
  getPartition: (row: Row) => unknown,
  trainModel: (rows: Row[]) => Fit,
): [Row, Fit][] {
  return [...Map.groupBy(rows, getPartition)].flatMap(([partition, holdoutRows]) => {
    const fit = trainModel(rows.filter((row) => getPartition(row) !== partition))
    return holdoutRows.map((row): [Row, Fit] => [row, fit])
  })
}

for (const [title, results] of [
  ['Roles, sources seen', crossValidate(messages, getFoldIndex, fitRoles)],
  ['Roles, source never seen', crossValidate(messages, ({ source }) => source, fitRoles)],
] as const) {
  console.log(title)
  printMetricsBySource(
    results.map(([row, fit]) => ({ ...row, ...applyRoleFit(fit, row, roleNames) })),
    (group) => ({
      'accuracy %': computePercentage(
        group,
        ({ role, ranking, isConfident }) => role === (isConfident ? ranking[0]?.role : DEFAULT_ROLE),
      ),
      'best guess %': computePercentage(group, ({ role, ranking }) => role === ranking[0]?.role),
    }),
  )
}

console.log('Difficulty')
printMetricsBySource(
  crossValidate(outcomes, getFoldIndex, fitDifficulty).map(([row, fit]) => ({
    ...row,
    difficulty: applyDifficultyFit(fit, row),
  })),
  (group) => ({
    APGR: Number(computeApgr(group).toFixed(3)),
    'capable %': computePercentage(group, ({ difficulty }) => difficulty > 0.5),
  }),
)

function measureTraining<Row, Fit>(name: string, rows: Row[], trainModel: (rows: Row[]) => Fit): Fit {
  const start = performance.now()
  const fit = trainModel(rows)
  const seconds = ((performance.now() - start) / 1000).toFixed(1)
  console.log(`${name}: ${rows.length} rows in ${seconds} s, ${Math.round(JSON.stringify(fit).length / 1000)} kB`)
  return fit
}

const roleFit = measureTraining('Role fit', messages, fitRoles)
const difficultyFit = measureTraining('Difficulty fit', outcomes, fitDifficulty)
const durationsMs = []
for (const { text } of messages) {
  const start = performance.now()
  const { role, difficulty } = await sampler.buildSample(text)
  applyRoleFit(roleFit, role, roleNames)
  applyDifficultyFit(difficultyFit, difficulty)
  durationsMs.push(performance.now() - start)
}
await sampler.close()
console.log(
  `Role and difficulty: p95 ${computePercentile(durationsMs, 0.95).toFixed(1)} ms, load ${loadavg()[0]?.toFixed(1)}`,
)
