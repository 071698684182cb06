import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { parquetMetadata, parquetReadObjects } from 'hyparquet'
import { describe, expect, onTestFinished, test } from 'vitest'
import { getExportColumns } from '../../../src/main/labels/export/columns.ts'
import { previewLabels, saveLabels } from '../../../src/main/labels/export/export-labels.ts'
import { Database } from '../../../src/main/store/database.ts'
import { EXPORT_FORMATS } from '../../../src/shared/labels/label-export.ts'
import { startTestApp } from '../../support/app.ts'
import { runCli, startCli } from '../../support/cli.ts'
import { populateLabels } from '../../support/fixtures/synthetic-labels.ts'
import { readAllLabels } from '../../support/labels.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

function createFilledDatabase(labelCount) {
  const dataDirectory = createTempDirectory()
  const database = new Database(join(dataDirectory, 'turnout.db'))
  onTestFinished(() => database.close())
  populateLabels(database, labelCount, { days: 30 })
  return { dataDirectory, database, fullSelection: { database: database.path, filter: {}, training: null } }
}

function parseCsvCell(cell) {
  if (cell === '') return null
  if (cell.startsWith('"')) return cell.slice(1, -1).replaceAll('""', '"')
  return /^(true|false|-?[\d.]+(e[-+]\d+)?)$/.test(cell) ? JSON.parse(cell) : cell
}

