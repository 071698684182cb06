import { expect, onTestFinished, test, vi } from 'vitest'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../support/endpoint-registry.ts'
import { startLlamaCpp } from '../../support/llama-cpp.ts'

const createTiers = (model) => ({ efficient: { models: [`a/${model}`, `b/${model}`] } })

async function setUpTwoReplicas(zones = {}) {
  const [a, b] = [await startTestServer({ kind: 'openai' }), await startTestServer({ kind: 'openai' })]
  const endpoints = {
    a: toEndpointSettings(a, { zone: 'campus' }),
    b: toEndpointSettings(b, { zone: zones.b ?? 'campus' }),
  }
  const { sendRequest } = openTestRegistry({ endpoints, tiers: createTiers('model') })
  return {
    a,
    b,
    sendRequest,
    getServingEndpoint: async (sessionId) => (await sendRequest({ sessionId })).served?.endpoint,
  }
}

test('keeps a conversation on its replica when its session changes', async () => {
  const { a, sendRequest } = await setUpTwoReplicas()
  const replyBarrier = Promise.withResolvers()
  a.reply = () => ({ wait: replyBarrier.promise, text: 'Hi.' })
  const otherCall = sendRequest()
  const firstReply = await sendRequest({ conversationId: 'c1', sessionId: 'code-worker' })
  replyBarrier.resolve()
  await otherCall
  const secondReply = await sendRequest({ conversationId: 'c1', sessionId: 'ops-worker' })
  expect([firstReply.served?.endpoint, secondReply.served?.endpoint]).toEqual(['b', 'b'])
})

test('assigns new sessions to the least loaded replica and keeps session affinity', async () => {
  const { a, b, getServingEndpoint } = await setUpTwoReplicas()
  const replyBarrier = Promise.withResolvers()
  a.reply = b.reply = () => ({ wait: replyBarrier.promise, text: 'Hi.' })
  const first = ['s1', 's2', 's3', 's4'].map(getServingEndpoint)
  await vi.waitFor(() => expect(a.requests.length + b.requests.length).toBe(4))
  replyBarrier.resolve()
  expect(await Promise.all(first)).toEqual(['a', 'b', 'a', 'b'])
  expect([await getServingEndpoint('s2'), await getServingEndpoint('s1'), await getServingEndpoint('new')]).toEqual([
    'b',
    'a',
    'a',
  ])
})

test('treats the same model in another zone as a failover candidate, not a replica', async () => {
  const { a, getServingEndpoint } = await setUpTwoReplicas({ b: 'cloud' })
  a.reply = () => ({ wait: 50, text: 'Hi.' })
  expect(await Promise.all(['s1', 's2'].map(getServingEndpoint))).toEqual(['a', 'a'])
})

test('skips a replica until its Retry-After delay expires', async () => {
  const { a, getServingEndpoint } = await setUpTwoReplicas()
  a.reply = () => ({ status: 429, headers: { 'retry-after': '3600' } })
  expect([await getServingEndpoint('s1'), await getServingEndpoint('s2')]).toEqual(['b', 'b'])
  expect(a.requests).toHaveLength(1)
})

test('waits for Retry-After when every replica is busy, and stops waiting on abort', async () => {
  const { a, b, sendRequest, getServingEndpoint } = await setUpTwoReplicas()
  const requestTimes = []
  a.reply = () => (requestTimes.push(Date.now()) === 1 ? { status: 503, headers: { 'retry-after': '1' } } : 'Hi.')
  b.reply = () => ({ status: 503, headers: { 'retry-after': '50' } })
  expect(await getServingEndpoint('s1')).toBe('a')
  expect(requestTimes[1] - requestTimes[0]).toBeGreaterThanOrEqual(990)

  a.reply = b.reply
  expect(await sendRequest({ signal: AbortSignal.timeout(300) })).toMatchObject({ finish: 'stopped' })
})

test('fails with code `busy` when Retry-After exceeds one minute', async () => {
  const { a, b, sendRequest } = await setUpTwoReplicas()
  a.reply = b.reply = () => ({ status: 429, headers: { 'retry-after': '600' } })
  expect((await sendRequest()).error?.code).toBe('busy')
})

test(
  'fails only replies that are already streaming when one of two real llama.cpp servers is killed',
  { tags: ['models'] },
  async () => {
    const args = ['--threads', '1', '--ctx-size', '512']
    const [a, b] = await Promise.all([startLlamaCpp({ args }), startLlamaCpp({ args })])
    onTestFinished(() => Promise.all([a.kill(), b.kill()]))
    const endpoints = { a: { kind: 'openai', url: a.url }, b: { kind: 'openai', url: b.url } }
    const { sendRequest } = openTestRegistry({ endpoints, tiers: createTiers('small') })
    const request = { messages: [{ role: 'user', content: 'Count to twenty.' }], maxTokens: 6, temperature: 0 }
    const onEvent = (event) => event.type === 'serving' && event.served.endpoint === 'a' && a.kill()

    const replies = await Promise.all(
      Array.from({ length: 12 }, (_, i) => sendRequest({ sessionId: `s${i}`, request, onEvent })),
    )
    const failedOver = replies.filter(({ attempts }) => attempts.some(({ model }) => model === 'a/small'))
    expect(failedOver.length).toBeGreaterThan(2)
    expect(replies.filter(({ error, served }) => error && served?.endpoint !== 'a')).toEqual([])
  },
  600_000,
)
