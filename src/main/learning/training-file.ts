import { MAX_MESSAGE_LENGTH } from '../../shared/chat/limits.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { formatRowLocation, getRowValue, normalizeColumnName, readTable } from '../util/table-reader.ts'
import type { TrainingExample } from './example-store.ts'

/** Well above the number of rows that a laptop can embed in one hour. */
const MAX_ROWS = 500_000
const TRUE_PATTERN = /^(?:true|t|yes|y|1(?:[.,]0+)?|ok|pass(?:ed)?|wahr|vrai|verdadero)$/i
const FALSE_PATTERN = /^(?:false|f|no|n|0(?:[.,]0+)?|fail(?:ed)?|falsch|faux|falso)$/i
const REQUIRED_COLUMNS = 'text and role, or prompt, efficient_ok and capable_ok'

function isHeader(columnNames: string[]): boolean {
  return (
    ['text', 'prompt'].some((name) => columnNames.includes(name)) &&
    ['role', 'efficient_ok'].some((name) => columnNames.includes(name))
  )
}

function parseBooleanField(fields: Map<string, unknown>, name: string): boolean {
  if (!fields.has(name)) throw new Error(`${name} is missing`)
  const value = fields.get(name)
  const text = (typeof value === 'string' ? value : JSON.stringify(value)).trim()
  if (TRUE_PATTERN.test(text) || FALSE_PATTERN.test(text)) return TRUE_PATTERN.test(text)
  throw new Error(`${name} is "${text.slice(0, 40)}"; expected true or false`)
}

/** Returns a role example, a difficulty example or both. Throws if `row` is invalid. */
function parseTrainingRow(row: unknown, resolveRoleName: (name: string) => string): TrainingExample[] {
  const nonEmptyEntries = Object.entries(typeof row === 'object' ? (row ?? {}) : {}).filter(
    ([, value]) => value !== null && (typeof value !== 'string' || value.trim() !== ''),
  )
  const fields = new Map<string, unknown>(nonEmptyEntries.map(([name, value]) => [normalizeColumnName(name), value]))
  const role = fields.get('role')
  const hasOutcomes = fields.has('efficient_ok') || fields.has('capable_ok')
  const getTextField = (primaryName: string, fallbackName: string): string => {
    const text = fields.get(primaryName) ?? fields.get(fallbackName)
    if (text === undefined) throw new Error(`${primaryName} is missing`)
    if (typeof text !== 'string') throw new Error(`${primaryName} must be a string, got ${typeof text}`)
    if (text.length > MAX_MESSAGE_LENGTH)
      throw new Error(`${primaryName} has ${text.length} characters; the limit is ${MAX_MESSAGE_LENGTH}`)
    return text.trim()
  }
  if (role === undefined && !hasOutcomes) throw new Error(`missing fields; expected ${REQUIRED_COLUMNS}`)
  if (role !== undefined && typeof role !== 'string') throw new Error(`role must be a string, got ${typeof role}`)
  const examples: TrainingExample[] =
    role === undefined
      ? []
      : [{ text: getTextField('text', 'prompt'), role: resolveRoleName(role.normalize('NFKC').trim()) }]
  if (!hasOutcomes) return examples
  const text = getTextField('prompt', 'text')
  return [
    ...examples,
    {
      text,
      efficient_ok: parseBooleanField(fields, 'efficient_ok'),
      capable_ok: parseBooleanField(fields, 'capable_ok'),
    },
  ]
}

/**
 * Reads all rows of `file`, or of stdin if it is undefined. Each invalid row adds a validation error with its line
 * number.
 */
export async function readTrainingExamples(
  file: string | undefined,
  resolveRoleName: (name: string) => string,
): Promise<{ examples: TrainingExample[]; validationErrors: string[] }> {
  const examples: TrainingExample[] = []
  const validationErrors: string[] = []
  let rowCount = 0
  for await (const row of readTable(file, { isHeader, columns: REQUIRED_COLUMNS })) {
    if (++rowCount > MAX_ROWS)
      throw new Error(
        `The input exceeds the limit of ${MAX_ROWS.toLocaleString('en')} rows. No examples were imported.`,
      )
    try {
      examples.push(...parseTrainingRow(getRowValue(row), resolveRoleName))
    } catch (error) {
      validationErrors.push(`${formatRowLocation(row)}: ${getErrorMessage(error)}`)
    }
  }
  if (rowCount === 0) throw new Error(`The input has no rows; expected rows with ${REQUIRED_COLUMNS}.`)
  return { examples, validationErrors }
}
