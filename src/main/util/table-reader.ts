import { createReadStream } from 'node:fs'
import { pipeline, Readable } from 'node:stream'
import { ReadableStream, TextDecoderStream } from 'node:stream/web'
import { createGunzip } from 'node:zlib'
import { type CsvError, parse as parseCsv } from 'csv-parse'
import { getErrorMessage } from '../../shared/util/errors.ts'

/** Maximum characters per row, sized for the longest agent transcript. */
const MAX_ROW_LENGTH = 64_000_000
const ROW_TOO_LONG_MESSAGE = `row length exceeds the limit of ${MAX_ROW_LENGTH / 1e6} million characters`
const MAX_TITLE_LINES = 20
const DELIMITERS = [',', ';', '\t', '|']

/** `item` is the 1-based index of a row within a JSON array. */
export type TableRow = { line: number; item?: number } & ({ value: unknown } | { validationError: string })

function checkRowLength(row: string): void {
  if (row.length > MAX_ROW_LENGTH) throw new Error(ROW_TOO_LONG_MESSAGE)
}

async function* readLines(file: string | undefined): AsyncGenerator<string> {
  const source = file === undefined || file === '-' ? process.stdin : createReadStream(file)
  // `pipeline` forwards errors to its last stream, so the loop below receives them.
  const bytes = ReadableStream.from(file?.endsWith('.gz') ? pipeline(source, createGunzip(), () => {}) : source)
  let partialLine = ''
  let endsWithCarriageReturn = false
  try {
    for await (const text of bytes.pipeThrough(new TextDecoderStream('utf-8', { fatal: true }))) {
      // A chunk boundary may split a CRLF sequence.
      const [first = '', ...remainingLines] = text
        .slice(endsWithCarriageReturn && text.startsWith('\n') ? 1 : 0)
        .split(/\r\n?|\n/)
      endsWithCarriageReturn = text.endsWith('\r')
      partialLine += first
      checkRowLength(partialLine)
      for (const nextLine of remainingLines) {
        yield partialLine
        partialLine = nextLine
      }
    }
  } catch (error) {
    throw new Error(`Can't read ${file ?? 'stdin'}: ${getErrorMessage(error)}`, { cause: error })
  }
  yield partialLine
}

function parseJsonRows(json: string, lineNumber: number): TableRow[] {
  try {
    const value: unknown = JSON.parse(json.trim())
    return Array.isArray(value)
      ? value.map((row, index) => ({ line: lineNumber, item: index + 1, value: row }))
      : [{ line: lineNumber, value }]
  } catch (error) {
    return [{ line: lineNumber, validationError: `not one JSON value: ${getErrorMessage(error)}` }]
  }
}

/** Parses JSON Lines, and multi-line objects and arrays in the format that `jq` prints. */
async function* readJsonRows(lines: AsyncIterable<string>): AsyncGenerator<TableRow> {
  let lineNumber = 0
  let multilineValue: { line: number; json: string; isArray: boolean } | null = null
  for await (const text of lines) {
    lineNumber++
    // End an unclosed object here, so it does not consume the following rows.
    if (multilineValue && !multilineValue.isArray && text.startsWith('{')) {
      yield* parseJsonRows(multilineValue.json, multilineValue.line)
      multilineValue = null
    }
    if (multilineValue) {
      multilineValue.json += `\n${text}`
      checkRowLength(multilineValue.json)
      if (!(multilineValue.isArray ? /^\}?\]/ : /^\}/).test(text)) continue
      yield* parseJsonRows(multilineValue.json, multilineValue.line)
      multilineValue = null
    } else if (['{', '[', '[{'].includes(text.trim()))
      multilineValue = { line: lineNumber, json: text, isArray: text.includes('[') }
    else if (text.trim() !== '') yield* parseJsonRows(text, lineNumber)
  }
  if (multilineValue) yield* parseJsonRows(multilineValue.json, multilineValue.line)
}

/** Returns the parsed value of `row`, or throws its parse error. */
export function getRowValue(row: TableRow): unknown {
  if ('validationError' in row) throw new Error(row.validationError)
  return row.value
}

