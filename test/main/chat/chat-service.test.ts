import { describe, expect, test, vi } from 'vitest'
import { purgeExpiredConversations } from '../../../src/main/store/purge.ts'
import { openTestApp, startTestApp } from '../../support/app.ts'

describe('`auto` route', () => {
  test('routes easy turns to the efficient tier, hard turns to the capable tier, and continuations to the previous tier', async () => {
    const { sendMessage, getLabels } = await startTestApp()
    for (const text of ['code: easy', 'ok, continue', 'code: hard', 'ok, continue', 'go on', 'code: easy'])
      await sendMessage(text)
    expect(getLabels().map(({ model, reason }) => `${model} ${reason}`)).toEqual([
      'small easy_turn',
      'small continuation',
      'large hard_turn',
      'large continuation',
      'large continuation',
      'small easy_turn',
    ])
  })

  test('applies a tier toggle to the next message and fails when the pinned tier is disabled', async () => {
    const { app, id: conversationId, sendMessage } = await startTestApp()
    app.settings.applyEdits([{ path: ['tiers', 'capable', 'enabled'], value: false }])
    expect(await sendMessage('code: hard')).toMatchObject({ tier: 'efficient', model: 'box/small' })
    app.store.conversations.update(conversationId, { pins: { tier: 'capable' } })
    expect(await sendMessage('code: hard')).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining('turned off'),
    })
  })

  test("applies a role's route and a pinned model", async () => {
    const {
      app,
      id: conversationId,
      sendMessage,
    } = await startTestApp({ settings: { roles: { 'code-worker': { route: 'capable' } } } })
    expect(await sendMessage('code: easy')).toMatchObject({ model: 'box/large' })
    app.store.conversations.update(conversationId, { pins: { model: 'box/small' } })
    expect(await sendMessage('code: hard')).toMatchObject({ tier: 'efficient', model: 'box/small' })
  })
})

describe('labels', () => {
  test('stores the decision before the reply, adds the outcome afterward, and stores no message text', async () => {
    const deferred = Promise.withResolvers()
    const { sendMessage, server, getLabels } = await startTestApp({
      reply: () => ({ wait: deferred.promise, text: 'zebra' }),
    })
    const done = sendMessage('code: giraffe')
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    expect(getLabels()).toMatchObject([{ role: 'code-worker', tier: 'efficient', outcome: null, model: null }])
    deferred.resolve()
    await done
    expect(getLabels()).toMatchObject([
      { outcome: 'completed', model: 'small', prompt_tokens: 10, completion_tokens: 5 },
    ])
    expect(JSON.stringify(getLabels())).not.toMatch(/zebra|giraffe/)
  })

  test('records the fallback model in the reply and the label', async () => {
    const { sendMessage, getLabels } = await startTestApp({
      reply: ({ model }) => (model === 'small' ? { status: 500 } : 'Fine.'),
    })
    expect(await sendMessage('code: easy')).toMatchObject({ tier: 'capable', model: 'box/large' })
    expect(getLabels()).toMatchObject([{ tier: 'efficient', served_tier: 'capable', fallbacks: 1 }])
  })

  test('logs a label write error and completes the turn', async () => {
    const { app, sendMessage, warnings } = await startTestApp()
    app.store.database.run('DROP TABLE labels')
    expect(await sendMessage('code: one')).toMatchObject({ outcome: 'completed' })
    expect(warnings.join()).toContain("Couldn't write a label")
  })
})

