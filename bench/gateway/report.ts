import { join } from 'node:path'
import { Database } from '../../src/main/store/database.ts'

export function printTable(header: string[], rows: (string | number)[][]): void {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  console.log(`${lines.join('\n')}\n`)
}

export function countLabels(dataDirectory: string): { labelCount: number; missingOutcomeCount: number } {
  const database = new Database(join(dataDirectory, 'turnout.db'))
  const counts = database.get<ReturnType<typeof countLabels>>(
    'SELECT count(*) AS labelCount, total(outcome IS NULL) AS missingOutcomeCount FROM labels',
  )
  database.close()
  return counts as ReturnType<typeof countLabels>
}
