import { describe, expect, test, vi } from 'vitest'
import { testReply } from '../../../src/main/dispatch/connection-test.ts'
import type { ChatRequest } from '../../../src/main/llm/chat-types.ts'
import {
  FAST_PROBE_TIMING,
  openTestRegistry,
  startTestServer,
  toEndpointSettings,
} from '../../support/endpoint-registry.ts'
import type { ScriptedOptions, ScriptedReply } from '../../support/scripted-server.ts'

const waitUntil = (assertion: () => void) => vi.waitFor(assertion, { timeout: 30_000 })
const pinnedTarget = { tier: 'efficient', pinned: true } as const

const requestWithTools: ChatRequest = {
  tools: [{ name: 'read', description: 'Reads a file', parameters: { type: 'object' } }],
  messages: [
    { role: 'user', content: 'Read it' },
    { role: 'assistant', content: '', toolCalls: [{ id: 'c1', name: 'read', arguments: '{"path":"a"}' }] },
    { role: 'tool', content: 'contents', toolCallId: 'c1', name: 'read' },
  ],
}

describe.each(['ollama', 'openai'] as const)('%s', (kind) => {
  async function setUpTwoEndpoints(firstServerOptions: Partial<ScriptedOptions> = {}, options = {}) {
    const a = await startTestServer({ kind, ...firstServerOptions })
    const b = await startTestServer({ kind, reply: () => 'second' })
    const tiers = { efficient: { models: ['a/model'] }, capable: { models: ['b/model'] } }
    return {
      a,
      b,
      ...openTestRegistry(
        {
          endpoints: { a: toEndpointSettings(a, { zone: 'cloud' }), b: toEndpointSettings(b, { zone: 'device' }) },
          tiers,
        },
        options,
      ),
    }
  }

  test("returns the reply's reasoning, text, tool calls and usage", async () => {
    const toolCalls = [1, 2].map((n) => ({ name: 'read', arguments: { path: `é${n}` } }))
    const { sendRequest, events, usage } = await setUpTwoEndpoints({
      reply: () => ({ reasoning: 'hm', text: ['He', 'llo'], toolCalls, usage: { prompt: 7, completion: 3 } }),
    })
    expect(await sendRequest()).toMatchObject({
      finish: 'stop',
      text: 'Hello',
      reasoning: 'hm',
      toolCalls: [{ arguments: '{"path":"é1"}' }, { id: 'call_1', name: 'read', arguments: '{"path":"é2"}' }],
      served: { tier: 'efficient', endpoint: 'a', model: 'model' },
    })
    expect(events.slice(0, 3).map(({ type }) => type)).toEqual(['trying', 'serving', 'reasoning'])
    expect(usage).toMatchObject([{ usage: { promptTokens: 7, completionTokens: 3 } }])
  })

  test.each<[ScriptedReply, string]>([
    [{ status: 500 }, 'server'],
    [{ status: 503 }, 'busy'],
    [{ status: 401 }, 'auth'],
    [{ status: 400, error: 'the input length exceeds the context length' }, 'overflow'],
    [{ status: 400, error: "This model's maximum context length is 8 tokens" }, 'overflow'],
    [{ error: 'runner crashed' }, 'server'],
    [{}, 'broken_stream'],
    [{ text: ' \n' }, 'broken_stream'],
    [{ end: 'die' }, 'broken_stream'],
  ])('fails over to the other tier on %j, unless the tier is pinned', async (reply, code) => {
    const { sendRequest } = await setUpTwoEndpoints({ reply: () => reply })
    expect(await sendRequest()).toMatchObject({ text: 'second', served: { tier: 'capable' }, attempts: [{ code }] })
    expect(await sendRequest({ target: pinnedTarget })).toMatchObject({ finish: 'failed', error: { code } })
  })

  test.each<ScriptedReply>([{ error: 'out of memory' }, { end: 'cut' }, { end: 'die' }])(
    'fails and keeps the partial text on %j after the first token',
    async (ending) => {
      const { sendRequest, b } = await setUpTwoEndpoints({ reply: () => ({ text: ['Part', 50], ...ending }) })
      expect(await sendRequest()).toMatchObject({ finish: 'failed', text: 'Part' })
      expect(b.requests).toEqual([])
    },
  )

  test.each<ScriptedReply>([{ hang: true }, { text: 'Part', end: 'hang' }])(
    'closes the upstream connection on abort during %j',
    async (reply) => {
      const { sendRequest, a, b, events } = await setUpTwoEndpoints({ reply: () => reply })
      const controller = new AbortController()
      const pendingReply = sendRequest({ signal: controller.signal })
      await waitUntil(() =>
        expect([a.requests.length, events.at(-1)?.type]).toEqual([1, reply.text ? 'text' : 'trying']),
      )
      controller.abort()
      expect(await pendingReply).toMatchObject({ finish: 'stopped', error: null, text: reply.text ?? '' })
      await a.requests[0]?.closed
      expect(a.requests[0]?.disconnected).toBe(true)
      expect(b.requests).toEqual([])
    },
  )

  test('fails over when the server becomes unresponsive during a call', async () => {
    const { sendRequest, a, registry } = await setUpTwoEndpoints({}, { timing: FAST_PROBE_TIMING })
    await waitUntil(async () => expect((await registry.refreshEndpoints()).endpoints[0]?.health).toBe('up'))
    a.frozen = true
    expect(await sendRequest()).toMatchObject({ text: 'second', attempts: [{ code: 'timeout' }] })
    await a.requests[0]?.closed
    expect(registry.state.endpoints[0]?.health).toBe('down')
  })

  test('waits for a server that fails probes when no other endpoint is available', async () => {
    const a = await startTestServer({ kind, models: ['one', 'two'] })
    a.reply = () => {
      a.frozen = true
      return { wait: 5 * (FAST_PROBE_TIMING.pollIntervalMs + FAST_PROBE_TIMING.probeTimeoutMs), text: 'late' }
    }
    const tiers = { efficient: { models: ['a/one'] }, capable: { models: ['a/two'] } }
    const { sendRequest, registry } = openTestRegistry(
      { endpoints: { a: toEndpointSettings(a) }, tiers },
      { timing: FAST_PROBE_TIMING },
    )
    await waitUntil(async () => expect((await registry.refreshEndpoints()).endpoints[0]?.health).toBe('up'))
    expect(await sendRequest()).toMatchObject({ text: 'late', attempts: [] })
    expect(a.requests).toHaveLength(1)
  })

  test('predictModel does not wait for the first health check of an unresponsive server', async () => {
    const { dispatch, a } = await setUpTwoEndpoints({}, { timing: { pollIntervalMs: 5, probeTimeoutMs: 600_000 } })
    a.frozen = true
    expect(await dispatch.predictModel(pinnedTarget)).toBeNull()
  })

  test.each(['Hm.\n</think>\n\nFour.', 'Hm.</think>Four.'])('splits %j into reasoning and text', async (text) => {
    const { sendRequest } = await setUpTwoEndpoints({ reply: () => ({ text: [...text] }) })
    expect(await sendRequest()).toMatchObject({ finish: 'stop', reasoning: 'Hm.', text: 'Four.' })
  })

  test.each(['Use `</think>`', '```\n</think>\n```', 'It ends with </think> there', 'Write "</think>" last'])(
    'parses %j as text without reasoning',
    async (text) => {
      const { sendRequest } = await setUpTwoEndpoints({ reply: () => text })
      expect(await sendRequest()).toMatchObject({ reasoning: '', text })
    },
  )

  test('fails a reply whose reasoning reaches the token limit, but passes the connection test', async () => {
    const { sendRequest, dispatch } = await setUpTwoEndpoints({
      reply: () => ({ reasoning: 'hm', finish: 'length' }),
    })
    expect((await sendRequest()).error?.message).toMatch(/length limit while reasoning/)
    expect(await testReply(dispatch, 'a/model')).toBeNull()
  })

  test('waits for output while the server responds to probes', async () => {
    const replyBarrier = Promise.withResolvers<void>()
    const { sendRequest, a } = await setUpTwoEndpoints(
      { reply: () => ({ wait: replyBarrier.promise, text: 'late' }) },
      { timing: { pollIntervalMs: 5, probeTimeoutMs: 20_000 } },
    )
    const pendingReply = sendRequest()
    await waitUntil(() => expect(a.hits.length).toBeGreaterThan(20))
    replyBarrier.resolve()
    expect((await pendingReply).text).toBe('late')
  })

  test('skips an unhealthy endpoint, but retries it when no other candidate remains', async () => {
    const { sendRequest, a, registry } = await setUpTwoEndpoints()
    await a.close()
    await registry.refreshEndpoints()
    const restartedServer = await startTestServer({ kind, port: a.port })
    restartedServer.frozen = true
    expect(await sendRequest()).toMatchObject({ text: 'second', attempts: [{ code: 'unreachable' }] })
    await restartedServer.close()
    await registry.refreshEndpoints()
    await startTestServer({ kind, port: a.port, reply: () => 'back' })
    expect(await sendRequest({ target: pinnedTarget })).toMatchObject({ text: 'back', attempts: [] })
  })

  test('excludes a disabled tier from direct calls, failover and pinned models', async () => {
    const { sendRequest, settings, a, b } = await setUpTwoEndpoints()
    settings.applyEdits([{ path: ['tiers', 'efficient', 'enabled'], value: false }])
    expect((await sendRequest()).text).toBe('second')
    expect((await sendRequest({ target: pinnedTarget })).error?.code).toBe('disabled')
    expect((await sendRequest({ target: { model: 'a/model' } })).error?.code).toBe('disabled')
    b.reply = () => ({ status: 500 })
    expect((await sendRequest({ target: { tier: 'capable', pinned: false } })).finish).toBe('failed')
    expect(a.hits).toEqual([])
  })

  test('fails over from an empty tier, unless the tier is pinned', async () => {
    const { sendRequest, settings } = await setUpTwoEndpoints()
    settings.applyEdits([{ path: ['tiers', 'efficient', 'models'], value: [] }])
    expect((await sendRequest()).text).toBe('second')
    expect((await sendRequest({ target: pinnedTarget })).error?.message).toMatch(/efficient tier has no model/)
  })

  test('skips a model outside `maxZone` or with too small a context window', async () => {
    const { sendRequest, a, dispatch } = await setUpTwoEndpoints({ models: [{ name: 'model', window: 512 }] })
    expect(await sendRequest({ maxZone: 'campus' })).toMatchObject({ text: 'second', attempts: [{ code: 'zone' }] })
    const request: ChatRequest = { messages: [{ role: 'user', content: '한'.repeat(700) }] }
    expect(await sendRequest({ request })).toMatchObject({ text: 'second', attempts: [{ code: 'overflow' }] })
    expect(a.requests).toEqual([])
    expect(await dispatch.predictModel(pinnedTarget)).toMatchObject({ window: 512 })
  })

  test('does not follow HTTP redirects', async () => {
    const { sendRequest, a, b } = await setUpTwoEndpoints()
    a.reply = () => ({ status: 307, headers: { location: b.url } })
    expect((await sendRequest({ target: pinnedTarget })).error?.message).toMatch(/redirects/)
    expect(b.hits).toEqual([])
  })

  test("lists each candidate's error and redacts the API key when all candidates fail", async () => {
    const { sendRequest, a, b, secrets } = await setUpTwoEndpoints({
      reply: () => ({ status: 401, error: 'bad key sk-secret' }),
    })
    await secrets.set('a', a.url, 'sk-secret')
    await b.close()
    expect((await sendRequest()).error?.message).toMatch(
      /a\/model: .*bad key \[key\]\nb\/model: .*refused the connection/,
    )
  })

  test('retries without tools when the server rejects them', async () => {
    const { sendRequest, a } = await setUpTwoEndpoints({
      reply: ({ body }) => (body.tools ? { status: 400, error: 'model does not support tools' } : 'plain'),
    })
    expect((await sendRequest({ request: requestWithTools, target: { tier: 'efficient', pinned: true } })).text).toBe(
      'plain',
    )
    const [first, second] = a.requests
    expect(first?.body.messages[1].tool_calls[0].function.arguments).toEqual(
      kind === 'ollama' ? { path: 'a' } : '{"path":"a"}',
    )
    expect(first?.body.messages[2]).toMatchObject({ role: 'tool', tool_call_id: 'c1' })
    expect(second?.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user'])
    expect(second?.text).toContain('contents')
  })
})

test('parses content delivered as thinking and text parts', async () => {
  const content = [
    { type: 'thinking', thinking: [{ type: 'text', text: 'hm' }] },
    { type: 'text', text: 'Four' },
  ]
  const raw = [`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason: 'stop' }] })}\n\n`]
  const a = await startTestServer({ kind: 'openai', reply: () => ({ raw }) })
  const { sendRequest } = openTestRegistry({
    endpoints: { a: toEndpointSettings(a) },
    tiers: { efficient: { models: ['a/model'] } },
  })
  expect(await sendRequest()).toMatchObject({ finish: 'stop', reasoning: 'hm', text: 'Four' })
})

test('rejects a disabled tier’s model when it is addressed with its `:latest` tag', async () => {
  const a = await startTestServer({ kind: 'ollama', models: [{ name: 'big:latest' }] })
  const { sendRequest } = openTestRegistry({
    endpoints: { a: toEndpointSettings(a) },
    tiers: { capable: { models: ['a/big'], enabled: false } },
  })
  expect((await sendRequest({ target: { model: 'a/big:latest' } })).error?.code).toBe('disabled')
  expect(a.hits).toEqual([])
})