describe('user overrides', () => {
  test('a retry on the other tier retains both replies and labels the first', async () => {
    const { app, id: conversationId, sendMessage, getMessages, getLabels, getSentMessages } = await startTestApp()
    await sendMessage('code: easy')
    const [question, first] = getMessages()
    expect(await (await app.chat.regenerateReply(first.id, { tier: 'capable' })).done).toMatchObject({
      text: 'Hello from large.',
    })
    expect(getSentMessages()).toEqual(['user: code: easy'])
    expect(getLabels()).toMatchObject([{ retried_on: 'capable' }, { reason: 'retry', source: 'override' }])
    expect(Object.values(app.chat.getView(conversationId).versions)).toEqual([[question.id, getMessages()[0].id]])
    expect(app.chat.showVersion(question.id).messages.at(-1).text).toBe('Hello from small.')
  })

  test('a role change stops the running reply, and a later retry retains that role', async () => {
    const { app, sendMessage, server, getMessages, getLabels } = await startTestApp({ reply: () => ({ hang: true }) })
    const turnPromise = sendMessage('code: one')
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    server.reply = () => 'Fine.'
    expect(await (await app.chat.regenerateReply(getMessages()[1].id, { role: 'ops-worker' })).done).toMatchObject({
      role: 'ops-worker',
    })
    expect(await turnPromise).toMatchObject({ outcome: 'stopped' })
    expect(getLabels()[0].rerouted_to).toBe('ops-worker')
    expect(await (await app.chat.regenerateReply(getMessages()[1].id, { tier: 'capable' })).done).toMatchObject({
      role: 'ops-worker',
    })
  })
})

