import type { Label } from '../../shared/labels/labels.ts'
import type { Database } from '../store/database.ts'

type BooleanColumn = 'pii' | 'next_repeat' | 'latched' | 'discarded'
type LabelRow = Omit<Label, 'at' | BooleanColumn> & { seq: number; at: number } & Record<BooleanColumn, 0 | 1 | null>

const toNullableBoolean = (flag: 0 | 1 | null): boolean | null => (flag === null ? null : flag === 1)

function toLabel({ seq: _seq, ...row }: LabelRow): Label {
  return {
    ...row,
    at: new Date(row.at).toISOString(),
    pii: toNullableBoolean(row.pii),
    next_repeat: toNullableBoolean(row.next_repeat),
    latched: row.latched === 1,
    discarded: row.discarded === 1,
  }
}

export function getTurnLabels(database: Database, turnId: string): Label[] {
  return database.all<LabelRow>('SELECT * FROM labels WHERE turn = ? ORDER BY seq', turnId).map(toLabel)
}

/** Newest first. */
export function getLabelsBySeq(database: Database, seqs: number[]): Label[] {
  const sql = 'SELECT * FROM labels WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq DESC'
  return database.all<LabelRow>(sql, JSON.stringify(seqs)).map(toLabel)
}
