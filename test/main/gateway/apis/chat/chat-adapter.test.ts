import OpenAI from 'openai'
import { expect, it, onTestFinished } from 'vitest'
import { createReplySequence } from '../../../../support/app.ts'
import { startTestGateway } from '../../../../support/gateway.ts'
import { startScriptedServer } from '../../../../support/scripted-server.ts'
import { WIRE_FORMATS } from '../../../../support/wire-formats.ts'

const PATH = '/v1/chat/completions'
const createUserMessage = (content) => ({ role: 'user', content })
const baseRequest = { model: 'auto', messages: [createUserMessage('Hi')] }
const tools = [{ type: 'function', function: { name: 'bash', parameters: { type: 'object' } } }]
const testRunReply = { toolCalls: [{ name: 'bash', arguments: { command: 'npm test' } }] }
const createToolStep = (id, content) => [
  {
    role: 'assistant',
    tool_calls: [{ id, type: 'function', function: { name: 'bash', arguments: '{"command":"npm test"}' } }],
  },
  { role: 'tool', tool_call_id: id, content },
]
const FAILED_TEST_OUTPUT = 'FAIL a.test.ts\nTests: 1 failed, 2 passed'
const EMAIL_ADDRESS = 'maria.lopez@fastmail.com'

async function startWithClient(options = {}) {
  const gateway = await startTestGateway(options)
  const client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: gateway.token, maxRetries: 0 })
  const createCompletion = (messages, headers = {}, model = 'auto') =>
    client.chat.completions.create({ model, messages, tools }, { headers })
  return { ...gateway, client, chat: client.chat.completions, createCompletion }
}

async function startWithCloudEndpoint(privacy = {}) {
  const cloud = await startScriptedServer({ kind: 'openai', models: ['small', 'large'] })
  onTestFinished(() => cloud.close())
  const endpoints = { box: { kind: 'openai', url: cloud.url, zone: 'cloud' } }
  return { ...(await startWithClient({ settings: { endpoints, privacy } })), cloud }
}

it.each(['openai', 'ollama'])(
  'returns text, tool calls and usage from %s, with and without streaming',
  async (kind) => {
    const wire = WIRE_FORMATS[kind]
    const raw = [
      kind === 'openai' ? 'data: {"choices":[{"index":0,"delta":{"role":"assistant"}}]}\n\n' : '',
      wire.formatText('Let me '),
      wire.formatText('see.'),
      wire.formatToolCall({ id: 'a', ...testRunReply.toolCalls[0] }, 0),
      wire.formatEnd('stop', { prompt: 10, completion: 5 }),
    ]
    const { chat } = await startWithClient({
      kind,
      reply: () => ({ raw: raw.map((event) => event.replaceAll('data: {', 'data: {"id":"c",')) }),
    })
    const streamed = chat
      .stream({ ...baseRequest, tools, stream_options: { include_usage: true } })
      .finalChatCompletion()
    for (const reply of [await streamed, await chat.create({ ...baseRequest, tools })]) {
      const call = { function: { name: 'bash', arguments: '{"command":"npm test"}' } }
      expect(reply.choices[0].message).toMatchObject({ content: 'Let me see.', tool_calls: [call] })
      expect(reply.usage).toMatchObject({ prompt_tokens: 10, completion_tokens: 5 })
    }
  },
)

it('routes by difficulty, supports pinned models and reports the decision in headers', async () => {
  const { createCompletion, getLabels, client } = await startWithClient()
  const { response } = await createCompletion([createUserMessage('A hard one')]).withResponse()
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'x-turnout-tier': 'capable',
    'x-turnout-model': 'box/large',
    'x-turnout-decision': (await getLabels())[0].decision,
  })
  await createCompletion([createUserMessage('A hard one')], {}, 'box/small')
  expect((await getLabels())[1]).toMatchObject({
    origin: 'gateway',
    model: 'small',
    reason: 'pinned_model',
    outcome: 'completed',
  })
  await expect(createCompletion(baseRequest.messages, {}, 'gpt-4')).rejects.toMatchObject({ status: 404 })
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(expect.arrayContaining(['auto', 'box/large']))
  expect((await client.models.retrieve('box/large')).id).toBe('box/large')
})

