import { extname } from 'node:path'
import { Writable } from 'node:stream'
import { z } from 'zod'
import {
  describeOmissions,
  EXPORT_FORMATS,
  type ExportCounts,
  type ExportFormat,
} from '../../shared/labels/label-export.ts'
import { type LabelFilter, labelFilterSchema } from '../../shared/labels/label-filter.ts'
import { formatCount, formatNumber, formatPercent } from '../../shared/util/format.ts'
import { closeAbandonedTurns } from '../chat/turn-recovery.ts'
import type { ExportSelection } from '../labels/export/export-job.ts'
import { getTrainingOptions, previewLabels, saveLabels, writeLabels } from '../labels/export/export-labels.ts'
import { LabelRecorder } from '../labels/label-recorder.ts'
import { type DataPaths, resolveDataPaths } from '../platform/data-paths.ts'
import { createTerminationSignal } from '../platform/termination-signals.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { createDataDirectory } from '../store/data-directory.ts'
import { openStore } from '../store/store.ts'
import { logStatus, printJson, printOutput, terminalLogger, updateStatusLine } from './terminal.ts'

interface LabelExportCommandOptions extends Omit<LabelFilter, 'from' | 'to'> {
  format?: ExportFormat
  out?: string
  from?: string
  to?: string
  training?: boolean
  preview?: boolean
}

/**
 * Parses `input` to epoch milliseconds, in local time unless it has a UTC offset. A date without a time resolves to the
 * start of the day for `--from` and to its end for `--to`.
 */
function parseTimeOption(option: 'from' | 'to', input: string): number {
  const text = input.trim().toUpperCase().replace(' ', 'T')
  if (z.iso.date().safeParse(text).success) return Date.parse(`${text}T${option === 'to' ? 24 : '00'}:00`)
  const isoDateTime = text.replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00')
  if (z.iso.datetime({ local: true, offset: true }).safeParse(isoDateTime).success) return Date.parse(isoDateTime)
  throw new Error(
    `--${option} takes a date or a time in ISO 8601, such as 2026-03-31 or 2026-03-31T14:00, but got "${input}".`,
  )
}

function parseLabelFilter({ from, to, ...names }: Pick<LabelExportCommandOptions, keyof LabelFilter>): LabelFilter {
  const { data, error } = labelFilterSchema.safeParse({
    ...names,
    ...(from !== undefined && { from: parseTimeOption('from', from) }),
    ...(to !== undefined && { to: parseTimeOption('to', to) }),
  })
  if (error) throw new Error(error.issues.map(({ path, message }) => `--${path.join()}: ${message}`).join('\n'))
  if ((data.from ?? -Infinity) >= (data.to ?? Infinity))
    throw new Error(`--from "${from}" must come before --to "${to}".`)
  return data
}

function recoverAbandonedTurns(dataPaths: DataPaths): void {
  const store = openStore(dataPaths.database)
  try {
    closeAbandonedTurns({ store, labels: new LabelRecorder(store.database, terminalLogger) })
  } finally {
    store.database.close()
  }
}

function saveLabelsWithProgress(
  selection: ExportSelection,
  format: ExportFormat,
  outputPath: string,
): Promise<ExportCounts> {
  return saveLabels(selection, format, outputPath, {
    signal: createTerminationSignal(new Error(`The export was aborted; "${outputPath}" was not modified.`)),
    onProgress: ({ done, total }) => updateStatusLine(`${formatPercent(done / total)} of ${formatNumber(total)}`),
  }).finally(() => updateStatusLine(''))
}

export async function exportLabels({
  format: requestedFormat,
  out: outputPath,
  training,
  preview,
  ...filters
}: LabelExportCommandOptions): Promise<void> {
  const extension = extname(outputPath ?? '').toLowerCase()
  const format = requestedFormat ?? EXPORT_FORMATS.find((name) => extension === `.${name}`) ?? 'jsonl'
  if (outputPath === '') throw new Error('--out must be a file path, but got an empty string.')
  if (format === 'parquet' && outputPath === undefined && !preview && process.stdout.isTTY) {
    throw new Error('--format parquet is binary, but stdout is a terminal. Add --out FILE, or redirect stdout.')
  }
  const filter = parseLabelFilter(filters)
  const dataPaths = resolveDataPaths()
  createDataDirectory(dataPaths)
  recoverAbandonedTurns(dataPaths)
  const selection = {
    database: dataPaths.database,
    filter,
    training: training ? getTrainingOptions(new SettingsFile(dataPaths.settings).state) : null,
  }

  let summary: ExportCounts
  if (preview) {
    const { columns, sample, ...counts } = await previewLabels(selection)
    for (const row of sample) printJson(Object.fromEntries(columns.map((name, index) => [name, row[index]])))
    summary = counts
    logStatus(`Would write ${formatCount(summary.rowCount, 'label')}.`)
  } else if (outputPath === undefined) {
    summary = await writeLabels(selection, format, process.stdout.isTTY ? createSanitizedStdout() : process.stdout)
  } else {
    summary = await saveLabelsWithProgress(selection, format, outputPath)
    logStatus(`Wrote ${formatCount(summary.rowCount, 'label')} to ${outputPath}.`)
  }
  for (const omission of describeOmissions(summary)) logStatus(`Omitted: ${omission}.`)
}

/** Returns a stream to stdout that strips control characters, which a TTY would otherwise interpret. */
function createSanitizedStdout(): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, callback) {
      printOutput(chunk.toString())
      callback()
    },
  })
}
