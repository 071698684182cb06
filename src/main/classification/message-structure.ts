import { extractHeadAndTail } from '../embedding/excerpt.ts'

/** Number of characters examined at each end of a message, which bounds the cost of the patterns below. */
const EDGE_CHARS = 1000
/** A message of at most this size rarely states a topic: "ok, go on", "and the tests?", "好的，继续". */
const MAX_FRAGMENT_SIZE = 15

const DENSE_SCRIPT_PATTERN = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/gu
const CODE_LINE_PATTERN = /^```|[{};][ \t]*$|^(?: {2,}|\t)[^\s*-]|\w\(.{0,80}\):?[ \t]*$/gm
/** Matches the timestamps, severity levels and stack frames that programs print in every locale. */
const LOG_LINE_PATTERN =
  /^.{0,200}?(?:\d\d:\d\d:\d\d|\b(?:ERROR|FATAL|WARN(?:ING)?|INFO|SIG[A-Z]{3,4}|Traceback|panic:)|\w(?:Error|Exception)\b|\.\w{1,4}(?::\d+|", line \d+))/gm
const LIST_ITEM_PATTERN = /^[ \t]{0,8}(?:[-*•]|\d{1,2}[.)、]|\(?[A-Ja-j][.)]) ?\S/gm
const QUANTITY_PATTERN = /\d+(?:[.,]\d+)*/g
const FORMULA_PATTERN = /[=^∑∫√≤≥]|\\[a-z]{3,}/g
/** Punctuation that ends a clause. ASCII marks need a following space, so that "3.5" and "a.py" stay whole. */
const CLAUSE_BOUNDARY_PATTERN = /[,.;:!?]+\s+|[、。،؟।\n]+|\s[-–—]\s|(?<=[^\0-\u2e7f])[,;:!?]+/u

/** Properties of a text that do not depend on its language. */
export interface MessageStructure {
  /** See `measureTextSize`. */
  size: number
  codeLineCount: number
  logLineCount: number
  listItemCount: number
  quantityCount: number
  formulaSymbolCount: number
}

/** Returns the length of `text` in Latin-equivalent characters: a CJK character counts as 2.5. */
export function measureTextSize(text: string): number {
  return text.length + 1.5 * (text.match(DENSE_SCRIPT_PATTERN)?.length ?? 0)
}

export function analyzeStructure(message: string): MessageStructure {
  const text = extractHeadAndTail(message.trim(), EDGE_CHARS)
  const countMatches = (pattern: RegExp): number => text.match(pattern)?.length ?? 0
  return {
    size: measureTextSize(text),
    codeLineCount: countMatches(CODE_LINE_PATTERN),
    logLineCount: countMatches(LOG_LINE_PATTERN),
    listItemCount: countMatches(LIST_ITEM_PATTERN),
    quantityCount: countMatches(QUANTITY_PATTERN),
    formulaSymbolCount: countMatches(FORMULA_PATTERN),
  }
}

/** Splits the first `EDGE_CHARS` characters of the NFKC-normalized `message` at punctuation. */
export function splitClauses(message: string): string[] {
  return message
    .trim()
    .slice(0, EDGE_CHARS)
    .split(CLAUSE_BOUNDARY_PATTERN)
    .map((clause) => clause.trim())
    .filter(Boolean)
}

/** Returns whether `message` is too short to have a meaning outside its conversation. */
export function isFragment(message: string): boolean {
  return analyzeStructure(message).size <= MAX_FRAGMENT_SIZE
}
