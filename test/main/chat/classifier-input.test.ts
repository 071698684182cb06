import { expect, test, vi } from 'vitest'
import { readAttachment } from '../../../src/main/chat/attachments/read-attachment.ts'
import { replayRouting } from '../../../src/main/cli/replay-routing.ts'
import { startGateway } from '../../../src/main/gateway/server.ts'
import { createReplySequence, startTestApp } from '../../support/app.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

test('a complaint keeps the role, moves up, and rejects the last turn of the task', async () => {
  const { app, sendMessage, getLabels } = await startTestApp()
  for (const text of [
    'code: sort a list',
    'thanks',
    "that's wrong",
    'thanks',
    'thanks',
    'and the tests?',
    'ops: list pods',
  ])
    await sendMessage(text)
  expect(getLabels().map(({ role, served_tier, task, feedback }) => [role, served_tier, task, feedback])).toEqual([
    ['code-worker', 'efficient', 1, 'rejected'],
    ['code-worker', 'efficient', 1, null],
    ['code-worker', 'capable', 1, null],
    ['code-worker', 'efficient', 1, null],
    ['code-worker', 'efficient', 1, null],
    ['code-worker', 'capable', 1, null],
    ['ops-worker', 'efficient', 2, null],
  ])
  expect(app.store.database.all('SELECT text, efficient_ok FROM examples')).toEqual([
    { text: 'code: sort a list', efficient_ok: 0 },
  ])
})

test('editing a complaint into a request clears the rejection and its example', async () => {
  const { app, sendMessage, getMessages, getLabels } = await startTestApp()
  await sendMessage('code: sort a list')
  await sendMessage("that's wrong")
  await (await app.chat.regenerateReply(getMessages().at(-1).id, { text: 'code: reverse it' })).done
  expect(getLabels().map(({ feedback }) => feedback)).toEqual([null, null, null])
  expect(app.store.database.all('SELECT text FROM examples')).toEqual([])
})

test('a complaint never replaces a thumb', async () => {
  const { app, sendMessage, getMessages, getLabels } = await startTestApp()
  await sendMessage('code: sort a list')
  app.chat.setFeedback(getMessages().at(-1).id, 'up')
  await sendMessage("that's wrong")
  expect(getLabels().map(({ feedback }) => feedback)).toEqual(['up', null])
})

test('a complaint after a turn in which no model replied labels nothing', async () => {
  const { app, server, sendMessage, getLabels } = await startTestApp()
  const classifyMessage = vi.spyOn(app.classifier, 'classifyMessage')
  await server.close()
  await sendMessage('code: sort a list')
  await sendMessage("that's wrong")
  expect(classifyMessage.mock.lastCall[2]).toMatchObject({ outcome: 'failed' })
  expect(getLabels().map(({ feedback }) => feedback)).toEqual([null, null])
})

test('small talk alone gives the classifier no exchange to continue', async () => {
  const { app, sendMessage } = await startTestApp()
  const classifyMessage = vi.spyOn(app.classifier, 'classifyMessage')
  await sendMessage('good morning')
  await sendMessage('ml: is the difference significant?')
  expect(classifyMessage.mock.lastCall[2]).toBeUndefined()
})

test.each([true, false])(
  'chat, the gateway and replay classify the same input (workspace: %s)',
  async (hasWorkspace) => {
    const toolReplies = hasWorkspace ? [{ toolCalls: [{ name: 'bash', arguments: { command: 'echo 1' } }] }] : []
    const { app, id, server, sendMessage } = await startTestApp({
      workspace: hasWorkspace ? createTempDirectory() : null,
      approve: true,
      settings: { multi_role_router: { auto: false } },
      reply: createReplySequence(...toolReplies, 'One file.', 'Welcome.', 'A crash.', 'A crash.'),
    })
    const classifyMessage = vi.spyOn(app.classifier, 'classifyMessage')
    const takeLastInput = () => {
      const [text, , lastExchange, context] = classifyMessage.mock.lastCall
      classifyMessage.mockClear()
      return { text, lastExchange, context }
    }
    const expected = {
      text: 'what is going on?',
      lastExchange: {
        role: 'default',
        user: 'count the files',
        assistant: 'One file.',
        toolNames: hasWorkspace ? ['bash'] : [],
        outcome: 'completed',
      },
      context: { attachments: [{ name: 'run.log', excerpt: 'NCCL error' }], hasWorkspace },
    }
    await sendMessage('count the files')
    await sendMessage('thanks')
    const log = await readAttachment('run.log', Buffer.from(`${'INFO step\n'.repeat(200)}NCCL error\n`))
    await app.chat.sendMessage(id, expected.text, {}, [app.chat.attachments.storeInDraft(id, log)])
    expect(takeLastInput()).toEqual(expected)

    const { messages, tools } = server.requests.at(-1).body
    const gateway = await startGateway(app, { port: 0, token: 'token' })
    const response = await fetch(`${gateway.url}/v1/chat/completions`, {
      method: 'POST',
      headers: { authorization: 'Bearer token', 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'auto', messages, tools }),
    })
    await response.text().finally(() => gateway.close())
    expect(takeLastInput()).toEqual(expected)

    await Array.fromAsync(replayRouting(messages, { settings: app.settings.current, classifier: app.classifier }))
    expect(takeLastInput()).toEqual(expected)
  },
)
