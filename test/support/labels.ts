import { getLabelsBySeq } from '../../src/main/labels/queries.ts'

/** Returns labels in insertion order. */
export function readAllLabels(database) {
  const sequenceNumbers = database.all('SELECT seq FROM labels').map(({ seq }) => seq)
  return getLabelsBySeq(database, sequenceNumbers).reverse()
}
