/**
 * Measures the sensitive-data scanner's flag rate and throughput. Usage: `node bench/privacy.ts FILE`, with any JSON
 * Lines file.
 */
import { loadavg } from 'node:os'
import { SensitiveDataScanner } from '../src/main/privacy/sensitive-data-scanner.ts'
import { formatFindingKinds } from '../src/shared/privacy/findings.ts'
import { readJsonLinesFile } from '../test/support/read-json-lines.ts'

function collectStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(collectStrings) : []
}

const file = process.argv[2]
if (!file) throw new Error('Usage: node bench/privacy.ts FILE')
const rows = readJsonLinesFile(file).map(collectStrings)
const scanner = new SensitiveDataScanner([])
const start = performance.now()
const flaggedRows = rows.map((texts) => scanner.scanTexts(texts)).filter((findings) => findings.length > 0)
const durationMs = performance.now() - start
const millionsOfCharacters = rows.flat().reduce((sum, text) => sum + text.length, 0) / 1e6
console.log(`${flaggedRows.length} of ${rows.length} rows flagged. ${formatFindingKinds(flaggedRows.flat())}`)
console.log(
  `${(durationMs / millionsOfCharacters).toFixed(0)} ms per million characters, over ${millionsOfCharacters.toFixed(1)} million; load average ${loadavg()[0]}`,
)
