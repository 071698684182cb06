import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { isProcessAlive } from '../../../../src/main/platform/processes/process-alive.ts'
import { createReplySequence, createScriptedDataPaths, startTestApp } from '../../../support/app.ts'
import { runCli } from '../../../support/cli.ts'
import { createModels, isSummaryRequest } from '../../../support/history.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const createToolCallsReply = (...toolCalls) => ({
  toolCalls: toolCalls.map(([name, args]) => ({ name, arguments: args })),
})
const getToolResults = (request) => request.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
const createRawToolCallReply = (name, text) => ({
  raw: [
    `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [{ index: 0, id: 'c', function: { name, arguments: text } }] }, finish_reason: 'tool_calls' }] })}\n\n`,
    'data: [DONE]\n\n',
  ],
})

function createWorkspace(files = {}) {
  const workspace = createTempDirectory()
  for (const [name, text] of Object.entries(files)) writeFileSync(join(workspace, name), text)
  return workspace
}

describe('agent run', () => {
  test("executes a step's tool calls and returns their results in request order", async () => {
    const workspace = createWorkspace({ 'a.txt': 'old' })
    const readCall = ['read', { path: 'a.txt' }]
    const reply = createReplySequence(
      createToolCallsReply(readCall, ['write', { path: 'a.txt', content: 'new' }], readCall, readCall),
      'Done.',
    )
    const { sendMessage, server, getLabels } = await startTestApp({ workspace, approve: true, reply })
    expect(await sendMessage('code: go')).toMatchObject({ text: 'Done.', outcome: 'completed' })
    const [before, , ...after] = getToolResults(server.requests[1])
    expect([before, ...after].map((text) => /old|new/.exec(text)[0])).toEqual(['old', 'new', 'new'])
    expect(getLabels().map(({ outcome }) => outcome)).toEqual(['completed', 'completed'])
  })

  test('uses each request as the prefix of the next, across steps and turns', async () => {
    const reply = createReplySequence(createToolCallsReply(['glob', { pattern: '*' }]), 'Done.', 'Again.')
    const { sendMessage, server } = await startTestApp({ workspace: createWorkspace({ a: '' }), reply })
    await sendMessage('code: go')
    await sendMessage('code: more')
    for (const [index, { body }] of server.requests.slice(1).entries()) {
      const previousBody = server.requests[index].body
      expect([body.tools, body.messages.slice(0, previousBody.messages.length)]).toEqual([
        previousBody.tools,
        previousBody.messages,
      ])
    }
  })

  test.each([
    ['an unknown tool', createToolCallsReply(['cat', {}]), /no tool named "cat".*read, write/],
    ['broken JSON', createRawToolCallReply('read', '{"path": "a'), /not valid JSON[\s\S]*Call read again/],
    ['a list', createRawToolCallReply('read', '[1]'), /one JSON object/],
    ['a missing argument', createToolCallsReply(['read', {}]), /path/],
  ])('returns an actionable tool error for %s', async (_name, call, error) => {
    const { sendMessage, server } = await startTestApp({
      workspace: createWorkspace(),
      reply: createReplySequence(call, 'Sorry.'),
    })
    expect(await sendMessage('code: go')).toMatchObject({ outcome: 'completed', text: 'Sorry.' })
    expect(getToolResults(server.requests[1])).toEqual([expect.stringMatching(error)])
  })

  test('retries once when the server drops a tool call', async () => {
    const { sendMessage, server } = await startTestApp({
      reply: ({ text }) => (text.includes('could not be read') ? 'Plain.' : {}),
    })
    expect(await sendMessage('code: go')).toMatchObject({ outcome: 'completed', text: 'Plain.' })
    server.reply = () => ({})
    expect(await sendMessage('code: again')).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining('empty'),
    })
  })

  test('fails a run at `max_steps` and continues it on the next message', async () => {
    const settings = { agent: { max_steps: 3 } }
    const { sendMessage, server } = await startTestApp({
      settings,
      workspace: createWorkspace(),
      reply: () => createToolCallsReply(['glob', { pattern: '*' }]),
    })
    expect(await sendMessage('code: go')).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining('limit of 3 steps'),
    })
    expect(server.requests).toHaveLength(3)
    server.reply = () => 'Done.'
    await sendMessage('continue')
    expect(getToolResults(server.requests.at(-1))).toHaveLength(3)
  })

  test('offers only `clarify` without a workspace, and no tools to a model without tool support', async () => {
    const models = [{ name: 'small', capabilities: ['completion'] }, 'large']
    const { sendMessage, server } = await startTestApp({ kind: 'ollama', models })
    expect(await sendMessage('code: easy')).toMatchObject({ model: 'box/small', outcome: 'completed' })
    await sendMessage('code: hard')
    expect(server.requests.map(({ body }) => body.tools?.map((tool) => tool.function.name))).toEqual([
      undefined,
      ['clarify'],
    ])
  })

  test('reports a missing workspace path and retains the user message', async () => {
    const workspace = createWorkspace()
    const { sendMessage, getMessages } = await startTestApp({ workspace })
    rmSync(workspace, { recursive: true })
    expect(await sendMessage('code: go')).toMatchObject({
      outcome: 'failed',
      error: expect.stringContaining(workspace),
    })
    expect(getMessages()[0].text).toBe('code: go')
  })

  test.skipIf(process.platform === 'win32')(
    "kills a command's child processes and skips later tool calls when the turn is stopped",
    async () => {
      const workspace = createWorkspace()
      const command = 'sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait'
      const reply = createReplySequence(
        createToolCallsReply(['bash', { command }], ['write', { path: 'late', content: '' }]),
        'Next.',
      )
      const { app, id: conversationId, sendMessage, server } = await startTestApp({ workspace, approve: true, reply })
      const done = sendMessage('code: go')
      const pid = await vi.waitFor(() => Number(readFileSync(join(workspace, 'pid'), 'utf8')), 20_000)
      await app.chat.stopTurn(conversationId)
      expect(await done).toMatchObject({ outcome: 'stopped' })
      await vi.waitFor(() => expect(isProcessAlive(pid)).toBe(false), 10_000)
      expect(existsSync(join(workspace, 'late'))).toBe(false)
      await sendMessage('code: what happened?')
      expect(getToolResults(server.requests.at(-1))).toEqual([
        expect.stringMatching(/stop/i),
        expect.stringMatching(/stop/i),
      ])
    },
  )
})

