import { ToolError } from '../tool.ts'
import { normalizeLineEndings } from './files.ts'

/** Converts `text` to the predominant line ending (LF or CRLF) of `original`. */
export function matchLineEndings(original: string, text: string): string {
  const normalized = normalizeLineEndings(original)
  const crlfCount = original.length - normalized.length
  const newlineCount = normalized.length - normalized.replaceAll('\n', '').length
  if (newlineCount === 0) return text
  return crlfCount * 2 > newlineCount ? normalizeLineEndings(text).replaceAll('\n', '\r\n') : normalizeLineEndings(text)
}

/** Replaces `oldText` in `original`, treating LF and CRLF as equal. Characters outside the matches are preserved. */
export function replaceText(original: string, oldText: string, replacement: string, replaceAll: boolean): string {
  const searchText = normalizeLineEndings(oldText)
  const normalized = normalizeLineEndings(original)
  const normalizedSegments = normalized.split(searchText)
  if (normalizedSegments.length === 1) {
    throw new ToolError('old_string is not in the file. Read the file and copy the text exactly, with its indentation.')
  }
  if (!replaceAll && normalized.indexOf(searchText) !== normalized.lastIndexOf(searchText)) {
    throw new ToolError('old_string matches more than once. Include the lines around it, or set replace_all.')
  }
  let index = 0
  const consumeCharacters = (length: number): string => {
    const start = index
    for (let consumedCount = 0; consumedCount < length; consumedCount++)
      index += original[index] === '\r' && original[index + 1] === '\n' ? 2 : 1
    return original.slice(start, index)
  }
  const segments = normalizedSegments.map((segment, index) => {
    if (index > 0) consumeCharacters(searchText.length)
    return consumeCharacters(segment.length)
  })
  return segments.join(matchLineEndings(original, replacement))
}