const PARSERS = {
  jsonl: (bytes) => JSON.parse(`[${String(bytes).trim().replaceAll('\n', ',')}]`),
  csv(bytes) {
    const cells = [...String(bytes).matchAll(/("(?:[^"]|"")*"|[^,\n]*)([,\n])/gy)]
    const width = cells.findIndex(([, , end]) => end === '\n') + 1
    const rows = []
    for (let offset = width; offset < cells.length; offset += width)
      rows.push(
        Object.fromEntries(cells.slice(offset, offset + width).map(([, cell], i) => [cells[i][1], parseCsvCell(cell)])),
      )
    return rows
  },
  parquet: async (bytes) =>
    (await parquetReadObjects({ file: new Uint8Array(bytes).buffer })).map((row) => ({
      ...row,
      at: row.at.toISOString(),
    })),
}

async function exportAndParseLabels(selection, format) {
  const file = join(createTempDirectory(), 'out')
  const counts = await saveLabels(selection, format, file)
  const bytes = readFileSync(file)
  return { counts, bytes, rows: await PARSERS[format](bytes) }
}

describe.each(EXPORT_FORMATS)('%s', (format) => {
  test('exports every label as stored, including negative numbers', async () => {
    const { database, fullSelection } = createFilledDatabase(4200)
    const { rows, counts } = await exportAndParseLabels(fullSelection, format)
    expect(counts.rowCount).toBe(4200)
    expect(rows.some(({ score }) => score < 0)).toBe(true)
    expect(rows).toEqual(readAllLabels(database).map((label) => ({ ...label, schema_version: 1 })))
  })

  test('writes a valid file when there are no rows', async () => {
    const { rows, bytes } = await exportAndParseLabels(createFilledDatabase(0).fullSelection, format)
    expect(rows).toEqual([])
    if (format === 'csv') expect(String(bytes)).toMatch(/^decision,at,.*,schema_version\n$/)
    if (format === 'parquet') expect(parquetMetadata(new Uint8Array(bytes).buffer).schema).toHaveLength(47)
  })

  test('round-trips arbitrary strings, escaping formulas in CSV', async () => {
    const { database, fullSelection } = createFilledDatabase(300)
    const unit = fc.constantFrom(...'=+-@\t\r\n ,"\'\\a1＝한😀')
    const names = await fc.sample(fc.string({ unit, maxLength: 5 }), { numRuns: 300, seed: 1 })
    for (const [index, name] of names.entries())
      database.run('UPDATE labels SET role = ? WHERE seq = ?', name, index + 1)
    const escapeFormula = (name) => (format === 'csv' && /^[ \n]*[=+\-@\t\r＝]/.test(name) ? `'${name}` : name)
    expect((await exportAndParseLabels(fullSelection, format)).rows.map(({ role }) => role)).toEqual(
      names.map(escapeFormula),
    )
  })

  test('includes prompts only in a training export, which omits sensitive rows', async () => {
    const { app } = await startTestApp({ settings: { multi_role_router: { auto: false } } })
    const { database } = app.store
    const sendMessage = async (text, sql) => {
      const { id } = app.store.conversations.create({}, null)
      await app.chat.sendMessage(id, text)
      if (sql) database.run(sql, id)
    }
    await sendMessage('Sort a list,\n"quickly"')
    await sendMessage('Soon in the bin', 'UPDATE conversations SET deleted_at = 1 WHERE id = ?')
    await sendMessage('Mail ana@lab.org')
    await sendMessage('Dear diary', 'UPDATE conversations SET device_only = 1 WHERE id = ?')
    await sendMessage('Cut short', 'UPDATE labels SET pii = NULL WHERE conversation = ?')
    await sendMessage('About Project Heron')
    const fullSelection = { database: database.path, filter: {}, training: null }
    expect(String((await exportAndParseLabels(fullSelection, format)).bytes)).not.toMatch(/Sort a list|Heron|ana@/)

    const training = { ...fullSelection, training: { patterns: ['Project Heron'] } }
    const { rows, counts } = await exportAndParseLabels(training, format)
    expect(rows.map(({ prompt }) => prompt)).toEqual(['Sort a list,\n"quickly"', null])
    expect(counts).toEqual({
      matchingCount: 6,
      rowCount: 2,
      omitted: { private: 1, device_only: 1, unscreened: 1, flagged: 1 },
    })
    const preview = await previewLabels(training)
    expect(preview).toMatchObject(counts)
    expect(preview.sample).toEqual(rows.map(Object.values))
  })
})

test('preserves the existing file and leaves no temporary file when an export is aborted', async () => {
  const directory = createTempDirectory()
  const file = join(directory, 'labels.csv')
  writeFileSync(file, 'old')
  const controller = new AbortController()
  const jobOptions = { signal: controller.signal, onProgress: () => controller.abort() }
  await expect(saveLabels(createFilledDatabase(5000).fullSelection, 'csv', file, jobOptions)).rejects.toThrow(/abort/)
  expect(readdirSync(directory)).toEqual(['labels.csv'])
  expect(readFileSync(file, 'utf8')).toBe('old')
})

test('documents every export column in docs/labels.md', () => {
  const manual = readFileSync(new URL('../../../docs/labels.md', import.meta.url), 'utf8')
  for (const { name } of getExportColumns(true)) expect(manual).toContain(`\`${name}\``)
})

describe('turnout labels export', () => {
  const runExportCommand = (dataDirectory, ...options) => runCli(dataDirectory, ['labels', 'export', ...options])

  test('applies filters and interprets a date as the full local day', async () => {
    const { dataDirectory, database } = createFilledDatabase(2000)
    const formatLocalDate = (time) => new Date(time).toLocaleDateString('sv')
    const day = formatLocalDate(Date.now() - 5 * 86_400_000)
    const expected = readAllLabels(database).filter(
      ({ at, origin, model }) => formatLocalDate(at) === day && origin === 'chat' && model === 'qwen3:4b',
    )
    expect(expected.length).toBeGreaterThan(0)
    const result = await runExportCommand(
      dataDirectory,
      '--from',
      day,
      '--to',
      day,
      '--origin',
      'chat',
      '--model',
      'local/qwen3:4b',
    )
    expect(result.parseRows()).toMatchObject(expected)
  })

  test('infers the format from the file extension, and writes no file with --preview', async () => {
    const { dataDirectory } = createFilledDatabase(20)
    const outputPath = join(createTempDirectory(), '결정.PARQUET')
    expect((await runExportCommand(dataDirectory, '--out', outputPath, '--preview')).parseRows()).toHaveLength(5)
    expect(existsSync(outputPath)).toBe(false)
    await runExportCommand(dataDirectory, '--out', outputPath)
    expect(await PARSERS.parquet(readFileSync(outputPath))).toHaveLength(20)
  })

  test('exits with code 1 and reports the cause for invalid options or settings', async () => {
    const { dataDirectory } = createFilledDatabase(1)
    writeFileSync(join(dataDirectory, 'settings.yaml'), 'privacy: [')
    for (const [options, cause] of [
      [['--from', '2026-02-30'], /--from takes a date/],
      [['--from', '2026-03-02 10:00', '--to', '2026-03-01T10:00Z'], /must come before/],
      [['--out', join(dataDirectory, 'turnout.db')], /Turnout's database/],
      [['--out', join(dataDirectory, 'none', 'a.csv')], /Can't write .*a\.csv: ENOENT/],
      [['--training'], /Fix the settings first/],
    ])
      expect(await runExportCommand(dataDirectory, ...options)).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(cause),
      })
  })

  test('exits with code 0 when stdout is closed early', async () => {
    const child = startCli(createFilledDatabase(5000).dataDirectory, ['labels', 'export'])
    await once(child.stdout, 'data')
    child.stdout.destroy()
    expect(await once(child, 'exit')).toEqual([0, null])
  })
})
