import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readTrainingExamples } from '../../../src/main/learning/training-file.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const file = join(createTempDirectory(), 'training-examples')
function parseContent(content) {
  writeFileSync(file, content)
  return readTrainingExamples(file, (name) => name)
}

test('parses spreadsheet CSV and JSON Lines to the same examples', async () => {
  const csv =
    '\ufeffResults\r\n\r\n Prompt ;Efficient OK;capable-ok\r\n"a;\r\n""b""";TRUE;1\r\n;;\r\n\r\nc, d;no;Yes\r\n'
  const json = String.raw`{"prompt":"a;\n\"b\"","efficient_ok":true,"capable_ok":1}
{"prompt":"c, d","efficient_ok":false,"capable_ok":true}`
  expect((await parseContent(json)).examples).toHaveLength(2)
  expect(await parseContent(csv)).toEqual(await parseContent(json))
})

test('reports invalid rows by their first line number and returns the valid rows', async () => {
  const { examples, validationErrors } = await parseContent(
    'text,role,efficient_ok,capable_ok\n"a\nb",ml\n\nc,,maybe,1\n,ml\nd,e,f,g,h\ni,,0,1\n"open,ml\nj,ml\n',
  )
  expect(examples).toEqual([
    { text: 'a\nb', role: 'ml' },
    { text: 'i', efficient_ok: false, capable_ok: true },
  ])
  expect(validationErrors).toEqual([
    'line 5: efficient_ok is "maybe"; expected true or false',
    'line 6: text is missing',
    expect.stringMatching(/^line 7: expected at most 4 cells, got 5/),
    expect.stringMatching(/^line 9: unclosed quote/),
  ])
})

test('rejects a file with no rows or no valid header', async () => {
  await expect(parseContent('\n')).rejects.toThrow('The input has no rows')
  await expect(parseContent('question,team\na,b')).rejects.toThrow('the header columns text and role')
})

test('round-trips any quoted text with any supported delimiter', async () => {
  const textArbitrary = fc.string({ unit: fc.constantFrom(...'a,;\t"\n é{') }).filter((value) => value.trim() !== '')
  const property = fc.asyncProperty(
    fc.array(textArbitrary, { minLength: 1 }),
    fc.constantFrom(',', ';', '\t'),
    async (texts, delimiter) => {
      const rows = texts.map((value) => `"${value.replaceAll('"', '""')}"${delimiter}ml`)
      const { examples } = await parseContent([`text${delimiter}role`, ...rows].join('\r\n'))
      expect(examples.map((example) => example.text)).toEqual(texts.map((value) => value.trim()))
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 50 })
})
