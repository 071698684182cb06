import { formatNumber } from '../util/format.ts'

export const EXPORT_FORMATS = ['jsonl', 'csv', 'parquet'] as const
/** Also the file's extension. */
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export const FORMAT_NAMES: Record<ExportFormat, string> = { jsonl: 'JSON Lines', csv: 'CSV', parquet: 'Parquet' }

/** Reasons for omitting a row from a training export. A row is counted under the first that applies. */
const OMISSION_DESCRIPTIONS = {
  device_only: 'from device-only conversations',
  private: 'with private text in the request',
  unscreened: 'with no privacy result',
  flagged: 'with a prompt that is flagged now',
} as const
export type Omission = keyof typeof OMISSION_DESCRIPTIONS

export interface ExportCounts {
  /** Number of labels that match the filter, including omitted ones. */
  matchingCount: number
  rowCount: number
  omitted: Partial<Record<Omission, number>>
}

export interface ExportPreview extends ExportCounts {
  columns: string[]
  /** The first rows, with long text truncated. */
  sample: (string | number | boolean | null)[][]
}

export interface ExportProgress {
  done: number
  total: number
}

/** Returns one phrase per omission reason, such as "3 with no privacy result". */
export function describeOmissions({ omitted }: ExportCounts): string[] {
  return Object.entries(OMISSION_DESCRIPTIONS).flatMap(([omission, description]) => {
    const count = omitted[omission as Omission]
    return count ? [`${formatNumber(count)} ${description}`] : []
  })
}
