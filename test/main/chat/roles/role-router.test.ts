import { describe, expect, test, vi } from 'vitest'
import { isClassifierCall, startTestApp } from '../../../support/app.ts'

const createClassifierReplyOptions = (answer) => ({
  reply: (request) => (isClassifierCall(request) ? answer : 'Fine.'),
})

describe('role router', () => {
  test("applies the role's guidance without an LLM call when classification is confident", async () => {
    const { sendMessage, server, app } = await startTestApp()
    expect(await sendMessage('code: fix it')).toMatchObject({ role: 'code-worker' })
    expect(server.requests.map(({ body }) => body.messages[1].content)).toEqual([
      expect.stringContaining(app.settings.current.roles[0].system_prompt),
    ])
  })

  test.each([
    ['ok thanks', 0],
    ['and the tests?', 0],
    ['how do I deploy?', 1],
    ['great, now train it', 1],
  ])('the ambiguous message "%s" triggers %i classifier calls', async (text, callCount) => {
    const { sendMessage, server } = await startTestApp(createClassifierReplyOptions('ops-worker'))
    await sendMessage('code: fix it')
    expect(await sendMessage(text)).toMatchObject({ role: callCount ? 'ops-worker' : 'code-worker' })
    expect(server.requests.filter(isClassifierCall)).toHaveLength(callCount)
  })

  test('includes the roles and the last three exchanges in the classifier request', async () => {
    const { sendMessage, server } = await startTestApp(createClassifierReplyOptions('default'))
    for (const word of ['one', 'two', 'three', 'four']) await sendMessage(`code: ${word}`)
    await sendMessage('unclear')
    const { text, body } = server.requests.find(isClassifierCall)
    expect(text).toMatch(
      /ml-worker: Training[\s\S]*In charge: code-worker[\s\S]*code: two"\ncode-worker: "Fine."[\s\S]*"unclear"/,
    )
    expect(text).not.toContain('code: one')
    expect(body).toMatchObject({ model: 'small', temperature: 0, max_tokens: 32 })
  })

  test.each([['bananas'], [{ status: 500 }], [{ hang: true }]])(
    'retains the current role for the classifier response %j',
    async (answer) => {
      const { sendMessage, getMessages, server } = await startTestApp(createClassifierReplyOptions(answer))
      await sendMessage('code: fix it')
      expect(await sendMessage('unclear')).toMatchObject({ role: 'code-worker', outcome: 'completed' })
      expect(getMessages().at(-2).choice.source).toBe('doubt')
      await server.requests.find(isClassifierCall).closed
    },
  )

  test('limits the classifier call to `hooks.pre_route_timeout`', async () => {
    const { sendMessage, getMessages } = await startTestApp({
      settings: { hooks: { pre_route_timeout: 1 } },
      ...createClassifierReplyOptions({ hang: true }),
    })
    expect(await sendMessage('unclear')).toMatchObject({ role: 'default', outcome: 'completed' })
    expect(getMessages().find(({ kind }) => kind === 'notice').text).toMatch(/role router.*pre_route_timeout \(1 s\)/)
  })

  test('a role pinned during the classifier call takes precedence', async () => {
    const deferred = Promise.withResolvers()
    const {
      app,
      id: conversationId,
      sendMessage,
      server,
    } = await startTestApp(createClassifierReplyOptions({ wait: deferred.promise, text: 'ops-worker' }))
    const done = sendMessage('unclear')
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    app.store.conversations.update(conversationId, { pins: { role: 'ml-worker' } })
    deferred.resolve()
    expect(await done).toMatchObject({ role: 'ml-worker' })
  })

  test('custom roles replace the built-in roles, and the first is the default', async () => {
    const roles = { law: { description: 'Contracts' }, food: { description: 'Cooking' } }
    const { sendMessage } = await startTestApp({
      settings: { roles },
      ...createClassifierReplyOptions('code-worker'),
    })
    expect(await sendMessage('code: fix it')).toMatchObject({ role: 'law' })
    expect(await sendMessage('food: soup')).toMatchObject({ role: 'food' })
  })

  test('never assigns a disabled role by pin, continuation or name', async () => {
    const {
      app,
      id: conversationId,
      sendMessage,
    } = await startTestApp({ settings: { roles: { 'code-worker': {}, default: {} } } })
    await sendMessage('code: fix it')
    app.store.conversations.update(conversationId, { pins: { role: 'code-worker' } })
    app.settings.applyEdits([{ path: ['roles', 'code-worker', 'enabled'], value: false }])
    expect(await sendMessage('ok')).toMatchObject({ role: 'default' })
    expect(await sendMessage('code: more')).toMatchObject({ role: 'default' })
    expect(() => sendMessage('hi', { role: 'code' })).toThrow('"code-worker" is turned off')
  })
})