describe('compaction', () => {
  test.each([
    ['NOTES', 'NOTES'],
    [{ status: 500 }, 'Called read'],
  ])('retains the system prompt and user message when the summary response is %j', async (summary, expectedText) => {
    let stepCount = 0
    const createReply = (request) =>
      isSummaryRequest(request) ? summary : ++stepCount < 12 ? createToolCallsReply(['read', { path: 'big' }]) : 'Done.'
    const workspace = createWorkspace({ big: 'some words on a line\n'.repeat(100) })
    const { sendMessage, server, getMessages } = await startTestApp({
      workspace,
      models: createModels(4096),
      reply: createReply,
    })
    expect(await sendMessage('code: THE REQUEST')).toMatchObject({ outcome: 'completed' })
    const [system, first, ...remainingMessages] = server.requests.at(-1).messages
    expect(system).toEqual(server.requests[0].messages[0])
    expect(first.content).toMatch(new RegExp(`${expectedText}[\\s\\S]*code: THE REQUEST$`))
    expect(remainingMessages[0].role).toBe('assistant')
    const summaries = getMessages().filter(({ kind }) => kind === 'summary')
    expect(summaries.length).toBeGreaterThan(1)
    for (const summaryMessage of summaries) expect(summaryMessage.tokensAfter).toBeLessThan(summaryMessage.tokensBefore)
  })

  test('attributes the usage of classifier and summary calls to their turn', async () => {
    const createReply = (request) => (isSummaryRequest(request) ? 'NOTES' : 'word '.repeat(700))
    const { app, sendMessage, getMessages } = await startTestApp({ models: createModels(4096), reply: createReply })
    await sendMessage('unclear')
    for (let turnIndex = 0; turnIndex < 4; turnIndex++) await sendMessage(`default: ${turnIndex}`)
    const getTurnId = (purpose) =>
      app.store.database.all('SELECT purpose, turn_id FROM usage ORDER BY rowid').find((row) => row.purpose === purpose)
        .turn_id
    expect(getTurnId('classifier')).toBe(getMessages()[0].turn)
    expect(getTurnId('summary')).toBe(getMessages().find(({ kind }) => kind === 'summary').turn)
  })

  test('completes every turn of a conversation that exceeds the context window', async () => {
    const createReply = (request) => (isSummaryRequest(request) ? 'NOTES' : 'word '.repeat(700))
    const { sendMessage } = await startTestApp({ models: createModels(4096), reply: createReply })
    for (let turnIndex = 0; turnIndex < 10; turnIndex++)
      expect(await sendMessage(`code: ${turnIndex}`)).toMatchObject({ outcome: 'completed' })
  })

  test('compacts and retries after a context overflow error from the server', async () => {
    const overflow = { status: 400, error: "This model's maximum context length is 4096 tokens" }
    const createReply = (request) =>
      isSummaryRequest(request) ? 'NOTES' : request.messages.length > 6 ? overflow : 'word '.repeat(700)
    const { sendMessage, getMessages } = await startTestApp({ reply: createReply })
    for (let turnIndex = 0; turnIndex < 4; turnIndex++)
      expect(await sendMessage(`code: ${turnIndex}`)).toMatchObject({ outcome: 'completed' })
    expect(getMessages().filter(({ kind }) => kind === 'summary')).toHaveLength(1)
  })

  test('rejects a message that exceeds every context window and excludes it from later turns', async () => {
    const { sendMessage, getSentMessages } = await startTestApp({ models: createModels(4096) })
    expect(await sendMessage(`code: ${'word '.repeat(6000)}`)).toMatchObject({
      error: expect.stringContaining('too long'),
    })
    expect(await sendMessage('code: never mind')).toMatchObject({ outcome: 'completed' })
    expect(getSentMessages()).toEqual(['user: code: never mind'])
  })
})

