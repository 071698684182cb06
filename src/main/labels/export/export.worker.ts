import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import type { ExportCounts, ExportFormat, ExportPreview, ExportProgress } from '../../../shared/labels/label-export.ts'
import { serveJob } from '../../platform/workers/serve-job.ts'
import { SensitiveDataScanner } from '../../privacy/sensitive-data-scanner.ts'
import { type ExportColumn, getExportColumns } from './columns.ts'
import type { ExportEncoder } from './export-encoder.ts'
import type { ExportJob, ExportOutput } from './export-job.ts'
import { ExportRowReader } from './export-row-reader.ts'
import { parquetEncoder } from './parquet-encoder.ts'
import { csvEncoder, jsonLinesEncoder, toJsonValueSql } from './text-encoders.ts'

const ENCODERS: Record<ExportFormat, ExportEncoder> = {
  jsonl: jsonLinesEncoder,
  csv: csvEncoder,
  parquet: parquetEncoder,
}
const SAMPLE_ROWS = 5
const SAMPLE_TEXT_LENGTH = 200

function countRows({ matchingCount }: ExportRowReader, omitted: ExportCounts['omitted']): ExportCounts {
  return {
    matchingCount,
    rowCount: Object.values(omitted).reduce((remaining, count) => remaining - count, matchingCount),
    omitted,
  }
}

function buildPreview(rows: ExportRowReader, columns: ExportColumn[], isTraining: boolean): ExportPreview {
  const values = columns.map((column) =>
    column.type === 'text' ? `substr(${column.sql}, 1, ${SAMPLE_TEXT_LENGTH})` : toJsonValueSql(column),
  )
  const sample: ExportPreview['sample'] = []
  for (const [row] of rows.readRows([`json_array(${values})`])) {
    if (sample.push(JSON.parse(row as string)) === SAMPLE_ROWS) break
  }
  const omitted = {}
  if (isTraining) for (const _ of rows.readRows([], omitted));
  return { ...countRows(rows, omitted), columns: columns.map(({ name }) => name), sample }
}

async function writeExport(
  rows: ExportRowReader,
  columns: ExportColumn[],
  { format, file }: ExportOutput,
): Promise<ExportCounts> {
  const { getSelectExpressions, encodeRows } = ENCODERS[format]
  const stream = file ? createWriteStream(file.path, { ...file.options, highWaterMark: 1 << 20 }) : process.stdout
  const omitted = {}
  await pipeline(function* () {
    yield* encodeRows(rows.readRows(getSelectExpressions(columns), omitted), columns)
  }, stream)
  return countRows(rows, omitted)
}

serveJob<ExportJob, ExportProgress>(async ({ database, filter, training, output }, onProgress) => {
  const scanner = training && new SensitiveDataScanner(training.patterns)
  const isFlagged = scanner && ((prompt: string): boolean => scanner.scanTexts([prompt]).length > 0)
  const rows = new ExportRowReader(database, { filter, isFlagged, onProgress })
  const columns = getExportColumns(training !== null)
  try {
    return output ? await writeExport(rows, columns, output) : buildPreview(rows, columns, training !== null)
  } finally {
    rows.close()
  }
})
