import { realpath, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Writable } from 'node:stream'
import type { ExportCounts, ExportFormat, ExportPreview } from '../../../shared/labels/label-export.ts'
import type { SettingsState } from '../../../shared/settings/settings.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { writeFileAtomically } from '../../platform/atomic-write.ts'
import { type ExportJobOptions, type ExportOutput, type ExportSelection, runExport } from './export-job.ts'

/** Throws if the settings are invalid, because the user's `privacy.patterns` may then be missing. */
export function getTrainingOptions({ settings, validationError }: SettingsState): ExportSelection['training'] {
  if (validationError)
    throw new Error(`A training export needs your privacy patterns. Fix the settings first:\n${validationError}`)
  return { patterns: settings.privacy.patterns }
}

export function previewLabels(selection: ExportSelection, jobOptions: ExportJobOptions = {}): Promise<ExportPreview> {
  return runExport({ ...selection, output: null }, jobOptions)
}

export function writeLabels(selection: ExportSelection, format: ExportFormat, stream: Writable): Promise<ExportCounts> {
  return runExport({ ...selection, output: { format } }, {}, stream)
}

/** Writes a regular file atomically, following symlinks. A pipe or device at `path` is written directly. */
export async function saveLabels(
  selection: ExportSelection,
  format: ExportFormat,
  path: string,
  jobOptions: ExportJobOptions = {},
): Promise<ExportCounts> {
  const writeToFile = (file: ExportOutput['file']): Promise<ExportCounts> =>
    runExport({ ...selection, output: { format, file } }, jobOptions)
  const existing = await stat(path).catch(() => null)
  if (existing?.isDirectory()) throw new Error(`Can't write ${path}: it is a directory.`)
  if (existing && !existing.isFile()) return writeToFile({ path })
  const target = existing ? await realpath(path) : path
  if (target.replace(/-(wal|shm)$/, '') === (await realpath(selection.database))) {
    throw new Error(`Can't write ${path}: it is Turnout's database.`)
  }
  try {
    return await writeFileAtomically(dirname(selection.database), target, (temporaryPath) =>
      writeToFile({ path: temporaryPath, options: { flush: true, mode: existing?.mode } }),
    )
  } catch (error) {
    jobOptions.signal?.throwIfAborted()
    throw new Error(`Can't write ${path}: ${getErrorMessage(error)}`, { cause: error })
  }
}