test('`turnout chat --workspace` writes files only with approval', async () => {
  const workspace = createWorkspace()
  const createReply = ({ messages }) =>
    messages.at(-1).role === 'tool' ? 'Done.' : createToolCallsReply(['write', { path: 'a', content: 'x' }])
  const { dataPaths } = await createScriptedDataPaths({ reply: createReply })
  const args = ['chat', 'make a file', '--role', 'code', '--workspace', workspace]
  expect(await runCli(dataPaths.directory, args)).toMatchObject({
    code: 0,
    stdout: 'Done.\n',
    stderr: expect.stringContaining('denied'),
  })
  expect(existsSync(join(workspace, 'a'))).toBe(false)
  expect((await runCli(dataPaths.directory, [...args, '--yes', '--json'])).parseRows().at(-1)).toMatchObject({
    type: 'done',
    text: 'Done.',
  })
  expect(readFileSync(join(workspace, 'a'), 'utf8')).toBe('x')
})

test("sends each step's tool results before summarizing them in a small context window", async () => {
  const names = ['a', 'b', 'c']
  const workspace = createWorkspace(Object.fromEntries(names.map((name) => [name, `words of ${name}\n`.repeat(5000)])))
  const readCalls = createToolCallsReply(...names.map((path) => ['read', { path }]))
  const getNextReply = createReplySequence(readCalls, readCalls, readCalls, readCalls, 'Done.')
  const { sendMessage, server, getMessages } = await startTestApp({
    workspace,
    models: ['small', 'large'].map((name) => ({ name, window: 4096 })),
    reply: ({ body }) => (body.tools ? getNextReply() : 'Notes.'),
  })
  expect(await sendMessage('code: go')).toMatchObject({ text: 'Done.', outcome: 'completed' })
  expect(getMessages().some(({ kind }) => kind === 'summary')).toBe(true)
  for (const request of server.requests.filter(({ body }) => body.tools).slice(1)) {
    expect(getToolResults(request).slice(-3)).toEqual(names.map((name) => expect.stringContaining(`words of ${name}`)))
  }
})