describe('sessions and handoff', () => {
  test("with `handoff: none`, returning to a role resumes only that role's transcript", async () => {
    const { sendMessage, getSentMessages } = await startTestApp({
      settings: { multi_role_router: { handoff: 'none' } },
      reply: () => 'Fine.',
    })
    await sendMessage('code: one')
    await sendMessage('ops: two')
    expect(getSentMessages()).toEqual(['user: ops: two'])
    await sendMessage('code: three')
    expect(getSentMessages()).toEqual(['user: code: one', 'assistant: Fine.', 'user: code: three'])
  })

  test('with `handoff: none`, neither the classifier nor a role receives messages outside its session', async () => {
    const { app, id, server, sendMessage, getSentMessages } = await startTestApp({
      settings: { multi_role_router: { handoff: 'none' } },
      reply: (request) => (isClassifierCall(request) ? { hang: true } : 'Done.'),
    })
    await sendMessage('ops: restart it')
    await sendMessage('code: one')
    const stoppedTurn = sendMessage('unclassified text')
    await expect.poll(() => server.requests.filter(isClassifierCall)).toHaveLength(1)
    await app.chat.stopTurn(id)
    await stoppedTurn
    const classifierRequest = JSON.stringify(server.requests.find(isClassifierCall).messages)
    expect(classifierRequest).toContain('code: one')
    expect(classifierRequest).not.toContain('restart it')

    await sendMessage('code: two')
    expect(getSentMessages()).toHaveLength(3)
    expect(getSentMessages().join()).not.toContain('unclassified text')
  })

  test('sends each exchange of another role exactly once', async () => {
    const { sendMessage, getSentMessages, getMessages } = await startTestApp({ reply: ({ text }) => `re ${text}` })
    for (const text of ['code: 1', 'ops: 2', 'code: 3', 'code: 4']) await sendMessage(text)
    expect(getSentMessages().filter((line) => line.startsWith('user'))).toEqual([
      'user: code: 1',
      'user: ops: 2',
      'user: code: 3',
      'user: code: 4',
    ])
    expect(getMessages()[4]).toMatchObject({
      switchedFrom: 'ops-worker',
      handoff: null,
    })
  })

  test('summarizes another role’s reply that exceeds the context window', async () => {
    const models = ['small', 'large'].map((name) => ({ name, window: 1024 }))
    const { sendMessage, getSentMessages, getMessages } = await startTestApp({
      models,
      reply: () => `START ${'word '.repeat(2000)}END`,
    })
    await sendMessage('code: write a lot')
    expect(await sendMessage('knowledge: summarise that')).toMatchObject({ outcome: 'completed' })
    expect(getSentMessages()).toEqual([expect.stringMatching(/START.*END.*summarise that$/s)])
    expect(getMessages()[3]).toMatchObject({ kind: 'summary', replaced: 2 })
  })
})

