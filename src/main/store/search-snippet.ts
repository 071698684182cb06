import type { SearchSnippet } from '../../shared/ipc/search.ts'
import { foldText, isUnspacedScript, type SearchPhrase } from './search-tokens.ts'

const LEADING_CONTEXT_LENGTH = 30
const SNIPPET_LENGTH = 180
/** Markdown syntax removed from snippets: heading markers, bold markers, backticks and table delimiter rows. */
const MARKUP = /^#+ |\*\*|`+|^[|:\- ]{3,}$/gm

/** Returns a pattern that matches any of `phrases` in text normalized by `foldText`. */
export function buildPhrasePattern(phrases: SearchPhrase[]): RegExp {
  const toPatternSource = (tokens: SearchPhrase): string =>
    (isUnspacedScript(tokens[0] ?? '') ? '' : '(?<![a-z0-9])') + tokens.join('[^\\p{L}\\p{N}]*')
  return new RegExp(phrases.map(toPatternSource).join('|'), 'gu')
}

/** Maps `offset` in `folded` to an index in `text` by binary search, because folding can change the length. */
function toOriginalOffset(text: string, folded: string, offset: number): number {
  if (text.length === folded.length) return offset
  let [low, high] = [0, text.length]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (foldText(text.slice(0, middle)).length <= offset) low = middle
    else high = middle - 1
  }
  return low
}

/**
 * Returns a single-line excerpt of `text` that starts `LEADING_CONTEXT_LENGTH` characters before the first match of
 * `pattern`.
 */
export function createSnippet(text: string, pattern: RegExp): SearchSnippet {
  const foldedText = foldText(text)
  const start = Math.max(
    0,
    toOriginalOffset(text, foldedText, Math.max(0, foldedText.search(pattern))) - LEADING_CONTEXT_LENGTH,
  )
  const excerpt = text.slice(start, start + SNIPPET_LENGTH).replace(/\p{Surrogate}/gu, '')
  const line = `${start > 0 ? '…' : ''}${excerpt.replace(MARKUP, '').replace(/\s+/g, ' ')}${start + SNIPPET_LENGTH < text.length ? '…' : ''}`
  return splitAtMatches(line, pattern)
}

export function splitAtMatches(line: string, pattern: RegExp): SearchSnippet {
  const folded = foldText(line)
  const matchBoundaries = [...folded.matchAll(pattern)].flatMap(({ index, 0: match }) => [index, index + match.length])
  const splitOffsets = [0, ...matchBoundaries.map((boundary) => toOriginalOffset(line, folded, boundary))]
  return splitOffsets.map((from, index) => line.slice(from, splitOffsets[index + 1]))
}
