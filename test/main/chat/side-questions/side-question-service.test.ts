import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openTestApp, startTestApp } from '../../../support/app.ts'
import { collectHookOutput, createHookSource } from '../../../support/hooks.ts'

const isSideQuestion = ({ text }) => text.includes('A side question') || text.startsWith('hook:')
const createSideReplyOptions = (answer) => ({ reply: (request) => (isSideQuestion(request) ? answer : 'Fine.') })
const getUsageRows = (app) => app.store.database.all('SELECT purpose, session_id FROM usage ORDER BY rowid')

/** Serializes the body of `request` with only its first `messageCount` messages. */
const serializePrefix = (request, messageCount) =>
  JSON.stringify({ ...request.body, messages: request.body.messages.slice(0, messageCount) })

describe('/btw', () => {
  test.each(['openai', 'ollama'])(
    'sends the previous request and its reply as an identical prefix to %s',
    async (kind) => {
      const { sendMessage, server } = await startTestApp({ kind, ...createSideReplyOptions('Aside.') })
      await sendMessage('code: a hard one')
      expect(await sendMessage('/btw why?')).toMatchObject({ text: 'Aside.', model: 'box/large' })
      await sendMessage('code: go on')
      const [parentRequest, sideRequest, nextRequest] = server.requests
      expect(parentRequest.body.tools).not.toHaveLength(0)
      expect(serializePrefix(sideRequest, 2)).toBe(JSON.stringify(parentRequest.body))
      expect(sideRequest.messages.slice(0, -1)).toEqual(nextRequest.messages.slice(0, -1))
      expect(JSON.stringify(nextRequest.body)).not.toMatch(/why\?|Aside/)
    },
  )

  test('leaves the history unchanged and records usage separately', async () => {
    const { app, sendMessage, getMessages } = await startTestApp()
    await sendMessage('code: one')
    const before = getMessages()
    await sendMessage('/btw why?')
    expect(getMessages()).toEqual(before)
    expect(getUsageRows(app)).toEqual(
      ['reply', 'side_question'].map((purpose) => ({ purpose, session_id: before[0].session })),
    )
  })

  test('includes the partial reply and sets `isQueuedBehindReply` during a run', async () => {
    const deferred = Promise.withResolvers()
    const {
      app,
      id: conversationId,
      sendMessage,
      getSentMessages,
      getMessages,
    } = await startTestApp({
      reply: (request) => (isSideQuestion(request) ? 'Aside.' : { text: ['Half', deferred.promise, ' done.'] }),
    })
    const turnPromise = sendMessage('code: one')
    await vi.waitFor(() => expect(getMessages().at(-1).text).toBe('Half'))
    await sendMessage('/btw how far?')
    expect(getSentMessages().slice(0, 2)).toEqual(['user: code: one', 'assistant: Half'])
    expect(app.sideQuestions.panels.getView(conversationId).exchanges).toMatchObject([
      { isQueuedBehindReply: true, status: 'complete' },
    ])
    deferred.resolve()
    expect(await turnPromise).toMatchObject({ text: 'Half done.', outcome: 'completed' })
  })

  test('sends a placeholder result for a pending tool call', async () => {
    const toolCalls = [{ name: 'clarify', arguments: { questions: [{ question: 'Which?', choices: ['a', 'b'] }] } }]
    const {
      app,
      id: conversationId,
      sendMessage,
      getSentMessages,
      getMessages,
    } = await startTestApp({
      reply: (request) => (isSideQuestion(request) ? 'Aside.' : { toolCalls }),
    })
    app.prompts.attachFrontend()
    void sendMessage('code: one')
    await vi.waitFor(() => expect(getMessages().at(-1).kind).toBe('tool'))
    await app.sideQuestions.askQuestion(conversationId, 'what now?')
    expect(getSentMessages()[2]).toMatch(/^tool: \[(Still running|Not started yet)/)
    expect(getSentMessages().map((line) => line.split(':')[0])).toEqual([
      'user',
      'assistant',
      'tool',
      'assistant',
      'user',
    ])
  })

  test.each([
    [{ status: 500, error: 'out of order' }, /out of order/],
    [{ toolCalls: [{ name: 'clarify', arguments: {} }] }, /runs none/],
    [{ reasoning: 'Hm.' }, /without an answer/],
  ])('reports an error for the response %j without retrying', async (answer, reason) => {
    const {
      app,
      id: conversationId,
      sendMessage,
      server,
      getMessages,
    } = await startTestApp(createSideReplyOptions(answer))
    await sendMessage('code: one')
    expect(await app.sideQuestions.askQuestion(conversationId, 'why?')).toMatchObject({
      text: null,
      error: expect.stringMatching(reason),
    })
    expect(server.requests).toHaveLength(2)
    expect(getMessages()).toHaveLength(2)
  })

  test('rebuilds an identical prefix after a restart', async () => {
    const { dataPaths, id: conversationId, sendMessage, server } = await startTestApp()
    await sendMessage('code: a hard one')
    await openTestApp(dataPaths).app.sideQuestions.askQuestion(conversationId, 'why?')
    expect(serializePrefix(server.requests[1], 2)).toBe(JSON.stringify(server.requests[0].body))
  })

  test('uses the active branch as context', async () => {
    const { app, sendMessage, getSentMessages, getMessages } = await startTestApp({ reply: () => 'Fine.' })
    await sendMessage('code: first')
    const [first] = getMessages()
    await (await app.chat.regenerateReply(first.id, { text: 'code: second' })).done
    app.chat.showVersion(first.id)
    await sendMessage('/btw why?')
    expect(getSentMessages().slice(0, -1)).toEqual(['user: code: first', 'assistant: Fine.'])
  })

  test('sends a digest when the conversation exceeds the context window', async () => {
    const models = ['small', 'large'].map((name) => ({ name, window: 4096 }))
    const {
      app,
      id: conversationId,
      sendMessage,
      getSentMessages,
    } = await startTestApp({ models, reply: () => `${'word '.repeat(4000)}END` })
    await sendMessage('code: one')
    await sendMessage('/btw why?')
    expect(getSentMessages()).toEqual([expect.stringMatching(/^user: user: code: one[\s\S]{1000,2100}END\n\nA side/)])
    expect(app.sideQuestions.panels.getView(conversationId).exchanges[0].digest).toBe(true)
  })

  test('sends no request before the first reply or to a disabled tier', async () => {
    const { app, id: conversationId, sendMessage, server } = await startTestApp()
    expect((await app.sideQuestions.askQuestion(conversationId, 'why?')).error).toMatch(/none has yet/)
    await sendMessage('code: one')
    app.settings.applyEdits([{ path: ['tiers', 'efficient', 'enabled'], value: false }])
    expect((await app.sideQuestions.askQuestion(conversationId, 'why?')).error).toMatch(/turned off/)
    expect(server.requests).toHaveLength(1)
  })

  test('aborts the request on stop and includes the partial answer in a follow-up', async () => {
    const {
      app,
      id: conversationId,
      sendMessage,
      server,
    } = await startTestApp(createSideReplyOptions({ text: 'Because', end: 'hang' }))
    await sendMessage('code: one')
    const answerPromise = app.sideQuestions.askQuestion(conversationId, 'why?')
    await vi.waitFor(() => expect(app.sideQuestions.panels.getView(conversationId).exchanges[0].text).toBe('Because'))
    app.sideQuestions.panels.stop(conversationId)
    await Promise.all([answerPromise, server.requests[1].closed])
    expect(app.sideQuestions.panels.getView(conversationId).exchanges).toMatchObject([
      { status: 'stopped', text: 'Because' },
    ])
    server.reply = () => 'More.'
    expect(await app.sideQuestions.askQuestion(conversationId, 'and?')).toMatchObject({ text: 'More.' })
    expect(server.requests[2].text).toContain('Answered: Because')
  })
})

describe('hook side questions', () => {
  async function startAppWithCompletedTurn(answer: unknown = ' Aside. ') {
    const fixture = await startTestApp(createSideReplyOptions(answer))
    await fixture.sendMessage('code: one')
    const { app, id: conversationId } = fixture
    const logSpy = vi.spyOn(app.log, 'info')
    const token = app.sideQuestions.issueToken(conversationId)
    const askHookQuestion = (prompt = 'hook: why?', timeoutSeconds = undefined) =>
      app.sideQuestions.askHookQuestion(token, prompt, { plugin: 'notes', timeoutSeconds })
    return { ...fixture, logSpy, askHookQuestion }
  }

  test('records usage for the original session, writes an audit log entry and redeems the token', async () => {
    const { app, sendMessage, askHookQuestion, logSpy, server, getMessages } = await startAppWithCompletedTurn({
      text: ' Aside. ',
      usage: { prompt: 90, completion: 2, cached: 80 },
    })
    await sendMessage('/role switch ops')
    expect(await askHookQuestion()).toEqual({ text: 'Aside.', outcome: 'ok' })
    expect(serializePrefix(server.requests[1], 2)).toBe(JSON.stringify(server.requests[0].body))
    expect(getUsageRows(app).at(-1)).toEqual({
      purpose: 'plugin_side_question:notes',
      session_id: getMessages()[0].session,
    })
    expect(logSpy.mock.calls).toEqual([
      [expect.stringContaining('"notes" outcome=ok calls=1 input=90 cache_read=80 output=2')],
    ])
    expect(await askHookQuestion()).toEqual({ text: null, outcome: 'refused:token_spent' })
  })

  test.each([
    [{ status: 500 }, 'error'],
    [{ toolCalls: [{ name: 'clarify', arguments: {} }] }, 'empty'],
    [{ hang: true }, 'timeout'],
  ])('maps the response %j to the outcome %s without retrying', async (answer, outcome) => {
    const { askHookQuestion, server, logSpy, getMessages } = await startAppWithCompletedTurn(answer)
    expect(await askHookQuestion('hook: why?', outcome === 'timeout' ? 1 : 15)).toEqual({ text: null, outcome })
    expect(server.requests).toHaveLength(2)
    expect(logSpy).toHaveBeenCalledWith(expect.stringContaining(`outcome=${outcome}`))
    expect(getMessages()).toHaveLength(2)
  })

  test.each([
    ['token_expired', ({ sendMessage }) => sendMessage('code: two')],
    ['parent_gone', ({ app, id: conversationId }) => app.chat.deleteConversation(conversationId)],
    ['runtime_changed', ({ app }) => app.settings.applyEdits([{ path: ['endpoints', 'box', 'zone'], value: 'cloud' }])],
  ])('rejects with %s without sending a request', async (reason, applyChange) => {
    const fixture = await startAppWithCompletedTurn()
    await applyChange(fixture)
    expect(await fixture.askHookQuestion()).toEqual({ text: null, outcome: `refused:${reason}` })
    expect(fixture.server.requests.filter(isSideQuestion)).toEqual([])
  })

  test('a `post_llm_call` hook receives the answer through `ctx.side_question`', async () => {
    const source = `turnout.on('post_llm_call', async (ctx) => console.log((await ctx.side_question('hook: why?')).text))`
    const { app, sendMessage } = await startTestApp({
      ...createSideReplyOptions('Aside.'),
      hooks: { 'notes.ts': createHookSource(source) },
      settings: { hooks: { files: { 'notes.ts': { capabilities: ['llm.side_question'] } } } },
    })
    await sendMessage('code: one')
    expect(await collectHookOutput(app.hooks)).toEqual(['Aside.'])
  })

  test('rejects an invalid prompt without redeeming the token', async () => {
    const { askHookQuestion } = await startAppWithCompletedTurn()
    for (const prompt of [' ', 'x'.repeat(4097)])
      expect((await askHookQuestion(prompt)).outcome).toBe('refused:invalid_prompt')
    expect((await askHookQuestion()).outcome).toBe('ok')
  })

  test('expires a token after 60 seconds', async () => {
    const { app, id: conversationId } = await startAppWithCompletedTurn()
    vi.useFakeTimers()
    onTestFinished(() => void vi.useRealTimers())
    const token = app.sideQuestions.issueToken(conversationId)
    vi.advanceTimersByTime(60_000)
    expect((await app.sideQuestions.askHookQuestion(token, 'hook: why?', { plugin: 'notes' })).outcome).toBe(
      'refused:token_expired',
    )
  })

  test('sends no request when model lookup exceeds the timeout', async () => {
    const { app, askHookQuestion, server } = await startAppWithCompletedTurn()
    server.frozen = true
    app.settings.applyEdits([{ path: ['endpoints', 'box', 'zone'], value: 'campus' }])
    expect((await askHookQuestion('hook: why?', 0.05)).outcome).toBe('timeout')
    expect(server.requests.filter(isSideQuestion)).toEqual([])
  })
})
