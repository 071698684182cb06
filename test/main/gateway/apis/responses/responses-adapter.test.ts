import OpenAI from 'openai'
import { describe, expect, it } from 'vitest'
import { startTestGateway } from '../../../../support/gateway.ts'

const baseRequest = { model: 'box/small', input: 'hi' }
const createRequest = (...content) => ({ ...baseRequest, input: [{ role: 'user', content }] })
const shellTool = { type: 'function', name: 'shell', parameters: { type: 'object' } }
const tools = [
  shellTool,
  { type: 'custom', name: 'apply_patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: patch' } },
  { type: 'namespace', name: 'agents', tools: [{ ...shellTool, name: 'spawn' }] },
  { type: 'web_search' },
]

async function startWithClient(reply, options = {}) {
  const { url, token, server } = await startTestGateway({ ...(reply && { reply: () => reply }), ...options })
  const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: token, maxRetries: 0 })
  return { responses, server, getUpstreamBody: () => server.requests.at(-1).body }
}

describe.each([
  ['streaming', (responses, body) => responses.stream(body).finalResponse()],
  ['non-streaming', (responses, body) => responses.create(body)],
])('the OpenAI client, %s', (_, sendRequest) => {
  it('receives reasoning, text and each tool call type, and can resend them as history', async () => {
    const toolCalls = [
      { name: 'shell', arguments: { cmd: 'ls' } },
      { name: 'apply_patch', arguments: { input: '*** Begin\n' } },
      { name: 'agents__spawn', arguments: {} },
    ]
    const usage = { prompt: 100, completion: 7, cached: 60 }
    const { responses, getUpstreamBody } = await startWithClient({
      reasoning: ['Let me ', 'see.'],
      text: ['On ', 'it.'],
      toolCalls,
      usage,
    })
    const reply = await sendRequest(responses, { ...baseRequest, tools })
    expect(getUpstreamBody().tools.map((tool) => tool.function.name)).toEqual(toolCalls.map(({ name }) => name))
    expect(JSON.stringify(getUpstreamBody().tools)).toContain('start: patch')
    expect(reply).toMatchObject({
      status: 'completed',
      output: [
        { type: 'reasoning', summary: [{ text: 'Let me see.' }] },
        { type: 'message', content: [{ text: 'On it.' }] },
        { type: 'function_call', name: 'shell', arguments: '{"cmd":"ls"}' },
        { type: 'custom_tool_call', name: 'apply_patch', input: '*** Begin\n' },
        { type: 'function_call', name: 'spawn', namespace: 'agents' },
      ],
      usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, total_tokens: 107 },
    })
    const results = reply.output
      .slice(2)
      .map(({ type, call_id }) => ({ type: `${type}_output`, call_id, output: 'ok' }))
    await sendRequest(responses, {
      ...baseRequest,
      tools,
      input: [{ role: 'user', content: 'hi' }, ...reply.output, ...results],
    })
    const calls = toolCalls.map((call) => ({ function: { ...call, arguments: JSON.stringify(call.arguments) } }))
    expect(getUpstreamBody().messages.slice(1)).toMatchObject([
      { content: 'On it.', reasoning: 'Let me see.', tool_calls: calls },
      ...results.map(({ call_id }) => ({ role: 'tool', tool_call_id: call_id })),
    ])
  })

  it('receives status `incomplete` for a truncated reply', async () => {
    const { responses } = await startWithClient({ text: 'Half', finish: 'length' })
    expect(await sendRequest(responses, baseRequest)).toMatchObject({
      status: 'incomplete',
      incomplete_details: { reason: 'max_output_tokens' },
    })
  })
})

async function getLastEvent(responses, body) {
  return (await Array.fromAsync(await responses.create({ ...body, stream: true }))).at(-1)
}

it('reports an overflow as `context_length_exceeded`, including after the stream has started', async () => {
  const overflow = { wait: 100, status: 400, error: 'The maximum context length is 9 tokens.' }
  const { responses } = await startWithClient(overflow, { pingMs: 10 })
  const error = { code: 'context_length_exceeded' }
  expect(await getLastEvent(responses, baseRequest)).toMatchObject({ type: 'response.failed', response: { error } })
  await expect(responses.create(baseRequest)).rejects.toMatchObject({ status: 400, ...error })
})

it('ends an interrupted stream with the retryable code `server_error`', async () => {
  const { responses } = await startWithClient({ text: 'Half', end: 'die' })
  expect(await getLastEvent(responses, baseRequest)).toMatchObject({
    type: 'response.failed',
    response: { error: { code: 'server_error' } },
  })
})

it('forwards options, images and text files, and merges instructions into one system message', async () => {
  const { responses, getUpstreamBody } = await startWithClient()
  const content = [
    { type: 'input_file', filename: 'a.txt', file_data: `data:text/plain;base64,${btoa('Milk')}` },
    { type: 'input_image', image_url: 'data:image/png;base64,AAAA' },
  ]
  await responses.create({
    ...baseRequest,
    instructions: 'Be brief.',
    input: [
      { role: 'developer', content: 'Be kind.' },
      { type: 'web_search_call', id: 'w' },
      { role: 'user', content },
    ],
    tools,
    tool_choice: { type: 'allowed_tools', mode: 'required', tools: [{ type: 'function', name: 'shell' }] },
    reasoning: { effort: 'minimal' },
    text: { format: { type: 'json_schema', name: 'a', schema: { type: 'array' } } },
    store: false,
    min_p: 0.1,
  })
  expect(getUpstreamBody()).toMatchObject({
    messages: [
      { role: 'system', content: 'Be brief.\n\nBe kind.' },
      { content: [{ text: 'a.txt\n\nMilk' }, { image_url: { url: content[1].image_url } }] },
    ],
    tools: [{ function: { name: 'shell' } }],
    tool_choice: 'required',
    reasoning_effort: 'low',
    response_format: { json_schema: { schema: { type: 'array' } } },
    min_p: 0.1,
  })
  expect(getUpstreamBody()).not.toHaveProperty('store')
})

it('routes by the user message and ignores Codex environment context', async () => {
  const { responses, getUpstreamBody } = await startWithClient()
  const input = ['<environment_context>/hard/disk</environment_context>', 'hi'].map((content) => ({
    role: 'user',
    content,
  }))
  await responses.create({ model: 'auto', input })
  expect(getUpstreamBody()).toMatchObject({
    model: 'small',
    messages: [{ content: input[0].content }, { content: 'hi' }],
  })
})

it.each([
  [{ ...baseRequest, previous_response_id: 'resp_1' }, /previous_response_id.*full conversation/],
  [{ ...baseRequest, input: [{ type: 'item_reference', id: 'a' }] }, /item_reference/],
  [
    createRequest({ type: 'input_image', image_url: 'file:picture.png' }),
    /input_image\.image_url: expected inline base64/,
  ],
  [createRequest({ type: 'input_file', file_id: 'f' }), /input_file\.file_data: expected inline base64/],
  [{ ...baseRequest, temperature: 'hot' }, /temperature/],
])('rejects %j before calling a model', async (body, message) => {
  const { responses, server } = await startWithClient()
  await expect(responses.create(body)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(message) })
  expect(server.requests).toEqual([])
})
