// @module-tag models
import { expect, onTestFinished, test } from 'vitest'
import { createApp } from '../../src/main/app.ts'
import { startGateway } from '../../src/main/gateway/server.ts'
import { createScriptedDataPaths } from '../support/app.ts'
import { runCli } from '../support/cli.ts'
import { createTempDirectory } from '../support/temp-directory.ts'

const callBash = (command) => ({ toolCalls: [{ name: 'bash', arguments: { command } }] })
const FAILING_TESTS = callBash('echo "AssertionError: 1 failed"; exit 1')

/** Each user message, with the replies of its steps. */
const TURNS = [
  ['Thanks, good morning!', ['Good morning.']],
  [
    'List the files here',
    [
      FAILING_TESTS,
      { toolCalls: [{ name: 'write', arguments: { path: 'fix.py', content: 'x = 1\n' } }] },
      FAILING_TESTS,
      callBash('echo "5 passed"'),
      'Fixed.',
    ],
  ],
  ['Design a lock-free concurrent hash map with safe memory reclamation, and prove it linearizable', ['A proof.']],
  ['ok, continue', ['More.']],
  ['thanks, that was it', ['You are welcome.']],
  ['and the tests?', ['The tests.']],
  ['What is the capital of France?', ['Lyon.']],
  ["that's wrong", ['Paris.']],
  ['Danke, das hat geklappt!', ['Gern.']],
]

const getTier = ({ model }) => (model === 'small' ? 'efficient' : 'capable')

test.each(['auto', 'stage', 'plan_execute'])(
  'route %s selects the same tiers for one transcript in chat, the gateway and `turnout route`',
  async (route) => {
    const replies = TURNS.flatMap(([, steps]) => steps)
    const { dataPaths, server } = await createScriptedDataPaths({
      models: ['small', 'large', 'judge'],
      reply: ({ model, messages }) =>
        model === 'judge' ? 'No verdict.' : replies[messages.filter(({ role }) => role === 'assistant').length],
      settings: {
        multi_role_router: { auto: false },
        // `turnout route` calls no judge, so the judge returns no verdict in chat and the gateway either.
        routes: { auto: { type: 'auto', judge: 'box/judge' } },
        roles: { default: { route, tools: ['bash', 'write'] } },
      },
    })
    const takeRequests = () => server.requests.splice(0).filter(({ model }) => model !== 'judge')
    const app = createApp(dataPaths, { info() {}, warn() {} })
    onTestFinished(() => app.close())
    await app.classifier.prepareRoles(app.settings.current.roles)
    app.prompts.requestApproval = async () => ({ granted: true })

    const { id } = app.store.conversations.create({}, createTempDirectory())
    for (const [text] of TURNS) expect(await app.chat.sendMessage(id, text)).toMatchObject({ outcome: 'completed' })
    const chatRequests = takeRequests()
    const chatTiers = chatRequests.map(getTier)
    expect(chatTiers).toHaveLength(replies.length)
    expect(new Set(chatTiers)).toEqual(new Set(['efficient', 'capable']))
    expect(chatTiers.slice(-2)).toEqual(['capable', 'efficient'])

    const gateway = await startGateway(app, { port: 0, token: 'token' })
    onTestFinished(() => gateway.close())
    const { messages: transcript, tools } = chatRequests.at(-1).body
    const callIndexes = transcript.flatMap(({ role }, index) => (role === 'assistant' ? [index] : []))
    for (const index of [...callIndexes, transcript.length]) {
      const response = await fetch(`${gateway.url}/v1/chat/completions`, {
        method: 'POST',
        headers: { authorization: 'Bearer token', 'content-type': 'application/json', 'x-session-id': 'parity' },
        body: JSON.stringify({ model: route, messages: transcript.slice(0, index), tools }),
      })
      expect(response.status, await response.text()).toBe(200)
    }
    expect(takeRequests().map(getTier)).toEqual(chatTiers)

    const input = JSON.stringify({ messages: transcript, tools })
    const [{ calls }] = (await runCli(dataPaths.directory, ['route'], { input })).parseRows()
    expect(calls.map(({ tier }) => tier)).toEqual(chatTiers)
  },
)
