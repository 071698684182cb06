import type { Writable } from 'node:stream'
import type { ExportCounts, ExportFormat, ExportProgress } from '../../../shared/labels/label-export.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import { type JobOptions, runJob } from '../../platform/workers/run-job.ts'

/** With V8's default heap limits, uncollected garbage exceeds the memory that the export needs. */
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 512 }

export interface ExportSelection {
  /** The path of turnout.db. */
  database: string
  filter: LabelFilter
  /** When set, adds the `prompt` column and omits rows flagged by `patterns` or the built-in detectors. */
  training: { patterns: readonly string[] } | null
}

export interface ExportOutput {
  format: ExportFormat
  /** When omitted, the worker writes to stdout. */
  file?: { path: string; options?: { flush: boolean; mode?: number } }
}

export interface ExportJob extends ExportSelection {
  /** Null for a preview. */
  output: ExportOutput | null
}

export type ExportJobOptions = JobOptions<ExportProgress>

export function runExport<Result extends ExportCounts>(
  job: ExportJob,
  jobOptions: ExportJobOptions,
  stdout?: Writable,
): Promise<Result> {
  return runJob(new URL('./export.worker.ts', import.meta.url), job, jobOptions, {
    stdout,
    resourceLimits: HEAP_LIMITS,
  })
}
