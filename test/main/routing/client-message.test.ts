import { expect, test } from 'vitest'
import { parseClientMessage } from '../../../src/main/routing/client-message.ts'

const getExcerpt = (name, text) =>
  parseClientMessage(`<file name="${name}">\n${text}\n</file>`, false).context.attachments[0].excerpt
const createLines = (count, formatLine) => Array.from({ length: count }, (_, index) => formatLine(index)).join('\n')
const PROGRESS_LINES = createLines(2000, (index) => `2026-01-05 10:00:00 INFO step ${index} loss 0.5`)

test.each(['train.log', 'output.txt'])('the excerpt of the log %s is its distinct failures', (name) => {
  const failures = createLines(8, (rank) => `10:00:01 [rank${rank}] NCCL error: unhandled system error`)
  expect(getExcerpt(name, [PROGRESS_LINES, failures, 'RuntimeError: aborted', PROGRESS_LINES].join('\n'))).toBe(
    '[rank7] NCCL error: unhandled system error\nRuntimeError: aborted',
  )
})

test('the excerpt of a log without failures is its end', () => {
  expect(getExcerpt('train.log', PROGRESS_LINES)).toBe('INFO step 1999 loss 0.5')
})

test('the excerpt of prose is its beginning, even if it mentions errors', () => {
  const text = `A study of schedules\n${'The test error decreases.\n'.repeat(50_000)}`
  expect(getExcerpt('paper.pdf', text)).toBe(text.slice(0, 1000))
})

test('separates files and images from the typed text, and leaves an unclosed file as text', () => {
  const content = '<file name="a.txt">\nA\n</file>\n\n[Attached image "b.png"]\n\n<file name="c.txt">\nC'
  expect(parseClientMessage(content, true)).toEqual({
    text: '<file name="c.txt">\nC',
    context: {
      attachments: [
        { name: 'a.txt', excerpt: 'A' },
        { name: 'b.png', excerpt: '' },
      ],
      hasWorkspace: true,
    },
  })
})