it('forwards unknown request fields and relays upstream bytes verbatim', async () => {
  const responseBody =
    '{"choices":[{"message":{"content":"Yes"},"logprobs":{"x":1.50},"finish_reason":"stop"}], "extra":1}'
  const event = 'data: {"choices":[{"delta":{"content":"Yes"},"finish_reason":"stop"}], "extra":1}\n\n'
  const usage = 'data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":1}}\n\n'
  const reply = createReplySequence(
    { raw: [responseBody], headers: { 'content-type': 'application/json' } },
    { raw: [event, usage, 'data: [DONE]\n\n'] },
  )
  const { postRequest, server, getLabels } = await startWithClient({ reply })
  const body = { ...baseRequest, top_k: 4, messages: [{ ...createUserMessage('Hi'), name: 'ana' }] }
  expect(await (await postRequest(PATH, body)).text()).toBe(responseBody)
  expect(server.requests[0].body).toEqual({ ...body, model: 'small' })
  expect(await (await postRequest(PATH, { ...body, stream: true })).text()).toBe(`${event}data: [DONE]\n\n`)
  expect((await getLabels())[1].prompt_tokens).toBe(7)
})

it('appends routing notes to the client’s messages', async () => {
  const { createCompletion, server } = await startWithClient()
  await createCompletion([{ role: 'system', content: 'Be brief.' }, createUserMessage('Hi')], {}, 'plan_execute')
  expect(server.requests[0].messages).toEqual([
    { role: 'system', content: expect.stringMatching(/^Be brief\.\n\n./) },
    createUserMessage('Hi'),
  ])
})

it('fails over before the first output, and reports a later failure in the stream', async () => {
  const brokenReply = { raw: ['data: {"choices":[{"delta":{"role":"assistant"}}],"id":"lost"}\n\n'], end: 'die' }
  const { postRequest, chat } = await startWithClient({
    reply: createReplySequence(brokenReply, 'Second', { text: 'Half', end: 'die' }),
  })
  const text = await (await postRequest(PATH, { ...baseRequest, stream: true })).text()
  expect(text).toContain('Second')
  expect(text).not.toContain('lost')
  await expect(chat.stream(baseRequest).finalContent()).rejects.toThrow(/was interrupted/)
})

it('returns status 400 for a context overflow and for an upstream rejection', async () => {
  const models = ['small', 'large'].map((name) => ({ name, window: 1000 }))
  const { chat } = await startWithClient({ models, reply: () => ({ status: 400, error: 'top_k is wrong' }) })
  const longRequest = { ...baseRequest, stream: true, messages: [createUserMessage('word '.repeat(9000))] }
  await expect(chat.create(longRequest)).rejects.toMatchObject({ status: 400, code: 'context_length_exceeded' })
  await expect(chat.create(baseRequest)).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining('top_k'),
  })
})

it.each([{}, { 'x-session-id': 's1' }])(
  'keeps one turn id across a tool loop, a retry and pruned tool results: %j',
  async (headers) => {
    const { createCompletion, getLabels } = await startWithClient({
      reply: createReplySequence(testRunReply, testRunReply, testRunReply, testRunReply, 'Fixed', 'Welcome'),
    })
    const first = [createUserMessage('Fix it'), ...createToolStep('a', FAILED_TEST_OUTPUT)]
    const pruned = [
      createUserMessage('Fix it'),
      ...createToolStep('a', '[pruned]'),
      ...createToolStep('b', 'Tests: 3 passed'),
      ...createToolStep('c', 'ok'),
    ]
    await createCompletion(first.slice(0, 1), headers)
    await createCompletion(first, headers)
    await createCompletion(first, headers)
    await createCompletion([...first, ...createToolStep('b', 'Tests: 3 passed')], headers)
    await createCompletion(pruned, headers)
    await createCompletion(
      [...pruned, { role: 'assistant', content: 'Fixed' }, createUserMessage('Now the docs')],
      headers,
    )
    const allLabels = await getLabels()
    expect(allLabels.map(({ turn }) => turn === allLabels[0].turn)).toEqual([true, true, true, true, true, false])
    expect(allLabels.map(({ next_tests }) => next_tests).slice(0, 3)).toEqual(['fail', null, 'pass'])
    expect(allLabels[2]).toMatchObject({ score: allLabels[1].score, tier: allLabels[1].tier })
    expect(new Set(allLabels.map(({ conversation, outcome }) => `${conversation} ${outcome}`)).size).toBe(1)
  },
)

