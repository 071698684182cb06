import { expect, test } from 'vitest'
import { createReplySequence, startTestApp } from '../../../support/app.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const createToolCallReply = (name, args) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] })
const createWriteReply = (path) => createToolCallReply('write', { path, content: 'x' })
const FAILING_CALL = createToolCallReply('bash', { command: 'node -e "throw new TypeError(1)"' })

async function runAndGetTiers(settings) {
  const steps = [
    createWriteReply('a.js'),
    createWriteReply('b.js'),
    createWriteReply('c.js'),
    createToolCallReply('read', { path: 'a.js' }),
    FAILING_CALL,
    { text: 'Done.' },
  ]
  const { sendMessage, getLabels } = await startTestApp({
    workspace: createTempDirectory(),
    approve: true,
    settings,
    reply: createReplySequence(...steps),
  })
  await sendMessage('code: a hard change')
  return getLabels()
    .map(({ tier }) => tier[0])
    .join('')
}

test('`auto` de-escalates a hard turn after 3 edits and escalates again on a failure', async () => {
  expect(await runAndGetTiers({})).toBe('ccceec')
})

test('`warm_tokens` blocks the de-escalation', async () => {
  expect(await runAndGetTiers({ routes: { auto: { type: 'auto', warm_tokens: 10 } } })).toBe('cccccc')
})
