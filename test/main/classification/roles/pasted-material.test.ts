import { expect, test } from 'vitest'
import { splitMessage } from '../../../../src/main/classification/roles/pasted-material.ts'

test('prose in any script has no material', () => {
  const text = 'Dear Ada,\nthe fair opens on Friday.\n我们周五见。\nДо встречи!'
  expect(splitMessage(text)).toMatchObject({ request: text, material: '' })
})

test('separates a fenced block from the request', () => {
  expect(splitMessage('why?\n```py\nimport os\nimport sys\npass\n```\nthanks')).toMatchObject({
    request: 'why?\nthanks',
    material: 'import os\nimport sys\npass',
  })
})

test('puts diagnostics first, and merges lines that differ only in numbers', () => {
  const log = '10:00:01 step 1\n10:00:02 step 2\n10:00:03 ERROR disk full'
  expect(splitMessage(`看看这个\n${log}`)).toMatchObject({
    request: '看看这个',
    material: 'ERROR disk full\nstep',
    hasPastedDiagnostics: true,
  })
})

test('a long attachment leaves room for the next one', () => {
  const excerpt = Array.from({ length: 5000 }, (_, i) => `entry_${i} is present`).join('\n')
  const { material } = splitMessage('compare', [
    { name: 'long.txt', excerpt },
    { name: 'short.txt', excerpt: 'hello' },
  ])
  expect(material).toMatch(/^long\.txt\n.{1,300}\nshort\.txt\nhello$/s)
})
