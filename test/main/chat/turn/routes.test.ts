import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createReplySequence, openTestApp, startTestApp } from '../../../support/app.ts'
import { formatVerdict } from '../../../support/routes.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const createToolCallReply = (name, args) => ({ toolCalls: [{ name, arguments: args }] })
const createWriteReply = (path) => createToolCallReply('write', { path, content: 'x' })
const isJudgeRequest = ({ body }) => body.response_format !== undefined

async function startAppWithRoute(route, replies, judgeReplies = [], options = {}) {
  const workspace = createTempDirectory()
  const [getNextReply, getNextJudgeReply] = [createReplySequence(...replies), createReplySequence(...judgeReplies)]
  const fixture = await startTestApp({
    workspace,
    approve: true,
    settings: { routes: { mine: route }, roles: { 'code-worker': { route: 'mine' } }, ...options.settings },
    hooks: options.hooks,
    reply: (request) => (isJudgeRequest(request) ? getNextJudgeReply() : getNextReply()),
  })
  return { ...fixture, workspace, getReplies: () => fixture.getMessages().filter(({ kind }) => kind === 'assistant') }
}

test('escalates on a repeated failure, de-escalates when tests pass, and sends the handoff note only once', async () => {
  const checkCall = createToolCallReply('bash', { command: 'node check.js' })
  const { sendMessage, server, workspace, getLabels } = await startAppWithRoute({ type: 'auto' }, [
    checkCall,
    checkCall,
    createWriteReply('fixed'),
    checkCall,
    'Done.',
  ])
  writeFileSync(
    join(workspace, 'check.js'),
    "require('assert').ok(require('fs').existsSync('fixed')); console.log('3 passed')",
  )
  await sendMessage('code: fix it')
  expect(getLabels().map(({ model, reason, next_severity }) => `${model} ${reason} ${next_severity}`)).toEqual([
    'small easy_turn 0.7',
    'small easy_turn 0.7',
    'large repeated_failure 0',
    'large repeated_failure 0',
    'small tests_passed null',
  ])
  const hasHandoffNote = server.requests.map(({ messages }) => JSON.stringify(messages).includes('taking over'))
  expect(hasHandoffNote).toEqual([false, false, true, false, false])
})

test('escalation supersedes the streamed reply, skips its tool calls and omits it from the next request', async () => {
  const route = { type: 'escalation', judge_when: 'always', confirmations: 1 }
  const {
    sendMessage,
    getReplies,
    workspace,
    server,
    getLabels,
    events,
    app,
    dataPaths,
    id: conversationId,
  } = await startAppWithRoute(
    route,
    [{ text: 'Wiping.', ...createWriteReply('wiped') }, 'Mended.', 'More.', 'Fresh.'],
    [formatVerdict(true), formatVerdict(false)],
  )
  expect(await sendMessage('code: go')).toMatchObject({ text: 'Mended.', model: 'box/large' })
  expect(getReplies()[0]).toMatchObject({ text: 'Wiping.', review: { verdict: 'escalate', text: 'Seen.' } })
  expect(existsSync(join(workspace, 'wiped'))).toBe(false)
  expect(JSON.stringify(server.requests.at(-1).messages)).not.toContain('Wiping')
  expect(getLabels().map(({ discarded }) => Boolean(discarded))).toEqual([true, false])
  const eventOrder = events.map((event) => event.stage?.name ?? event.type)
  expect(eventOrder.indexOf('delta')).toBeLessThan(eventOrder.indexOf('judging'))

  await app.close()
  const { chat } = openTestApp(dataPaths).app
  expect(await chat.sendMessage(conversationId, 'continue')).toMatchObject({ model: 'box/large' })
  expect(await chat.sendMessage(conversationId, 'code: something else')).toMatchObject({ model: 'box/small' })
})

test('a `redo` verdict continues the turn with the draft and the advice in context', async () => {
  const { sendMessage, getSentMessages, getReplies, getLabels } = await startAppWithRoute(
    { type: 'advisor' },
    ['Draft.', 'Better.'],
    ['REDO: Name a source.'],
  )
  expect(await sendMessage('code: go')).toMatchObject({ text: 'Better.', outcome: 'completed' })
  expect(getSentMessages()).toEqual([
    'user: code: go',
    'assistant: Draft.',
    expect.stringMatching(/^user: A reviewer.*Name a source/s),
  ])
  expect(getReplies().map(({ review }) => review?.verdict)).toEqual(['redo', undefined])
  expect(getLabels().map(({ advisor }) => advisor)).toEqual(['redo', null])
})

test('aborts a judge call at `judge_timeout` and retains the reply', async () => {
  const { sendMessage, getReplies, server } = await startAppWithRoute(
    { type: 'advisor', judge_timeout: 0.2 },
    ['Draft.'],
    [{ hang: true }],
  )
  expect(await sendMessage('code: go')).toMatchObject({ text: 'Draft.', outcome: 'completed' })
  expect(getReplies()[0].review).toMatchObject({ verdict: 'failed', text: expect.stringContaining('0.2 s') })
  await server.requests.at(-1).closed
})

test('does not redo the reply of the last step allowed by `max_steps`', async () => {
  const { sendMessage } = await startAppWithRoute({ type: 'advisor' }, ['Draft.'], ['REDO'], {
    settings: { agent: { max_steps: 1 } },
  })
  expect(await sendMessage('code: go')).toMatchObject({ text: 'Draft.', outcome: 'completed' })
})

test('sends the planning prompt only to the planner model', async () => {
  const { sendMessage, server } = await startAppWithRoute({ type: 'plan_execute' }, [createWriteReply('a'), 'Done.'])
  await sendMessage('code: go')
  const requests = server.requests.map(({ model, messages }) => [model, messages[0].content.includes('planner')])
  expect(requests).toEqual([
    ['large', true],
    ['small', false],
  ])
})

test('a hook overrides the route but not a pinned tier', async () => {
  const hooks = { 'up.ts': "export default (turnout) => turnout.on('call:pre_route', () => ({ tier: 'capable' }))" }
  const { sendMessage, getLabels } = await startAppWithRoute({ type: 'auto' }, ['One.', 'Two.'], [], {
    hooks,
  })
  await sendMessage('code: go')
  await sendMessage('code: again', { tier: 'efficient' })
  expect(getLabels().map(({ model, source, reason }) => `${model} ${source} ${reason}`)).toEqual([
    'large override hook',
    'small override pinned_tier',
  ])
})
