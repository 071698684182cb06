import { userInfo } from 'node:os'
import { expect, test, vi } from 'vitest'
import { startTestApp } from '../../support/app.ts'

vi.mock('node:os', { spy: true })

const createSwitchDecision = (session_id) => ({ decision: 'switch_session', session_id })

async function startAppWithHandlers(handlers, settings = {}) {
  const fixture = await startTestApp({ settings: { multi_role_router: { auto: false }, ...settings } })
  await fixture.sendMessage('first')
  fixture.app.hooks.getPreRouteHandlers = async () =>
    handlers.map((handleMessage, index) => ({ name: `hook-${index}.ts`, handleMessage }))
  return {
    ...fixture,
    sessionId: fixture.getMessages()[0].session,
    getLastUserMessage: () => fixture.getMessages().findLast((message) => message.kind === 'user'),
  }
}

test('passes exactly the documented context to a handler', async () => {
  const contexts = []
  const {
    sendMessage,
    id: conversationId,
    sessionId,
  } = await startAppWithHandlers([(context) => void contexts.push(context)])
  await sendMessage('hello')
  expect(contexts).toEqual([
    {
      platform: 'desktop',
      user_id: userInfo().username,
      chat_id: conversationId,
      thread_id: null,
      chat_type: 'dm',
      session_id: sessionId,
      session_key: conversationId,
      message: 'hello',
    },
  ])
})

test('completes a turn when the user id has no account entry', async () => {
  const { sendMessage } = await startAppWithHandlers([])
  vi.mocked(userInfo).mockImplementationOnce(() => {
    throw new Error('uv_os_get_passwd returned ENOENT')
  })
  expect(await sendMessage('hello')).toMatchObject({ outcome: 'completed' })
})

test.each([[null], [{}], [42], [createSwitchDecision('')], [createSwitchDecision(7)]])(
  'ignores the handler result %j',
  async (result) => {
    const { sendMessage, getLastUserMessage, sessionId } = await startAppWithHandlers([() => result])
    await sendMessage('hello')
    expect(getLastUserMessage().session).toBe(sessionId)
  },
)

test('runs both handlers and applies the first decision', async () => {
  const calledHandlers = []
  const { sendMessage, getLastUserMessage } = await startAppWithHandlers(
    ['a', 'b'].map((name) => () => calledHandlers.push(name) && createSwitchDecision(name)),
  )
  await sendMessage('hello')
  expect([getLastUserMessage().session, calledHandlers]).toEqual(['a', ['a', 'b']])
})

test('returning the current session overrides later handlers and the role router without switching', async () => {
  const { sendMessage, getLastUserMessage, sessionId } = await startAppWithHandlers(
    [(context) => createSwitchDecision(context.session_id), () => createSwitchDecision('b')],
    {
      multi_role_router: {},
    },
  )
  await sendMessage('code: hello')
  expect(getLastUserMessage()).toMatchObject({ session: sessionId, role: 'default', switchedFrom: null })
})

test('a new session inherits the current role and receives only the new message', async () => {
  const { sendMessage, getSentMessages, getLastUserMessage } = await startAppWithHandlers([
    () => createSwitchDecision('triage'),
  ])
  await sendMessage('hello')
  expect(getSentMessages()).toEqual(['user: hello'])
  expect(getLastUserMessage()).toMatchObject({ session: 'triage', role: 'default', choice: { source: 'hook' } })
})

test('scopes session ids to their conversation', async () => {
  const { app, sendMessage, getSentMessages } = await startAppWithHandlers([() => createSwitchDecision('triage')])
  await sendMessage('one')
  await app.chat.sendMessage(app.store.conversations.create().id, 'two')
  expect(getSentMessages()).toEqual(['user: two'])
})

test('reports a handler that throws and runs the next handler', async () => {
  const throwError = () => {
    throw new Error('broken')
  }
  const { sendMessage, server, getMessages, getLastUserMessage } = await startAppWithHandlers([
    throwError,
    () => createSwitchDecision('b'),
  ])
  await sendMessage('hello')
  expect(getLastUserMessage().session).toBe('b')
  expect(getMessages().find((message) => message.kind === 'notice').text).toMatch(/hook-0\.ts.*broken/)
  expect(server.requests.filter(({ text }) => text === 'hello')).toHaveLength(1)
})

test('sends the message once in the current session after a handler timeout and ignores the late result', async () => {
  const deferred = Promise.withResolvers()
  const { sendMessage, server, getLastUserMessage, sessionId } = await startAppWithHandlers([() => deferred.promise], {
    hooks: { pre_route_timeout: 1 },
  })
  expect(await sendMessage('hello')).toMatchObject({ outcome: 'completed' })
  deferred.resolve(createSwitchDecision('late'))
  await deferred.promise
  expect(getLastUserMessage().session).toBe(sessionId)
  expect(server.requests.filter(({ text }) => text === 'hello')).toHaveLength(1)
})

test('a handler timeout discards earlier results and skips the role router', async () => {
  const { sendMessage, getMessages, getLastUserMessage, sessionId } = await startAppWithHandlers(
    [() => createSwitchDecision('triage'), () => new Promise(() => {})],
    { multi_role_router: {}, hooks: { pre_route_timeout: 1 } },
  )
  await sendMessage('code: hello')
  expect(getLastUserMessage()).toMatchObject({ session: sessionId, role: 'default', choice: { source: 'doubt' } })
  expect(getMessages().filter(({ kind }) => kind === 'notice')).toMatchObject([
    { text: expect.stringMatching(/hook-1\.ts.*hooks\.pre_route_timeout \(1 s\)/) },
  ])
})
