import Anthropic from '@anthropic-ai/sdk'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startTestGateway } from '../../../../support/gateway.ts'
import { startScriptedServer } from '../../../../support/scripted-server.ts'

const readTool = {
  name: 'Read',
  description: 'Reads',
  input_schema: { type: 'object', properties: { path: { type: 'string' } } },
}
const baseRequest = { model: 'box/small', max_tokens: 500, messages: [{ role: 'user', content: 'hi' }] }
const createRequest = (...content) => ({ ...baseRequest, messages: [{ role: 'user', content }] })
const png = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }
const pdf = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'AAAA' } }
const toolUseMessage = { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Read', input: {} }] }

async function startWithClient(reply, options = {}) {
  const { url, token, server } = await startTestGateway({ ...(reply && { reply: () => reply }), ...options })
  const { messages } = new Anthropic({ baseURL: url, apiKey: token, authToken: null, maxRetries: 0 })
  return { messages, server, getUpstreamBody: () => server.requests.at(-1).body }
}

describe.each([
  ['streaming', (messages, body) => messages.stream(body).finalMessage()],
  ['non-streaming', (messages, body) => messages.create(body)],
])('the Anthropic client, %s', (_, sendRequest) => {
  it('receives thinking, text, tool calls and usage, and can resend them as history', async () => {
    const toolCalls = ['a', 'b'].map((path) => ({ name: 'Read', arguments: { path } }))
    const usage = { prompt: 100, completion: 7, cached: 60 }
    const { messages, getUpstreamBody } = await startWithClient({
      reasoning: ['Let me ', 'see.'],
      text: ['On ', 'it.'],
      toolCalls,
      usage,
    })
    const body = { ...baseRequest, tools: [readTool], thinking: { type: 'adaptive' } }
    const reply = await sendRequest(messages, body)
    expect(reply).toMatchObject({
      content: [
        { type: 'thinking', thinking: 'Let me see.', signature: expect.stringMatching(/./) },
        { type: 'text', text: 'On it.' },
        { type: 'tool_use', name: 'Read', input: { path: 'a' } },
        { type: 'tool_use', name: 'Read', input: { path: 'b' } },
      ],
      stop_reason: 'tool_use',
      usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 7 },
    })
    const results = reply.content.slice(2).map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: id }))
    const turns = [
      { role: 'assistant', content: reply.content },
      { role: 'user', content: results },
    ]
    await sendRequest(messages, { ...body, messages: [...baseRequest.messages, ...turns] })
    expect(getUpstreamBody().messages.slice(1)).toMatchObject([
      { content: 'On it.', reasoning_content: 'Let me see.', tool_calls: [{ id: 'call_0' }, { id: 'call_1' }] },
      { role: 'tool', tool_call_id: 'call_0' },
      { role: 'tool', tool_call_id: 'call_1' },
    ])
  })

  it('receives no thinking unless enabled, and `max_tokens` for a truncated reply', async () => {
    const { messages } = await startWithClient({ reasoning: 'Hm.', text: 'Half', finish: 'length' })
    expect(await sendRequest(messages, baseRequest)).toMatchObject({
      content: [{ text: 'Half' }],
      stop_reason: 'max_tokens',
    })
  })

  it('receives the overflow message that triggers compaction in Claude Code', async () => {
    const { messages } = await startWithClient(null, { models: [{ name: 'small', window: 1000 }] })
    await expect(
      sendRequest(messages, createRequest({ type: 'text', text: 'word '.repeat(9000) })),
    ).rejects.toMatchObject({
      status: 400,
      message: expect.stringMatching(/prompt is too long: \d+ tokens > 1000 maximum/),
    })
  })

  it('throws when the upstream stream is interrupted', async () => {
    const { messages } = await startWithClient({ text: 'Half', end: 'die' })
    await expect(sendRequest(messages, baseRequest)).rejects.toThrow(/api_error/)
  })
})

it('forwards options and drops Anthropic-specific fields', async () => {
  const { messages, getUpstreamBody } = await startWithClient()
  await messages.create({
    ...baseRequest,
    tools: [readTool, { type: 'web_search_20250305', name: 'web_search' }],
    tool_choice: { type: 'tool', name: 'Read', disable_parallel_tool_use: true },
    thinking: { type: 'adaptive' },
    output_config: { effort: 'max', format: { type: 'json_schema', schema: { type: 'object' } } },
    stop_sequences: ['END'],
    top_k: 20,
    context_management: { edits: [] },
  })
  expect(getUpstreamBody()).toMatchObject({
    tools: [{ function: { name: 'Read' } }],
    tool_choice: { type: 'function', function: { name: 'Read' } },
    parallel_tool_calls: false,
    reasoning_effort: 'high',
    response_format: { json_schema: { schema: { type: 'object' } } },
    stop: ['END'],
    top_k: 20,
  })
  expect(getUpstreamBody()).not.toHaveProperty('context_management')
})

