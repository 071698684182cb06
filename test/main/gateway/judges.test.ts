import { expect, it } from 'vitest'
import { startTestGateway } from '../../support/gateway.ts'
import { formatVerdict } from '../../support/routes.ts'

const PATH = '/v1/chat/completions'
const settings = {
  multi_role_router: { auto: false },
  routes: {
    forecast: { type: 'classifier', judge: 'box/judge' },
    reviewed: { type: 'escalation', judge: 'box/judge', judge_when: 'always' },
  },
}
const models = ['small', 'large', 'judge']

it.each([
  ['chat', 'gateway'],
  ['gateway', 'chat'],
])('judge failures in %s open the circuit breaker for %s', async (failingOrigin, otherOrigin) => {
  const { app, server, postRequest, getLabels } = await startTestGateway({
    settings,
    models,
    reply: () => 'No verdict',
  })
  const sendMessage = (origin, content) =>
    origin === 'chat'
      ? app.chat.sendMessage(app.store.conversations.create().id, content, { route: 'forecast' })
      : postRequest(PATH, { model: 'forecast', messages: [{ role: 'user', content }] }).then((reply) => reply.text())
  const countJudgeRequests = () => server.requests.filter(({ model }) => model === 'judge').length

  await sendMessage(failingOrigin, 'First task')
  await sendMessage(failingOrigin, 'Second task')
  expect(countJudgeRequests()).toBe(2)
  await sendMessage(otherOrigin, 'Third task')
  expect(countJudgeRequests()).toBe(2)
  expect((await getLabels()).at(-1)).toMatchObject({ origin: otherOrigin, route: 'forecast', outcome: 'completed' })
})

it('attributes each judge call to its own label when calls of one session are concurrent', async () => {
  const judgePromptTokens = { 'Task A': 100, 'Task B': 2000 }
  const bothJudgesStarted = Promise.withResolvers()
  let judgeRequestCount = 0
  const { app, gateway, postRequest } = await startTestGateway({
    settings,
    models,
    reply({ model, text }) {
      // A tool call keeps the turn open, so both usage rows are pending when the first turn ends.
      if (model !== 'judge') return { toolCalls: [{ name: 'bash', arguments: { command: 'ls' } }] }
      if (++judgeRequestCount === 2) bothJudgesStarted.resolve()
      const usage = { prompt: judgePromptTokens[/Task [AB]/.exec(text)[0]], completion: 1 }
      return { wait: bothJudgesStarted.promise, text: formatVerdict(false), usage }
    },
  })
  const sendTask = async (content) => {
    const body = { model: 'reviewed', messages: [{ role: 'user', content }] }
    const response = await postRequest(PATH, body, { 'x-session-id': 's' })
    await response.text()
    return response.headers.get('x-turnout-decision')
  }
  const readJudgeUsage = () =>
    app.store.database.all(
      `SELECT decision, conversation, usage.prompt_tokens AS promptTokens, turn_id = turn AS isSameTurn
       FROM usage LEFT JOIN labels ON seq = label WHERE purpose = 'judge' ORDER BY promptTokens`,
    )

  const [decisionA, decisionB] = await Promise.all(Object.keys(judgePromptTokens).map(sendTask))
  await expect.poll(readJudgeUsage, { timeout: 10_000 }).toHaveLength(2)
  await gateway.close()
  expect(readJudgeUsage()).toEqual([
    { decision: decisionA, conversation: 'gateway:s', promptTokens: 100, isSameTurn: 1 },
    { decision: decisionB, conversation: 'gateway:s', promptTokens: 2000, isSameTurn: 1 },
  ])
})
