import { expect, test } from 'vitest'
import { createReplySequence, startTestApp } from '../../support/app.ts'
import { collectHookOutput, createHookSource } from '../../support/hooks.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const startAppWithOverride = (handlerBody, options = {}) =>
  startTestApp({
    hooks: { 'tier.ts': createHookSource(`turnout.on('call:pre_route', (ctx) => ${handlerBody})`) },
    ...options,
  })
const getErrorNotices = (getMessages) => getMessages().flatMap(({ topic, text }) => (topic === 'problem' ? text : []))

test.each(["({ tier: 'capable' })", "({ model: 'box/large' })"])(
  'the result %s overrides the route',
  async (handlerBody) => {
    const { sendMessage, getLabels } = await startAppWithOverride(handlerBody)
    expect(await sendMessage('code: easy')).toMatchObject({ model: 'box/large' })
    expect(getLabels()).toMatchObject([{ tier: 'capable', source: 'override', reason: 'hook' }])
  },
)

test('a pinned tier takes precedence over a hook override', async () => {
  const { sendMessage } = await startAppWithOverride("({ tier: 'capable' })")
  expect(await sendMessage('code: easy', { tier: 'efficient' })).toMatchObject({ model: 'box/small' })
})

test.each([
  ['{ throw new Error("oops") }', 'oops'],
  ["({ tier: 'huge' })", "received { tier: 'huge' }"],
  ["({ model: 'nowhere/model' })", 'nowhere'],
  ['{ for (;;); }', 'no answer'],
])('ignores the failing handler %s and reports its file name', async (handlerBody, cause) => {
  const { sendMessage, getLabels, getMessages } = await startAppWithOverride(handlerBody, {
    settings: { hooks: { pre_route_timeout: 1 } },
  })
  expect(await sendMessage('code: easy')).toMatchObject({ model: 'box/small', outcome: 'completed' })
  expect(getLabels()).toMatchObject([{ reason: 'easy_turn' }])
  expect(getErrorNotices(getMessages)).toEqual([expect.stringMatching(new RegExp(`tier.ts.*${cause}`))])
})

test('emits `route`, `route_outcome` and `advisor` events, and stores no message text in labels', async () => {
  const createLogHandlerSource = (name) =>
    `turnout.on('${name}', (ctx) => console.log(JSON.stringify({ event: '${name}', ...ctx })))`
  const { app, server, sendMessage, getLabels } = await startTestApp({
    hooks: { 'log.ts': createHookSource(['route', 'route_outcome', 'advisor'].map(createLogHandlerSource).join('\n')) },
    workspace: createTempDirectory(),
    approve: true,
  })
  const failingCall = { name: 'bash', arguments: { command: 'echo "AssertionError: zebra"; exit 1' } }
  server.reply = createReplySequence({ toolCalls: [failingCall] }, 'Done, zebra.', 'APPROVE')
  await sendMessage('code: fix the zebra', { route: 'advisor' })
  const events = (await collectHookOutput(app.hooks)).map((line) => JSON.parse(line))
  const filterEvents = (name) => events.filter(({ event }) => event === name)
  const decisions = getLabels().map(({ decision }) => ({ decision }))
  expect([filterEvents('route'), filterEvents('route_outcome')]).toMatchObject([decisions, decisions])
  expect(filterEvents('advisor')).toMatchObject([{ verdict: 'approve' }])
  expect(filterEvents('route_outcome')).toMatchObject([
    { outcome: 'completed', next_severity: 0.7, next_repeat: false, pii: false, discarded: false },
    { severity: 0.7, advisor: 'approve', next_severity: null },
  ])
  expect(JSON.stringify(getLabels())).not.toContain('zebra')
})

test('completes the turn when writing a label fails', async () => {
  const { app, sendMessage, warnings } = await startTestApp()
  app.store.database.run('DROP TABLE labels')
  expect(await sendMessage('code: easy')).toMatchObject({ outcome: 'completed' })
  expect(warnings[0]).toContain("Couldn't write a label")
})
