import { expect, test } from 'vitest'
import { analyzeStructure, splitClauses } from '../../../src/main/classification/message-structure.ts'
import { normalizeMessageText } from '../../../src/main/classification/message-text.ts'

test.each([
  ['No. Version 3.5 of a.py fails', ['No', 'Version 3.5 of a.py fails']],
  ['不对，第二步错了。重来', ['不对', '第二步错了', '重来']],
  ['falsch:\nZeile 2', ['falsch', 'Zeile 2']],
])('splits %j into clauses', (text, expected) => {
  expect(splitClauses(normalizeMessageText(text))).toEqual(expected)
})

test.each([
  ['int main() {\n  return 0;\n}', 'codeLineCount'],
  ['12:00:01 Verbindung verloren\nValueError: x', 'logLineCount'],
  ['1. uno\n2. dos', 'listItemCount'],
])('%j has a %s of at least 2, and prose has none', (text, property) => {
  expect(analyzeStructure(text)[property]).toBeGreaterThanOrEqual(2)
  expect(analyzeStructure('We met on Monday.\nNobody reported an error.')[property]).toBe(0)
})
