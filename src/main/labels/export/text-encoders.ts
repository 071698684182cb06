import type { ExportColumn } from './columns.ts'
import type { ExportEncoder } from './export-encoder.ts'

/** In characters. Rows are batched because one write costs more than formatting one row. */
const BATCH_LENGTH = 48 * 1024
/** Leading characters that spreadsheets interpret as a formula, including full-width forms. */
const FORMULA_PREFIXES = [...'=+-@\t\r＝＋－＠'].map((character) => character.codePointAt(0))

function* batchLines(rows: Iterable<unknown[]>, header = ''): Generator<string> {
  let batch = header
  for (const row of rows) {
    batch += `${row[0]}\n`
    if (batch.length < BATCH_LENGTH) continue
    yield batch
    batch = ''
  }
  yield batch
}

const toIsoTimeSql = (sql: string): string => `strftime('%Y-%m-%dT%H:%M:%fZ', ${sql} / 1000.0, 'unixepoch')`

export function toJsonValueSql({ type, sql }: ExportColumn): string {
  if (type === 'boolean') return `CASE ${sql} WHEN 1 THEN json('true') WHEN 0 THEN json('false') END`
  return type === 'time' ? toIsoTimeSql(sql) : sql
}

function toCsvCellSql({ type, sql }: ExportColumn): string {
  switch (type) {
    case 'time':
      return toIsoTimeSql(sql)
    case 'boolean':
      return `CASE ${sql} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END`
    case 'code':
    case 'integer':
    case 'real':
      return sql
    default: {
      const isFormula = `unicode(ltrim(${sql}, ' \n')) IN (${FORMULA_PREFIXES})`
      return `iif(${isFormula}, '"''', '"') || replace(${sql}, '"', '""') || '"'`
    }
  }
}

export const jsonLinesEncoder: ExportEncoder = {
  getSelectExpressions: (columns) => [
    `json_object(${columns.map((column) => `'${column.name}', ${toJsonValueSql(column)}`)})`,
  ],
  encodeRows: (rows) => batchLines(rows),
}

export const csvEncoder: ExportEncoder = {
  getSelectExpressions: (columns) => [`concat(${columns.map(toCsvCellSql).join(", ',', ")})`],
  encodeRows: (rows, columns) => batchLines(rows, `${columns.map(({ name }) => name)}\n`),
}
