/**
 * Measures the APGR of the untrained difficulty estimate. Usage: `node bench/difficulty.ts FILE`, with rows `{prompt,
 * efficient_ok, capable_ok, source?}`.
 */

import { createMessageClassifier } from '../src/main/classification/embedding-classifier.ts'
import { computeApgr } from '../src/main/classification/fits/index.ts'
import { resolveRoles } from '../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../test/support/read-json-lines.ts'
import { computePercentage, printMetricsBySource } from './support/statistics.ts'

const file = process.argv[2]
if (!file) throw new Error('Usage: node bench/difficulty.ts FILE')
const rows = readJsonLinesFile<{ prompt: string; efficient_ok: boolean; capable_ok: boolean; source?: string }>(file)
const roles = resolveRoles({})
const classifier = createMessageClassifier({ log: console })
await classifier.prepareRoles(roles)

const results = []
for (const { prompt, efficient_ok, capable_ok, source } of rows) {
  const { difficulty } = await classifier.classifyMessage(prompt, roles)
  results.push({ source, difficulty, efficient_ok, capable_ok })
}
await classifier.close()

printMetricsBySource(results, (group) => ({
  APGR: Number(computeApgr(group).toFixed(3)),
  'capable %': computePercentage(group, (result) => result.difficulty > 0.5),
}))