export function formatRowLocation({ line: lineNumber, item }: TableRow): string {
  return `line ${lineNumber}${item ? `, item ${item}` : ''}`
}

/** Converts `rawName` to snake case: "Efficient OK" and "efficientOk" both become `efficient_ok`. */
export function normalizeColumnName(rawName: string): string {
  return rawName
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[\s-]+/g, '_')
}

export interface TableSchema {
  isHeader(names: string[]): boolean
  /** A description of the required columns, for error messages. */
  columns: string
}

async function* appendNewlines(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const text of lines) yield `${text}\n`
}

async function* readCsvRows(
  lines: AsyncIterable<string>,
  header: { line: number; names: string[]; delimiter: string },
): AsyncGenerator<TableRow> {
  const { names, delimiter } = header
  let nextLineNumber = header.line + 1
  let parseError: CsvError | undefined
  const parser = parseCsv({
    delimiter,
    record_delimiter: '\n',
    ltrim: delimiter !== '\t',
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_ROW_LENGTH,
    skip_records_with_error: true,
    on_skip: (error) => {
      if (error?.code === 'CSV_MAX_RECORD_SIZE')
        throw new Error(`line ${nextLineNumber}: ${ROW_TOO_LONG_MESSAGE}; check for an unclosed quote`)
      parseError = error
    },
  })
  for await (const cells of pipeline(Readable.from(appendNewlines(lines)), parser, () => {}) as AsyncIterable<
    string[]
  >) {
    const lineNumber = nextLineNumber
    nextLineNumber += cells.join('').split('\n').length
    if (
      cells.every((cell) => cell.trim() === '') ||
      names.every((name, index) => name === normalizeColumnName(cells[index] ?? ''))
    )
      continue
    if (cells.slice(names.length).some((cell) => cell.trim() !== '')) {
      yield {
        line: lineNumber,
        validationError: `expected at most ${names.length} cells, got ${cells.length}; quote any cell that contains "${delimiter}"`,
      }
    } else yield { line: lineNumber, value: Object.fromEntries(names.map((name, index) => [name, cells[index] ?? ''])) }
  }
  if (parseError?.code === 'CSV_QUOTE_NOT_CLOSED')
    yield { line: nextLineNumber, validationError: 'unclosed quote; the remaining lines were skipped' }
  else if (parseError) throw parseError
}

/**
 * Streams JSON or CSV rows from `file`, or from stdin if it is undefined or `-`. Title lines may precede a CSV header.
 * An unparsable row is yielded as an error entry, so the remaining rows are still usable.
 */
export async function* readTable(
  file: string | undefined,
  { isHeader, columns }: TableSchema,
): AsyncGenerator<TableRow> {
  const lines = readLines(file)
  const bufferedLines: string[] = []
  async function* replayLines(): AsyncGenerator<string> {
    yield* bufferedLines
    yield* lines
  }
  let titleLineCount = 0
  for (
    let iteration = await lines.next();
    !iteration.done && titleLineCount < MAX_TITLE_LINES;
    iteration = await lines.next()
  ) {
    const text = iteration.value
    bufferedLines.push(text)
    if (/^\s*(?:\{|\[\s*(?:[{\]]|$))/.test(text)) return yield* readJsonRows(replayLines())
    for (const delimiter of DELIMITERS) {
      const names = text.split(delimiter).map((name) => normalizeColumnName(name.replaceAll('"', '')))
      if (!isHeader(names)) continue
      const duplicateName = names.find((name, index) => name && names.indexOf(name) < index)
      if (duplicateName) throw new Error(`line ${bufferedLines.length}: duplicate column name "${duplicateName}"`)
      return yield* readCsvRows(lines, { line: bufferedLines.length, names, delimiter })
    }
    if (text.trim() !== '') titleLineCount++
  }
  await lines.return(undefined)
  if (titleLineCount > 0)
    throw new Error(`Unrecognized input format: expected JSON Lines, or CSV with the header columns ${columns}.`)
}
