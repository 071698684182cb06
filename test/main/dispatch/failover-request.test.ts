import * as fc from 'fast-check'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { CircuitBreaker } from '../../../src/main/dispatch/circuit-breaker.ts'
import { TokenCalibration } from '../../../src/main/dispatch/token-calibration.ts'
import { ConnectionError } from '../../../src/main/endpoints/model-errors.ts'
import { measureRequest } from '../../../src/main/llm/token-estimates.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../support/endpoint-registry.ts'
import { startOllama } from '../../support/ollama.ts'

afterEach(() => vi.restoreAllMocks())

const createCall = (content, options = {}) => ({ request: { messages: [{ role: 'user', content }], ...options } })
const createTool = (name) => ({ name, description: '', parameters: { type: 'object' } })

async function setUpTwoEndpoints(localModel, { sameTier = false } = {}) {
  const a = await startTestServer({ kind: 'ollama', models: [{ name: 'local:1b', ...localModel }] })
  const b = await startTestServer({ kind: 'openai', models: ['remote'] })
  const tiers = sameTier
    ? { efficient: { models: ['a/local:1b', 'b/remote'] } }
    : { efficient: { models: ['a/local:1b'] }, capable: { models: ['b/remote'] } }
  const { sendRequest } = openTestRegistry({
    endpoints: { a: toEndpointSettings(a), b: toEndpointSettings(b) },
    tiers,
  })
  return { a, b, sendRequest, getServingEndpoint: async (call) => (await sendRequest(call)).served?.endpoint }
}

function mockClock() {
  const realNow = Date.now
  let offsetMs = 0
  vi.spyOn(Date, 'now').mockImplementation(() => realNow() + offsetMs)
  return (ms) => {
    offsetMs += ms
  }
}

test('uses a model without tool support for tool requests only when no other candidate can serve', async () => {
  const { b, getServingEndpoint } = await setUpTwoEndpoints({ capabilities: ['completion'] })
  const toolCall = createCall('Hi', { tools: [createTool('read'), createTool('clarify')] })
  expect(await getServingEndpoint(createCall('Hi', { tools: [createTool('clarify')] }))).toBe('a')
  expect(await getServingEndpoint(toolCall)).toBe('b')
  expect(await getServingEndpoint({ ...toolCall, target: { tier: 'efficient', pinned: true } })).toBe('a')
  b.reply = () => ({ status: 500, error: 'No.' })
  expect(await getServingEndpoint(toolCall)).toBe('a')
})

test('uses the first model and records no failed attempt when no model supports tools', async () => {
  const models = ['one:1b', 'two:1b'].map((name) => ({ name, capabilities: ['completion'] }))
  const a = await startTestServer({ kind: 'ollama', models })
  const { sendRequest } = openTestRegistry({
    endpoints: { a: toEndpointSettings(a) },
    tiers: { efficient: { models: ['a/one:1b', 'a/two:1b'] } },
  })
  expect(await sendRequest(createCall('Hi', { tools: [createTool('read')] }))).toMatchObject({
    served: { model: 'one:1b' },
    attempts: [],
  })
})

test('records no failed attempt when the first candidate’s endpoint has recovered', async () => {
  const a = await startTestServer({ kind: 'ollama', models: ['one:1b', 'two:1b'] })
  const tiers = { efficient: { models: ['a/one:1b'] }, capable: { models: ['a/two:1b'] } }
  const { sendRequest, registry } = openTestRegistry({ endpoints: { a: toEndpointSettings(a) }, tiers })
  await registry.refreshEndpoints()
  registry.getEndpoint('a').recordHealth(new ConnectionError('refused', 'It has stopped.'))
  expect(await sendRequest(createCall('Hi'))).toMatchObject({ served: { model: 'one:1b' }, attempts: [] })
})

test('fails over to a larger context window when too few tokens remain for the reply', async () => {
  const { sendRequest, getServingEndpoint } = await setUpTwoEndpoints({ window: 1000 })
  const longCall = createCall('word '.repeat(660))
  expect((await sendRequest(longCall)).attempts).toMatchObject([{ model: 'a/local:1b', code: 'overflow' }])
  expect(await getServingEndpoint({ ...longCall, target: { model: 'a/local:1b' } })).toBe('a')
})

test('fails over a session whose calibrated estimate overflows the context window, without affecting other sessions', async () => {
  const { a, getServingEndpoint } = await setUpTwoEndpoints({ window: 2000 })
  a.reply = () => ({ text: 'Hi.', usage: { prompt: 1200, completion: 2 } })
  expect(await getServingEndpoint({ ...createCall('기차'.repeat(250)), sessionId: 'korean' })).toBe('a')
  expect(await getServingEndpoint({ ...createCall('기차'.repeat(500)), sessionId: 'korean' })).toBe('b')
  expect(await getServingEndpoint({ ...createCall('train '.repeat(900)), sessionId: 'english' })).toBe('a')
})

