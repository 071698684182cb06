import { stripVTControlCharacters } from 'node:util'

import type { MessageContext } from '../classification/message-classifier.ts'

const MAX_EXCERPT_LENGTH = 1000
/** Further text files are described by name only. */
const MAX_EXCERPT_COUNT = 4
/** Bytes decoded from each end of a file, which bounds the time spent on a large one. */
const SCANNED_BYTES = 256 * 1024
const MAX_LINE_LENGTH = 240
const SAMPLED_LINE_COUNT = 50

const LOG_NAME_PATTERN = /\.(?:log|out|err)(?:\.\d+)?$|(?:^|[._-])(?:logs?|stderr|stdout)\.txt$/i
const LOG_LINE_PATTERN = /\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|^\s+(?:at \S|File ")/
/** Programs print these tokens regardless of the user's language. */
const FAILURE_PATTERN =
  /error\b|exception\b|\b(?:fatal|panic|traceback|fail(?:ed|ure)?|abort(?:ed)?|killed|segmentation fault|out of memory|timed out|denied|refused)\b/i
const TIMESTAMP_PATTERN = /\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?\s*/

function decodeBothEnds(content: Buffer): string {
  if (content.length <= 2 * SCANNED_BYTES) return content.toString()
  return `${content.subarray(0, SCANNED_BYTES)}\n${content.subarray(-SCANNED_BYTES)}`
}

function isLog(name: string, lines: readonly string[]): boolean {
  if (LOG_NAME_PATTERN.test(name)) return true
  const sample = [...lines.slice(0, SAMPLED_LINE_COUNT), ...lines.slice(-SAMPLED_LINE_COUNT)]
  return sample.filter((line) => LOG_LINE_PATTERN.test(line.slice(0, MAX_LINE_LENGTH))).length > sample.length / 4
}

/** Returns the distinct failure lines of a log, or its last lines if it reports no failure. */
function extractLogExcerpt(lines: readonly string[]): string {
  const failureLines = lines.filter((line) => FAILURE_PATTERN.test(line))
  // Each rank or retry repeats a line with different numbers.
  const distinctLines = new Map<string, string>()
  for (const line of failureLines.length > 0 ? failureLines : lines.slice(-SAMPLED_LINE_COUNT)) {
    const text = stripVTControlCharacters(line.slice(0, MAX_LINE_LENGTH)).replace(TIMESTAMP_PATTERN, '').trim()
    distinctLines.set(text.replace(/\d+/g, '0'), text)
  }
  // The first failure is usually the cause, and the last lines are the result.
  const [firstLine = '', ...otherLines] = distinctLines.values()
  const lastLines: string[] = []
  let length = firstLine.length
  for (const line of otherLines.toReversed()) {
    length += line.length + 1
    if (length > MAX_EXCERPT_LENGTH) break
    lastLines.unshift(line)
  }
  return [firstLine, ...lastLines].join('\n')
}

/** Returns at most `MAX_EXCERPT_LENGTH` characters of a text file: the failures of a log, or else the beginning. */
function extractAttachmentExcerpt(name: string, content: Buffer): string {
  const text = decodeBothEnds(content).trim()
  if (text.length <= MAX_EXCERPT_LENGTH) return text
  const lines = text.split(/[\r\n]+/)
  return (isLog(name, lines) ? extractLogExcerpt(lines) : text.slice(0, MAX_EXCERPT_LENGTH)).toWellFormed()
}

/** Returns the name and excerpt of each of `files`. `readText` is null for a file without text, such as an image. */
export function describeAttachments(
  files: readonly { name: string; readText: (() => Buffer | null) | null }[],
): MessageContext['attachments'] {
  let excerptCount = 0
  return files.map(({ name, readText }) => {
    const content = readText && excerptCount++ < MAX_EXCERPT_COUNT ? readText() : null
    return { name, excerpt: content ? extractAttachmentExcerpt(name, content) : '' }
  })
}
