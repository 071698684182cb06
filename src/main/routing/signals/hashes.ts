import { hash } from 'node:crypto'

/** Longer output is hashed without normalization, because it is unlikely to differ only in volatile values. */
const MAX_NORMALIZED_CHARS = 20_000
/** Matches values that differ between identical runs: durations, timestamps, addresses and chunk ids. */
const VOLATILE_PATTERN =
  /\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|seconds?)\b|\b\d\d:\d\d:\d\d(?:[.,]\d{1,9})?|\b0x[\da-f]{6,16}|^Chunk ID: \w{1,40}/gm

function computeShortHash(text: string): string {
  return hash('sha256', text).slice(0, 16)
}

function normalizeErrorLine(line: string): string {
  return line
    .split(/\s+/)
    .map((word) => (/[/\\]/.test(word) && !word.includes('::') ? '<path>' : word.replace(/0x[\da-f]+|\d+/g, '#')))
    .join(' ')
}

/** Returns a hash of `causes` that ignores numbers, paths and order. Each line must be short. */
export function computeFailureFingerprint(causes: string[]): string {
  return computeShortHash([...new Set(causes.map(normalizeErrorLine))].sort().join('\n'))
}

/** Returns a hash of the call and its `result`, ignoring matches of `VOLATILE_PATTERN`. */
export function computeActionHash(toolName: string, callIdentity: string, result: string): string {
  return computeShortHash(
    `${toolName}\0${callIdentity}\0${result.length > MAX_NORMALIZED_CHARS ? result : result.replace(VOLATILE_PATTERN, '#')}`,
  )
}
