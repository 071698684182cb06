import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { ChatChunk, ChatRequest } from '../../../../src/main/llm/chat-types.ts'
import { splitThinking } from '../../../../src/main/llm/think-tags.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../../support/endpoint-registry.ts'
import type { ScriptedOptions } from '../../../support/scripted-server.ts'
import { formatSseDelta, formatSseEvent } from '../../../support/wire-formats.ts'

async function createHarness(options: ScriptedOptions, overrides = {}) {
  const server = await startTestServer(options)
  return {
    server,
    ...openTestRegistry({
      endpoints: { a: toEndpointSettings(server, overrides) },
      tiers: { efficient: { models: ['a/model'] } },
    }),
  }
}

test.each([
  [131_072, undefined, 16_384],
  [2048, undefined, 2048],
  [131_072, 65_536, 65_536],
  [2048, 65_536, 2048],
])(
  'with trained context %i and `context` %s, Ollama requests set num_ctx %i and disable truncation',
  async (window, context, num_ctx) => {
    const { server, sendRequest } = await createHarness(
      { kind: 'ollama', models: [{ name: 'model:latest', window }] },
      { models: { model: { context } } },
    )
    await sendRequest()
    await sendRequest({
      request: { messages: [{ role: 'user', content: 'x' }], schema: { type: 'object' }, thinking: false },
    })
    const commonFields = { truncate: false, shift: false, options: { num_ctx } }
    expect(server.requests.map(({ body }) => body)).toMatchObject([
      commonFields,
      { ...commonFields, think: false, format: { type: 'object' } },
    ])
  },
)

test('rejects a device-only request after a local model becomes a cloud model', async () => {
  const { server, sendRequest } = await createHarness({ kind: 'ollama' })
  expect((await sendRequest({ maxZone: 'device' })).served?.zone).toBe('device')
  server.models = [{ name: 'model', cloud: true }]
  expect((await sendRequest({ maxZone: 'device' })).error?.code).toBe('zone')
  expect((await sendRequest({ maxZone: 'campus', target: { model: 'a/big:120b-cloud' } })).error?.code).toBe('zone')
  expect(server.requests).toHaveLength(1)
})

test('sends an image only to a vision model, and never interprets it as a file path', async () => {
  const { server, sendRequest } = await createHarness({
    kind: 'ollama',
    models: ['model', { name: 'vision', capabilities: ['completion', 'vision'] }],
  })
  const request: ChatRequest = {
    messages: [{ role: 'user', content: 'x', images: [{ mediaType: 'image/png', base64: 'LICENSE' }] }],
    tools: [{ name: 'read', description: '', parameters: {} }],
  }
  expect((await sendRequest({ request })).error?.code).toBe('unsupported')
  await sendRequest({ request, target: { model: 'a/vision' } })
  expect(server.requests.map(({ body }) => [body.messages[0].images, body.tools])).toEqual([[['LICENSE'], undefined]])
})

test.each([
  [{ reasoning_content: 'hm' }],
  [{ reasoning: 'hm', reasoning_content: 'hm' }],
  [{ reasoning_details: [{ text: 'hm' }] }],
  [{ content: '<think>hm</think>\n\n' }],
])('parses reasoning from %j when streamed one byte at a time', async (delta) => {
  const stream = `: keepalive\n\n${formatSseDelta(delta)}${formatSseDelta({ content: '안녕' }, 'length')}`.replaceAll(
    '\n',
    '\r\n',
  )
  const { sendRequest } = await createHarness({
    kind: 'openai',
    reply: () => ({ raw: [...Buffer.from(stream)].map((byte) => Uint8Array.of(byte)) }),
  })
  expect(await sendRequest()).toMatchObject({ reasoning: 'hm', text: '안녕', finish: 'length' })
})

test.each([{ error: 'boom' }, { error: { message: 'boom' } }, { object: 'error', message: 'boom' }])(
  'treats the event %j as an error even when [DONE] follows',
  async (error) => {
    const { sendRequest } = await createHarness({
      kind: 'openai',
      reply: () => ({ raw: [formatSseDelta({ content: 'a' }), formatSseEvent(error), 'data: [DONE]\n\n'] }),
    })
    expect((await sendRequest()).error?.message).toContain('boom')
  },
)

test('retries without an optional field that the server rejects', async () => {
  const { sendRequest } = await createHarness({
    kind: 'openai',
    reply: ({ body }) => (body.stream_options ? { status: 400, error: 'Unknown field: stream_options' } : 'ok'),
  })
  expect((await sendRequest()).text).toBe('ok')
})

test('retries with `max_completion_tokens` when the server rejects `max_tokens`', async () => {
  const { sendRequest } = await createHarness({
    kind: 'openai',
    reply: ({ body }) =>
      body.max_tokens
        ? { status: 400, error: "Use 'max_completion_tokens' instead." }
        : `${body.max_completion_tokens}`,
  })
  expect((await sendRequest({ request: { messages: [{ role: 'user', content: 'x' }], maxTokens: 9 } })).text).toBe('9')
})

test('parses think tags independently of chunk boundaries', async () => {
  const textArbitrary = fc
    .array(fc.constantFrom('a', ' ', '<', '</thin', '<think>', '\n'))
    .map((parts) => parts.join(''))
  const property = fc.asyncProperty(
    fc.option(textArbitrary),
    textArbitrary,
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 20 }),
    async (reasoning, suffix, chunkLengths) => {
      const answer = `x${suffix}</think>`
      let source = reasoning === null ? answer : `\n<think>${reasoning}</think>\n\n${answer}`
      async function* generateChunks(): AsyncGenerator<ChatChunk> {
        for (const chunkLength of [...chunkLengths, Infinity]) {
          yield { type: 'text', text: source.slice(0, chunkLength) }
          source = source.slice(chunkLength)
          if (!source) break
        }
        yield { type: 'end', finish: 'stop', usage: null }
      }
      const actual = { text: '', reasoning: '' }
      for await (const chunk of splitThinking(generateChunks())) if ('text' in chunk) actual[chunk.type] += chunk.text
      expect(actual).toEqual({ text: answer, reasoning: reasoning ?? '' })
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 300 })
})

test.each(['ollama', 'openai'] as const)('sends %s a tool call with an argument named `constructor`', async (kind) => {
  const { server, sendRequest } = await createHarness({ kind })
  const call = { id: 'c1', name: 'make', arguments: '{"constructor":"Lotus"}' }
  const messages: ChatRequest['messages'] = [
    { role: 'user', content: 'Add the team' },
    { role: 'assistant', content: '', toolCalls: [call] },
    { role: 'tool', content: 'Done', toolCallId: 'c1', name: 'make' },
  ]
  await sendRequest({ request: { messages } })
  expect(JSON.stringify(server.requests)).toContain('Lotus')
})