it('applies `tool_choice` for Ollama by filtering the tool list', async () => {
  const { messages, getUpstreamBody } = await startWithClient(null, { kind: 'ollama' })
  const tool_choice = { type: 'tool', name: 'Read' }
  await messages.create({
    ...baseRequest,
    tools: [{ ...readTool, name: 'Other' }, readTool],
    tool_choice,
    stop_sequences: ['END'],
    novel: 1,
  })
  expect(getUpstreamBody()).toMatchObject({ tools: [{ function: { name: 'Read' } }], options: { stop: ['END'] } })
  expect(getUpstreamBody()).not.toHaveProperty('novel')
})

it('strips Claude Code’s attribution header from the system prompt', async () => {
  const { messages, getUpstreamBody } = await startWithClient()
  const system = ['x-anthropic-billing-header: cc_version=2.1; cch=1a2b3;', 'Be brief.']
  await messages.create({ ...baseRequest, system: system.map((text) => ({ type: 'text', text })) })
  expect(getUpstreamBody().messages[0]).toEqual({ role: 'system', content: 'Be brief.' })
})

it('parses images and text documents, and ignores unknown block types', async () => {
  const { messages, getUpstreamBody } = await startWithClient()
  const notes = { type: 'document', title: 'Notes', source: { type: 'text', media_type: 'text/plain', data: 'Milk' } }
  await messages.create(createRequest(notes, { type: 'hologram' }, png))
  expect(getUpstreamBody().messages[0].content).toMatchObject([
    { text: 'Notes\n\nMilk' },
    { image_url: { url: 'data:image/png;base64,AAAA' } },
  ])
})

it('replaces a tool result’s PDF with a notice, and merges a system reminder into the result', async () => {
  const { messages, getUpstreamBody } = await startWithClient()
  const content = [
    { type: 'tool_result', tool_use_id: 'a', content: [pdf] },
    { type: 'text', text: '<system-reminder>Mind' },
  ]
  await messages.create({
    ...baseRequest,
    messages: [...baseRequest.messages, toolUseMessage, { role: 'user', content }],
  })
  expect(getUpstreamBody().messages.at(-1)).toMatchObject({
    role: 'tool',
    content: expect.stringMatching(/can’t read.*Mind/s),
  })
})

it.each([
  [{ type: 'image', source: { type: 'url', url: 'file:picture.png' } }, /image\.source: expected inline base64/],
  [{ type: 'document', source: { type: 'file', file_id: 'f' } }, /document\.source: expected inline base64/],
  [pdf, /application\/pdf/],
  [{ type: 'text', text: 3 }, /text\.text/],
])('rejects %j before calling a model', async (part, message) => {
  const { messages, server } = await startWithClient()
  await expect(messages.create(createRequest(part))).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(message),
  })
  expect(server.requests).toEqual([])
})

it('scans thinking blocks in the history', async () => {
  const server = await startScriptedServer({ kind: 'openai', models: ['small'] })
  onTestFinished(() => server.close())
  const endpoints = { box: { kind: 'openai', url: server.url, zone: 'cloud' } }
  const { messages } = await startWithClient(null, { settings: { endpoints } })
  const content = [{ type: 'thinking', thinking: 'Mail maria.lopez@fastmail.com', signature: 's' }]
  const body = {
    ...baseRequest,
    messages: [...baseRequest.messages, { role: 'assistant', content }, ...baseRequest.messages],
  }
  await expect(messages.create(body)).rejects.toThrow(/Private text/)
  expect(server.requests).toEqual([])
})

it('counts tokens without calling a model', async () => {
  const { messages, server } = await startWithClient()
  const { max_tokens: _, ...body } = createRequest({ type: 'text', text: 'word '.repeat(1000) })
  expect((await messages.countTokens(body)).input_tokens).toBeGreaterThan(1000)
  expect(server.requests).toEqual([])
})

it('rejects a file in the system prompt, where it would not be scanned', async () => {
  const { postRequest, server } = await startTestGateway()
  const source = { type: 'base64', media_type: 'text/plain', data: btoa('maria.lopez@fastmail.com') }
  const body = { model: 'auto', system: [{ type: 'document', source }], messages: [{ role: 'user', content: 'Hi' }] }
  expect((await postRequest('/v1/messages', body)).status).toBe(400)
  expect(server.requests).toEqual([])
})
