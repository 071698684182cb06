import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { readTable } from '../../../src/main/util/table-reader.ts'
import { createScriptedDataPaths } from '../../support/app.ts'
import { runCli } from '../../support/cli.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const createUserMessage = (content) => ({ role: 'user', content })
const createToolStep = (name, content) => [
  { role: 'assistant', tool_calls: [{ id: 'c', function: { name, arguments: '{"command":"make"}' } }] },
  { role: 'tool', tool_call_id: 'c', content },
]

test('turnout route outputs a decision for each recorded call and the next one, without calling a model', {
  tags: ['models'],
}, async () => {
  const { dataPaths, server } = await createScriptedDataPaths()
  const [failedStep, editStep] = [createToolStep('bash', 'AssertionError'), createToolStep('edit', 'Edited.')]
  const input = [
    {
      id: 'mended',
      messages: [
        createUserMessage('Fix it'),
        ...failedStep,
        ...editStep,
        ...failedStep,
        ...editStep,
        ...createToolStep('bash', '5 passed'),
      ],
    },
    { messages: [createUserMessage('This session is being continued'), ...editStep, ...editStep, ...editStep] },
    { messages: 'hi' },
    { messages: [] },
  ]
  const result = await runCli(dataPaths.directory, ['route', '--route', 'stage'], {
    input: input.map((row) => JSON.stringify(row)).join('\n'),
  })
  const rows = result.parseRows()
  expect(rows.map(({ id, calls }) => [id, calls.map(({ tier, source }) => `${tier[0]} ${source}`).join(', ')])).toEqual(
    [
      ['mended', 'e default, e default, e default, c override, c hold, e default'],
      [2, 'c override, c hold, c hold, e default'],
      [4, 'e default'],
    ],
  )
  expect(rows[0].calls[3]).toMatchObject({ score: 0, severity: 0.7, spinning: 0, exploring: 0, production: 1 })
  expect(rows[0].ms).toEqual(expect.any(Number))
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('line 3: a row needs') })
  expect(server.hits).toEqual([])
})

async function readRows(name, bytes) {
  const file = join(createTempDirectory(), name)
  writeFileSync(file, bytes)
  const rows = []
  for await (const row of readTable(file, { isHeader: () => false, columns: 'text' }))
    rows.push('value' in row ? row.value : row.line)
  return rows
}

const ROWS = [{ messages: [createUserMessage('a')] }, { text: 'b' }]
const LINES = ROWS.map((row) => JSON.stringify(row))
test.each([
  ['gzipped.jsonl.gz', gzipSync(LINES.join('\n'))],
  ['array.json', JSON.stringify(ROWS)],
  ['pretty-array.json', JSON.stringify(ROWS, null, 2).replaceAll('\n', '\r\n')],
  ['row-a-line.json', `[\n${LINES.join(',\n')}\n]`],
  ['pretty-objects.json', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
])('readTable parses the rows of %s', async (name, bytes) => expect(await readRows(name, bytes)).toEqual(ROWS))

test('a truncated JSON object does not affect subsequent rows', async () => {
  expect(await readRows('cut.json', `{\n  "text":\n${LINES.join('\n')}`)).toEqual([1, ...ROWS])
})

test('the error for a corrupt gzip file includes the file name', async () => {
  await expect(readRows('cut.gz', gzipSync(LINES.join('\n')).subarray(0, 30))).rejects.toThrow(
    /Can't read .*cut\.gz: \w/,
  )
})