test('opens the circuit breaker after repeated failures and retries after the cooldown', async () => {
  const advanceClock = mockClock()
  const { a, sendRequest, getServingEndpoint } = await setUpTwoEndpoints({})
  a.reply = () => ({ status: 500, error: 'The runner crashed.' })
  for (let call = 0; call < 3; call++) await sendRequest()
  expect((await sendRequest()).attempts[0].detail).toContain('circuit breaker is open')
  expect(a.requests).toHaveLength(3)
  a.reply = () => 'Back.'
  expect(await getServingEndpoint({ target: { model: 'a/local:1b' } })).toBe('a')

  a.reply = () => ({ status: 500, error: 'Again.' })
  for (let call = 0; call < 3; call++) await sendRequest()
  a.reply = () => 'Back.'
  expect(await getServingEndpoint()).toBe('b')
  advanceClock(30_000)
  expect(await getServingEndpoint()).toBe('a')
})

test('does not open the circuit breaker on status 400', async () => {
  const { a, sendRequest } = await setUpTwoEndpoints({})
  a.reply = () => ({ status: 400, error: 'Bad field.' })
  for (let call = 0; call < 5; call++) await sendRequest()
  expect(a.requests).toHaveLength(5)
})

test('starts the cooldown at the third consecutive failure and doubles it up to five minutes', () => {
  let now = 0
  vi.spyOn(Date, 'now').mockImplementation(() => now)
  const property = fc.property(fc.array(fc.integer({ min: 0, max: 9 })), (draws) => {
    const breaker = new CircuitBreaker()
    let failureCount = 0
    for (const draw of draws) {
      failureCount = draw === 0 ? 0 : failureCount + 1
      breaker[draw === 0 ? 'recordSuccess' : 'recordFailure']('model')
      expect(breaker.getRemainingCooldownMs('model')).toBe(
        failureCount < 3 ? 0 : Math.min(300_000, 30_000 * 2 ** (failureCount - 3)),
      )
      now += breaker.getRemainingCooldownMs('model')
    }
  })
  fc.assert(property, { seed: 5 })
})

test('fails over from a busy on-device model to the next model in its tier', async () => {
  const { a, getServingEndpoint } = await setUpTwoEndpoints({}, { sameTier: true })
  const replyBarrier = Promise.withResolvers()
  a.reply = () => ({ wait: replyBarrier.promise, text: 'Hi.' })
  const first = getServingEndpoint()
  await vi.waitFor(() => expect(a.requests).toHaveLength(1))
  expect(await getServingEndpoint()).toBe('b')
  replyBarrier.resolve()
  expect(await first).toBe('a')
})

const TEXTS = {
  Korean: [
    '오늘 아침 서울역에서 부산으로 가는 기차를 탔습니다. 창밖으로 논과 산이 천천히 지나갔고 승객들은 조용히 책을 읽었습니다. ',
    '회의는 다음 주 화요일 오후에 열립니다. 발표 자료를 미리 준비하고 참석하지 못하는 사람은 담당자에게 알려 주세요. ',
  ],
  code: [
    'function total(rows) {\n  let sum = 0\n  for (const { price, count } of rows) sum += price * count\n  return sum\n}\n',
    'const byId = new Map(users.map((user) => [user.id, user]))\nif (!byId.has(id)) throw new Error("no user")\n',
  ],
}

test('calibrates estimates for similar text to within 20% after one reply from a real model', {
  tags: ['models'],
  timeout: 600_000,
}, async () => {
  const { url, stop } = await startOllama({ models: true })
  onTestFinished(stop)
  const { sendRequest } = openTestRegistry({
    endpoints: { server: { kind: 'ollama', url } },
    tiers: { efficient: { models: ['server/small'] } },
  })
  for (const [name, texts] of Object.entries(TEXTS)) {
    const calibration = new TokenCalibration()
    const caller = { conversationId: 'c', sessionId: name }
    const [first, second] = texts.map((text) => createCall(text.repeat(7), { maxTokens: 4, temperature: 0 }))
    calibration.recordUsage(
      'server/small',
      caller,
      measureRequest(first.request),
      (await sendRequest(first)).usage.promptTokens,
    )
    const actualTokens = (await sendRequest(second)).usage.promptTokens
    const { expected: expectedTokens } = calibration.estimateTokens(
      'server/small',
      caller,
      measureRequest(second.request),
    )
    expect(Math.abs(expectedTokens / actualTokens - 1), name).toBeLessThan(0.2)
  }
})
