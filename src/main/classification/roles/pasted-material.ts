import { extractHeadAndTail } from '../../embedding/excerpt.ts'
import type { MessageContext } from '../message-classifier.ts'

/** The parts of a message that are classified separately. */
export interface MessageParts {
  /** What the user wrote, without pasted logs and code. */
  request: string
  /** An excerpt of the pasted logs and code and of the attachments. Empty if there are none. */
  material: string
  /** Whether the pasted text reports an error. */
  hasPastedDiagnostics: boolean
}

/** Number of characters scanned at each end of a text. */
const SCAN_EDGE_CHARS = 4000
const MAX_LINE_CHARS = 200
const MAX_MATERIAL_CHARS = 600
const MAX_ATTACHMENTS = 3
/** Fewer lines are embedded well enough together with the request. */
const MIN_PASTED_LINES = 3
/** Prose in any script has a smaller share of digits and ASCII symbols other than sentence punctuation. */
const MIN_SYMBOL_RATIO = 0.1
const SYMBOL_PATTERN = /[\d#$%&()*+/:;<=>@[\\\]^_`{|}~]/g
const MAX_TYPED_LINE_CHARS = 2000
const MAX_GAP_LINES = 2
const FENCE_PATTERN = /^\s*```[^`]*$/
/** Matches an indented line and the first line of a stack trace. */
const CODE_LINE_PATTERN = /^(?: {2}|\t|Traceback |[\w.]+(?:Error|Exception):)/
/** Programs print these in English regardless of the user's language. */
const DIAGNOSTIC_PATTERN = /error|exception|fatal|fail|panic|timeout|timed out|denied|refused|killed|\bnan\b/i

function splitLines(text: string): string[] {
  return extractHeadAndTail(text, SCAN_EDGE_CHARS)
    .split('\n')
    .filter((line) => line.trim())
}

function looksPasted(line: string): boolean {
  return (
    line.length > MAX_TYPED_LINE_CHARS ||
    CODE_LINE_PATTERN.test(line) ||
    (line.match(SYMBOL_PATTERN)?.length ?? 0) >= MIN_SYMBOL_RATIO * line.length
  )
}

/** Returns whether each of `lines` is pasted. Logs contain sentences too, so a short gap between pasted lines is. */
function flagPastedLines(lines: readonly string[]): boolean[] {
  const flags: boolean[] = []
  let isInFence = false
  let lastPastedIndex = Number.NEGATIVE_INFINITY
  for (const [i, line] of lines.entries()) {
    const isFence = FENCE_PATTERN.test(line)
    if (isFence) isInFence = !isInFence
    flags.push(!isFence && (isInFence || looksPasted(line)))
    if (!flags[i]) continue
    if (i - lastPastedIndex - 1 <= MAX_GAP_LINES) flags.fill(true, lastPastedIndex, i)
    lastPastedIndex = i
  }
  return flags
}

/**
 * Returns up to `maxChars` characters of `lines`, diagnostics first. Numbers are removed, because timestamps and ids
 * consume tokens without identifying a topic, and make repeated lines look distinct.
 */
function summarizeLines(lines: readonly string[], maxChars: number): string {
  const cleanedLines = lines.map((line) =>
    line
      .replace(/[[(]?\b\d[\d:.,/TZ+-]*\b[\])]?/g, '')
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, MAX_LINE_CHARS),
  )
  const diagnostics = cleanedLines.filter((line) => DIAGNOSTIC_PATTERN.test(line))
  return [...new Set([...diagnostics, ...cleanedLines])].join('\n').slice(0, maxChars).trim()
}

/** Separates the user's own words in `text` from pasted and attached material, by the shape of each line. */
export function splitMessage(text: string, attachments: MessageContext['attachments'] = []): MessageParts {
  const lines = splitLines(text)
  const pastedFlags = flagPastedLines(lines)
  const contentLines = lines.flatMap((line, i) =>
    FENCE_PATTERN.test(line) ? [] : [{ line, isPasted: pastedFlags[i] }],
  )
  const requestLines = contentLines.filter(({ isPasted }) => !isPasted).map(({ line }) => line)
  const pastedLines = contentLines.filter(({ isPasted }) => isPasted).map(({ line }) => line)
  const hasPaste =
    pastedLines.length >= MIN_PASTED_LINES || pastedLines.some((line) => line.length > MAX_TYPED_LINE_CHARS)
  const sources = [
    ...attachments.slice(0, MAX_ATTACHMENTS).map(({ name, excerpt }) => ({ name, lines: splitLines(excerpt) })),
    ...(hasPaste ? [{ name: '', lines: pastedLines }] : []),
  ]
  return {
    request: hasPaste ? requestLines.join('\n') : text,
    hasPastedDiagnostics: hasPaste && pastedLines.some((line) => DIAGNOSTIC_PATTERN.test(line)),
    material: sources
      .map(({ name, lines }) => `${name}\n${summarizeLines(lines, MAX_MATERIAL_CHARS / sources.length)}`.trim())
      .join('\n'),
  }
}
