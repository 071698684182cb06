const TRUNCATION_MARKER = '\n[… cut to fit …]\n'

/** Truncates `text` to `maxLength` characters by replacing its middle with `TRUNCATION_MARKER`. */
export function truncateText(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text
  const retainedLength = Math.max(0, maxLength - TRUNCATION_MARKER.length)
  const headLength = Math.ceil((retainedLength * 2) / 3)
  return `${text.slice(0, headLength)}${TRUNCATION_MARKER}${text.slice(text.length - (retainedLength - headLength))}`.toWellFormed()
}

/**
 * Joins `first` and `second` with a blank line, omitted if either is empty. Uses concatenation because `Array.join`
 * would copy the strings.
 */
export function joinParagraphs(first: string, second: string): string {
  return first && second ? `${first}\n\n${second}` : first || second
}
