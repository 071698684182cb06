import { ByteWriter, type ColumnSource, ParquetWriter, type SchemaElement } from 'hyparquet-writer'
import { type ColumnType, type ExportColumn, SCHEMA_VERSION } from './columns.ts'
import type { ExportEncoder } from './export-encoder.ts'

/** A row group is buffered in memory, so it is flushed when it reaches either limit. */
const MAX_GROUP_ROWS = 4096
const MAX_GROUP_TEXT_LENGTH = 2_000_000

interface ColumnStorage {
  element: Omit<SchemaElement, 'name'>
  options: Partial<ColumnSource>
  convertValue?(value: never): unknown
}

const STRING = { type: 'BYTE_ARRAY', converted_type: 'UTF8' } as const
const DICTIONARY_STRING: ColumnStorage = { element: STRING, options: { encoding: 'RLE_DICTIONARY' } }
const PLAIN = { encoding: 'PLAIN' } as const

// Random ids and measurements compress poorly, and statistics on every column would double the export time.
const STORAGE: Record<ColumnType, ColumnStorage> = {
  id: { element: STRING, options: PLAIN, convertValue: (id: string) => Buffer.from(id) },
  name: DICTIONARY_STRING,
  code: DICTIONARY_STRING,
  text: { element: STRING, options: { codec: 'SNAPPY' } },
  time: {
    element: {
      type: 'INT64',
      converted_type: 'TIMESTAMP_MILLIS',
      logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
    },
    options: { ...PLAIN, statistics: true },
    convertValue: BigInt,
  },
  integer: { element: { type: 'INT32' }, options: PLAIN },
  real: { element: { type: 'DOUBLE' }, options: PLAIN },
  boolean: { element: { type: 'BOOLEAN' }, options: {}, convertValue: Boolean },
}

/** Yields row groups in column-major order. */
function* createRowGroups(rows: Iterable<unknown[]>, columns: ExportColumn[]): Generator<unknown[][]> {
  const textColumnIndex = columns.findIndex(({ type }) => type === 'text')
  let group = columns.map((): unknown[] => [])
  let rowCount = 0
  let textLength = 0
  for (const row of rows) {
    for (let index = 0; index < group.length; index++) {
      const values = group[index] as unknown[]
      const value = row[index]
      // Most values equal the previous row's. Reusing that reference reduces garbage collection.
      const previousValue = rowCount > 0 ? values[rowCount - 1] : null
      values.push(value === previousValue ? previousValue : value)
    }
    if (textColumnIndex >= 0) textLength += (row[textColumnIndex] as string | null)?.length ?? 0
    if (++rowCount < MAX_GROUP_ROWS && textLength < MAX_GROUP_TEXT_LENGTH) continue
    yield group
    group = columns.map(() => [])
    rowCount = textLength = 0
  }
  if (rowCount > 0) yield group
}

export const parquetEncoder: ExportEncoder = {
  getSelectExpressions: (columns) => columns.map(({ sql }) => sql),
  *encodeRows(rows: Iterable<unknown[]>, columns: ExportColumn[]): Generator<Uint8Array> {
    const writer = new ByteWriter()
    const drainBuffer = (): Uint8Array => {
      const bytes = new Uint8Array(writer.getBuffer())
      writer.index = 0
      return bytes
    }
    const file = new ParquetWriter({
      writer,
      schema: [
        { name: 'label', num_children: columns.length },
        ...columns.map(({ name, type }) => ({ name, repetition_type: 'OPTIONAL' as const, ...STORAGE[type].element })),
      ],
      codec: 'UNCOMPRESSED',
      statistics: false,
      kvMetadata: [{ key: 'turnout.schema_version', value: String(SCHEMA_VERSION) }],
    })
    for (const group of createRowGroups(rows, columns)) {
      const columnData = columns.map(({ name, type }, index) => {
        const { options, convertValue } = STORAGE[type]
        const values = group[index] as never[]
        const data = convertValue ? values.map((value) => (value === null ? null : convertValue(value))) : values
        return { name, data, ...options }
      })
      void file.write({ columnData, rowGroupSize: MAX_GROUP_ROWS, pageSize: 0 })
      yield drainBuffer()
    }
    void file.finish()
    yield drainBuffer()
  },
}