describe('/role', () => {
  test("`list` shows each role's session and is not sent to a model", async () => {
    const { sendMessage, getMessages, getSentMessages } = await startTestApp()
    await sendMessage('code: one')
    const { text } = await sendMessage('/role list')
    expect(text).toContain(`code-worker: current, session ${getMessages()[0].session}`)
    expect(text).toContain('ops-worker: no session')
    await sendMessage('code: two')
    expect(getSentMessages().join()).not.toContain('/role')
  })

  test('`switch` overrides the role router for the next message', async () => {
    const { sendMessage } = await startTestApp()
    await sendMessage(' /role  switch ML ')
    expect(await sendMessage('code: one')).toMatchObject({ role: 'ml-worker' })
    expect(await sendMessage('code: two')).toMatchObject({ role: 'code-worker' })
  })

  test('`auto off` disables classification but not `switch`', async () => {
    const { sendMessage, server } = await startTestApp()
    await sendMessage('/role auto off')
    await sendMessage('/role switch ops-worker')
    await sendMessage('unclear')
    expect(await sendMessage('code: one')).toMatchObject({ role: 'ops-worker' })
    expect(server.requests.filter(isClassifierCall)).toEqual([])
    await sendMessage('/role auto on')
    expect(await sendMessage('code: two')).toMatchObject({ role: 'code-worker' })
  })

  test('lists valid values for invalid arguments and sends an unknown command as plain text', async () => {
    const { sendMessage, getSentMessages } = await startTestApp()
    expect(() => sendMessage('/role switch cook')).toThrow(/no role "cook".*code-worker, knowledge-worker/)
    expect(() => sendMessage('/role auto maybe')).toThrow('/role auto on|off')
    await sendMessage('/roles are nice')
    expect(getSentMessages()).toEqual(['user: /roles are nice'])
  })

  test('`switch` during a turn applies only to the next turn', async () => {
    const deferred = Promise.withResolvers()
    const { sendMessage, server, getMessages } = await startTestApp({
      reply: () => ({ text: ['a', deferred.promise, 'b'] }),
    })
    const turnPromise = sendMessage('code: one')
    await vi.waitFor(() => expect(server.requests).toHaveLength(1))
    await sendMessage('/role switch ops')
    deferred.resolve()
    expect(await turnPromise).toMatchObject({ role: 'code-worker', text: 'ab' })
    expect(await sendMessage('ok')).toMatchObject({ role: 'ops-worker' })
    expect(getMessages().map(({ kind }) => kind)).toEqual(['user', 'assistant', 'notice', 'user', 'assistant'])
  })
})

describe('prompt cache preservation during role classification', () => {
  const LONG_MESSAGE = `code: ${'word '.repeat(600)}`
  const isRoleQuestion = ({ text }) => text.includes('Specialists:')
  const createResponder = (reply) => (request) => (isRoleQuestion(request) ? 'ops-worker' : reply)

  test("appends the role question to the cached prefix of the conversation's model", async () => {
    const { sendMessage, server } = await startTestApp({ reply: createResponder('Fine.') })
    await sendMessage(LONG_MESSAGE)
    expect(await sendMessage('unclear')).toMatchObject({ role: 'ops-worker' })
    const [parentRequest, classifierRequest] = server.requests
    expect(classifierRequest.messages.slice(0, -1)).toEqual([
      ...parentRequest.messages,
      { role: 'assistant', content: 'Fine.' },
    ])
    expect(classifierRequest.body).toMatchObject({ model: 'small', tools: parentRequest.body.tools, max_tokens: 32 })
    expect(classifierRequest.body.chat_template_kwargs).toBeUndefined()
  })

  test.each([
    ['ollama', 'large'],
    ['openai', 'small'],
  ])('on %s, with the prefix cached by `large`, sends the role question to %s', async (kind, model) => {
    const { sendMessage, server } = await startTestApp({ kind, reply: createResponder('Fine.') })
    await sendMessage(`${LONG_MESSAGE} hard`)
    await sendMessage('unclear')
    expect(server.requests.filter(isRoleQuestion)).toMatchObject([{ model }])
  })

  test.each([
    ['ollama', []],
    ['openai', ['large']],
  ])('on %s, with the prefix cached by a reasoning model, sends the role question to %j', async (kind, models) => {
    const { sendMessage, server } = await startTestApp({
      kind,
      reply: createResponder({ reasoning: 'Hm.', text: 'Fine.' }),
    })
    await sendMessage(LONG_MESSAGE)
    await sendMessage('unclear')
    expect(server.requests.filter(isRoleQuestion).map(({ model }) => model)).toEqual(models)
  })
})
