import { expect, test } from 'vitest'
import { parseDiffLines } from '../../../src/renderer/prompts/parse-diff-lines.ts'

test('assigns line numbers and retains content lines that resemble file headers', () => {
  expect(parseDiffLines('--- a\n+++ a\n@@ -4,2 +7,2 @@\n same\r\n--- old\n+++ new\u200b\n').slice(1)).toEqual([
    { kind: 'context', text: ' same', oldLineNumber: 4, newLineNumber: 7 },
    { kind: 'removed', text: '--- old', oldLineNumber: 5 },
    { kind: 'added', text: '+++ new⟨U+200B⟩', newLineNumber: 8 },
  ])
})
