import type { ExportColumn } from './columns.ts'

/**
 * Encodes one export format. Formatting is done in SQL where possible, because per-cell JavaScript is too slow for a
 * million rows.
 */
export interface ExportEncoder {
  /** Returns the SQL expressions whose values `encodeRows` receives for each row. */
  getSelectExpressions(columns: ExportColumn[]): string[]
  encodeRows(rows: Iterable<unknown[]>, columns: ExportColumn[]): Iterable<string | Uint8Array>
}
