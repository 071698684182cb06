import { escapeDiff } from '../../shared/chat/prompts.ts'

export interface DiffLine {
  kind: 'added' | 'removed' | 'context' | 'meta'
  text: string
  oldLineNumber?: number
  newLineNumber?: number
}

const HUNK_HEADER_PATTERN = /^@@ -(\d+)(?:,\d+)? \+(\d+)/

/** Parses a single-file unified diff into numbered lines, starting at the first hunk header. */
export function parseDiffLines(diff: string): DiffLine[] {
  const lines = escapeDiff(diff).split('\n')
  const firstHunkIndex = lines.findIndex((line) => HUNK_HEADER_PATTERN.test(line))
  if (firstHunkIndex === -1) return lines.map((text) => ({ kind: 'meta', text }))
  let oldLineNumber = 0
  let newLineNumber = 0
  return lines.slice(firstHunkIndex).map((text): DiffLine => {
    if (text.startsWith('+')) return { kind: 'added', text, newLineNumber: newLineNumber++ }
    if (text.startsWith('-')) return { kind: 'removed', text, oldLineNumber: oldLineNumber++ }
    if (text.startsWith(' '))
      return { kind: 'context', text, oldLineNumber: oldLineNumber++, newLineNumber: newLineNumber++ }
    const hunk = HUNK_HEADER_PATTERN.exec(text)
    if (hunk) [oldLineNumber, newLineNumber] = [Number(hunk[1]), Number(hunk[2])]
    return { kind: 'meta', text }
  })
}