it('tracks a sub-agent separately from its parent, and marks open turns as interrupted on close', async () => {
  const { createCompletion, getLabels, gateway } = await startWithClient({
    reply: createReplySequence(testRunReply, 'Found', testRunReply),
  })
  const headers = { 'x-session-id': 's1' }
  await createCompletion([createUserMessage('A hard fix')], headers)
  await createCompletion([createUserMessage('Search')], headers)
  await createCompletion([createUserMessage('A hard fix'), ...createToolStep('a', FAILED_TEST_OUTPUT)], headers)
  await gateway.close()
  const [parent, child, next] = await getLabels()
  expect(parent).toMatchObject({ turn: next.turn, next_tests: 'fail', outcome: 'interrupted', tier: 'capable' })
  expect(child).toMatchObject({ conversation: parent.conversation, outcome: 'completed', tier: 'efficient' })
})

it('applies hook overrides and emits `route` and `route_outcome` events', async () => {
  const hooks = {
    'up.js': `export default (t) => { t.on('call:pre_route', () => ({ tier: 'capable' })); t.on('route_outcome', () => {}) }`,
  }
  const { createCompletion, getLabels, app } = await startWithClient({ hooks })
  const emittedEvents = []
  app.hooks.emit = (_, name, { outcome }) => emittedEvents.push([name, outcome])
  await createCompletion(baseRequest.messages)
  expect(await getLabels()).toMatchObject([{ tier: 'capable', reason: 'hook' }])
  expect(emittedEvents).toEqual([
    ['route', undefined],
    ['route_outcome', 'completed'],
  ])
})

it.each([
  { messages: [createUserMessage(EMAIL_ADDRESS)] },
  { messages: [{ ...createUserMessage('Hi'), note: EMAIL_ADDRESS }] },
  {
    messages: [
      createUserMessage([{ type: 'file', file: { file_data: `data:text/plain;base64,${btoa(EMAIL_ADDRESS)}` } }]),
    ],
  },
  { metadata: { [EMAIL_ADDRESS]: 1 } },
  { metadata: { password: 'Tr0ub4dor&3x' } },
  { tools: [{ type: 'function', function: { name: 'mail', description: `Writes to ${EMAIL_ADDRESS}` } }] },
])('does not send sensitive text in %j to a cloud endpoint', async (fields) => {
  const { chat, cloud } = await startWithCloudEndpoint()
  await chat.create(baseRequest)
  await expect(chat.create({ ...baseRequest, ...fields })).rejects.toThrow(/Private text.*new session/)
  expect(cloud.requests).toHaveLength(1)
})

it('keeps restricting a session after its sensitive text is summarized, without affecting other sessions', async () => {
  const { createCompletion } = await startWithCloudEndpoint()
  await expect(createCompletion([createUserMessage(EMAIL_ADDRESS)], { 'x-session-id': 'a' })).rejects.toThrow(/Private/)
  await expect(createCompletion([createUserMessage('A summary')], { 'x-session-id': 'a' })).rejects.toThrow(/Private/)
  await createCompletion([createUserMessage('A summary')], { 'x-session-id': 'b' })
})

it.each([
  `{"model":"auto","messages":[{"role":"user","content":"${EMAIL_ADDRESS}","content":"Hi"}]}`,
  `{"model":"auto","messages":[{"role":"user","content":"Hi"}],"mod\\u0065l":"large"}`,
  `{"model":"auto","messages":[{"role":"user","content":"Hi"}],"Model":"large"}`,
  `{"model":"auto","messages":[{"role":"user","content":"Hi"}]} x`,
  '',
  { ...baseRequest, models: ['large'] },
  { ...baseRequest, messages: [] },
  { ...baseRequest, messages: [createUserMessage([{ type: 'image_url', image_url: { url: 'file:///cat.png' } }])] },
  {
    ...baseRequest,
    messages: [createUserMessage([{ type: 'text', text: 'Hi', video_url: { url: 'https://films.invalid/a' } }])],
  },
])('rejects %j with status 400', async (body) => {
  const { postRequest, server } = await startWithClient()
  expect((await postRequest(PATH, body)).status).toBe(400)
  expect(server.requests).toEqual([])
})

it('does not restrict a conversation without a session id that restarts without its sensitive text', async () => {
  const { createCompletion } = await startWithCloudEndpoint()
  await expect(createCompletion([{ role: 'system', content: EMAIL_ADDRESS }, createUserMessage('Hi')])).rejects.toThrow(
    /Private/,
  )
  await createCompletion([createUserMessage('Hi')])
})

it('rejects a body with 3 million JSON values with status 413', async () => {
  const { postRequest } = await startWithClient()
  expect((await postRequest(PATH, { ...baseRequest, extra: Array(3_000_000).fill(1) })).status).toBe(413)
})
