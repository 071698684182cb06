import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'

/** Parses a JSON Lines file, decompressing it first if `file` ends in `.gz`. */
export function readJsonLinesFile<Row>(file: string): Row[] {
  const bytes = readFileSync(file)
  return new TextDecoder()
    .decode(file.endsWith('.gz') ? gunzipSync(bytes) : bytes)
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line))
}
