import { expect, test } from 'vitest'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../../../support/endpoint-registry.ts'

async function createOllamaHarness(options = {}, overrides = {}) {
  const server = await startTestServer({ kind: 'ollama', ...options })
  return {
    server,
    ...openTestRegistry({
      endpoints: { a: toEndpointSettings(server, overrides) },
      tiers: { efficient: { models: ['a/model'] } },
    }),
  }
}

const userMessage = { role: 'user', content: 'Hi' }

test.each([
  [{ status: 503, error: 'server busy, please try again', headers: {} }, 'busy'],
  [{ status: 400, error: 'the input length exceeds the context length' }, 'overflow'],
  [{ status: 400, error: 'prompt is longer than the context length' }, 'overflow'],
  [{ status: 400, error: '"model" does not support thinking' }, 'unsupported'],
  [{ status: 403, error: 'ollama cloud is disabled' }, 'unsupported'],
  [{ status: 404, error: "model 'model' not found" }, 'missing_model'],
  [{ text: 'So', error: 'model runner has unexpectedly stopped' }, 'server'],
  [{ text: 'So', end: 'cut' }, 'broken_stream'],
])('maps the response %j to failure code %s', async (reply, code) => {
  const { sendRequest } = await createOllamaHarness({ reply: () => reply })
  expect((await sendRequest()).error?.code).toBe(code)
})

test("includes Ollama's message in an insufficient-memory error", async () => {
  const error = 'model requires more system memory (40 GiB) than is available (9 GiB)'
  const { sendRequest } = await createOllamaHarness({ reply: () => ({ status: 500, error }) })
  expect((await sendRequest()).error?.message).toContain(error)
})

test('parses reasoning and cached tokens, and omits `think` by default', async () => {
  const finalLine = { message: { content: 'a', thinking: 'hm' }, done: true, prompt_eval_count: 9, eval_count: 1 }
  const raw = [`${JSON.stringify({ ...finalLine, prompt_eval_cached_count: 7 })}\n`]
  const { sendRequest, server, usage } = await createOllamaHarness({ reply: () => ({ raw }) })
  expect(await sendRequest({ request: { messages: [userMessage] } })).toMatchObject({ reasoning: 'hm', text: 'a' })
  expect(JSON.stringify(usage)).toContain('"cachedTokens":7')
  expect(server.requests[0].body.think).toBeUndefined()
})

test('sends tool call arguments as an object', async () => {
  const { sendRequest, server } = await createOllamaHarness()
  const messages = [
    userMessage,
    { role: 'assistant', content: '', toolCalls: [{ id: 'c', name: 'read', arguments: '{"path":"a"}' }] },
    { role: 'tool', content: 'text', name: 'read', toolCallId: 'c' },
  ]
  await sendRequest({ request: { messages, tools: [{ name: 'read', description: '', parameters: {} }] } })
  expect(server.requests[0].body.messages[1].tool_calls).toEqual([
    { id: 'c', function: { name: 'read', arguments: { path: 'a' } } },
  ])
})

test('sends `keep_alive` as a number, with the model setting overriding the endpoint setting', async () => {
  const settings = { keep_alive: 60, models: { model: { keep_alive: -1 } } }
  const { sendRequest, server } = await createOllamaHarness({ models: ['model', 'other'] }, settings)
  await sendRequest()
  await sendRequest({ target: { model: 'a/other' } })
  expect(server.requests.map(({ body }) => body.keep_alive)).toEqual([-1, 60])
})

test('flags a cloud model and omits its schema, and does not list an embedding model', async () => {
  const models = [
    { name: 'model', cloud: true },
    { name: 'embedder', capabilities: ['embedding'] },
  ]
  const { sendRequest, server, registry } = await createOllamaHarness({ models })
  expect((await sendRequest({ request: { messages: [userMessage], schema: { type: 'object' } } })).served?.zone).toBe(
    'cloud',
  )
  expect(server.requests[0].body.format).toBeUndefined()
  expect(registry.state.endpoints[0].models).toMatchObject([{ name: 'model', cloud: true }])
})

test('aborting a request before its response headers closes only that connection', async () => {
  const responseBarrier = Promise.withResolvers()
  const { sendRequest, server } = await createOllamaHarness({
    reply: () => ({ wait: responseBarrier.promise, text: 'ok' }),
  })
  const abortController = new AbortController()
  const abortedCall = sendRequest({ signal: abortController.signal })
  await expect.poll(() => server.requests.length).toBe(1)
  const otherCall = sendRequest()
  abortController.abort()
  await Promise.all([abortedCall, server.requests[0].closed])
  responseBarrier.resolve()
  expect([server.requests[0].disconnected, (await otherCall).text]).toEqual([true, 'ok'])
})