describe('cancellation and errors', () => {
  test('stopping a turn closes the connection and retains the partial reply', async () => {
    const {
      app,
      id: conversationId,
      sendMessage,
      server,
      getMessages,
      getLabels,
    } = await startTestApp({ reply: () => ({ text: 'Half', end: 'hang' }) })
    const done = sendMessage('code: one')
    await vi.waitFor(() => expect(getMessages()[1]?.text).toBe('Half'))
    await app.chat.stopTurn(conversationId)
    await server.requests[0].closed
    expect(await done).toMatchObject({ outcome: 'stopped', text: 'Half' })
    expect([getMessages()[1].status, getLabels()[0].outcome]).toEqual(['stopped', 'stopped'])
  })

  test("stores a failed reply's text and sends it as unfinished in later requests", async () => {
    const { sendMessage, server, getMessages, getSentMessages } = await startTestApp({
      reply: () => ({ text: 'Half', error: 'boom' }),
    })
    expect(await sendMessage('code: one')).toMatchObject({ outcome: 'failed' })
    expect(getMessages()[1]).toMatchObject({ text: 'Half', status: 'failed', error: expect.stringContaining('boom') })
    await sendMessage('code: two')
    expect(server.requests).toHaveLength(2)
    expect(getSentMessages()).toEqual([
      'user: code: one',
      expect.stringMatching(/^assistant: Half\n\n\[This turn failed/),
      'user: code: two',
    ])
  })

  test('rejects an empty or oversized message with a specific error', async () => {
    const { sendMessage, getMessages } = await startTestApp()
    expect(() => sendMessage(' \n')).toThrow('empty')
    expect(() => sendMessage('x'.repeat(10_000_001))).toThrow('10,000,000')
    expect(getMessages()).toEqual([])
  })
})

describe('turn queue', () => {
  test('runs queued messages in order and skips a cancelled message', async () => {
    const deferred = Promise.withResolvers()
    const {
      app,
      id: conversationId,
      sendMessage,
      server,
    } = await startTestApp({ reply: () => ({ wait: deferred.promise, text: 'Fine.' }) })
    const turns = ['code: 1', 'code: 2', 'code: 3'].map((text) => sendMessage(text))
    const { queued } = app.chat.getView(conversationId)
    expect(queued.map(({ text }) => text)).toEqual(['code: 2', 'code: 3'])
    app.chat.cancelQueuedMessage(queued[0].turn)
    deferred.resolve()
    await Promise.all(turns)
    expect(server.requests.map(({ text }) => text)).toEqual(['code: 1', 'code: 3'])
    expect(app.chat.getView(conversationId)).toMatchObject({ queued: [], stage: null, conversation: { draft: '' } })
  })

  test('restores a queued message to the draft on close', async () => {
    const { app, id: conversationId, sendMessage } = await startTestApp({ reply: () => ({ hang: true }) })
    void sendMessage('code: 1')
    void sendMessage('code: 2')
    await app.chat.close()
    expect(app.chat.getView(conversationId).conversation.draft).toBe('code: 2')
  })

  test('a second process waits for a turn leased by a running process', async () => {
    const deferred = Promise.withResolvers()
    const {
      dataPaths,
      id: conversationId,
      sendMessage,
      getSentMessages,
      server,
    } = await startTestApp({ reply: () => ({ wait: deferred.promise, text: 'Fine.' }) })
    const first = sendMessage('code: 1')
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    const { app: otherApp } = openTestApp(dataPaths)
    const second = otherApp.chat.sendMessage(conversationId, 'code: 2')
    expect(otherApp.chat.getView(conversationId).messages[1].status).toBe('streaming')
    deferred.resolve()
    await Promise.all([first, second])
    expect(getSentMessages()).toEqual(['user: code: 1', 'assistant: Fine.', 'user: code: 2'])
  })
})

test('stops a turn that is running in another process', async () => {
  const { dataPaths, id: conversationId, sendMessage, server } = await startTestApp({ reply: () => ({ hang: true }) })
  const done = sendMessage('code: 1')
  await vi.waitFor(() => expect(server.requests).toHaveLength(1))
  await openTestApp(dataPaths).app.chat.stopTurn(conversationId)
  expect(await done).toMatchObject({ outcome: 'stopped' })
})

test('restores a deleted conversation until it is purged', async () => {
  const { app, id: conversationId, sendMessage, getMessages, getLabels } = await startTestApp()
  await sendMessage('code: one')
  await app.chat.deleteConversation(conversationId)
  expect(app.store.conversations.list()).toEqual([])
  app.store.conversations.restore(conversationId)
  expect(getMessages()).toHaveLength(2)
  await app.chat.deleteConversation(conversationId)
  purgeExpiredConversations(app.store.database, Date.now() + 61_000)
  expect([app.store.messages.listByConversation(conversationId), getLabels().length]).toEqual([[], 1])
})

test.each(['this', 'another'])(
  'a stop from %s process restores queued messages to the draft in order',
  async (origin) => {
    const {
      app,
      dataPaths,
      id: conversationId,
      sendMessage,
      server,
    } = await startTestApp({ reply: () => ({ hang: true }) })
    const storeFile = (name) =>
      app.chat.attachments.storeInDraft(conversationId, { name, mediaType: 'text/plain', content: Buffer.from(name) })
    const turns = [
      sendMessage('code: 1'),
      app.chat.sendMessage(conversationId, 'code: 2', {}, [storeFile('a.txt')]),
      app.chat.sendMessage(conversationId, 'code: 3', {}, [storeFile('b.txt')]),
    ]
    app.store.conversations.update(conversationId, { draft: 'unsent' })
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    await (origin === 'this' ? app : openTestApp(dataPaths).app).chat.stopTurn(conversationId)
    await Promise.all(turns)
    expect(server.requests).toHaveLength(1)
    expect(app.chat.getView(conversationId)).toMatchObject({
      queued: [],
      conversation: { draft: 'unsent\n\ncode: 2\n\ncode: 3' },
    })
    expect(app.chat.attachments.listDraftAttachments(conversationId)).toMatchObject([
      { name: 'a.txt' },
      { name: 'b.txt' },
    ])
  },
)

test('free text answers an open question within the same turn, and its attachment stays in the draft', async () => {
  const toolCalls = [{ name: 'clarify', arguments: { question: 'Which database?', choices: ['Local', 'Production'] } }]
  const {
    app,
    id: conversationId,
    sendMessage,
    getMessages,
  } = await startTestApp({
    reply: ({ messages, text }) => (messages.at(-1).role === 'tool' ? text : { toolCalls }),
  })
  app.prompts.attachFrontend()
  const turn = sendMessage('code: migrate')
  await expect.poll(() => app.prompts.pending, { timeout: 10_000 }).toHaveLength(1)
  const file = { name: 'a.txt', mediaType: 'text/plain', content: Buffer.from('A') }
  await app.chat.sendMessage(conversationId, 'ops: the staging one', {}, [
    app.chat.attachments.storeInDraft(conversationId, file),
  ])
  expect(await turn).toMatchObject({
    outcome: 'completed',
    role: 'code-worker',
    text: expect.stringContaining('"user_response":"ops: the staging one"'),
  })
  expect(getMessages().filter(({ kind }) => kind === 'user')).toHaveLength(1)
  expect(app.chat.attachments.listDraftAttachments(conversationId)).toHaveLength(1)
})
