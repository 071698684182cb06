/** Contract tests that every supported model server must pass. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createScriptedDataPaths, openTestApp } from '../support/app.ts'

export interface ServerUnderTest {
  /** Endpoint settings. The model must have a context window of 512 tokens. */
  endpoint: object
  model: string
  /** Terminates the server abruptly, to simulate a crash. */
  killServer(app): unknown
  stop?(): unknown
}

const TIMEOUT_MS = 600_000
const TOOLS = [
  {
    name: 'read',
    description: 'Reads a file',
    parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  },
]

const createUserMessage = (content) => ({ role: 'user', content })

/** Few-shot example: the small test models are not trained for tool calls, but can imitate the format. */
const createToolCallExample = (path, content) => [
  createUserMessage(`Open ${path}`),
  { role: 'assistant', content: '', toolCalls: [{ id: path, name: 'read', arguments: JSON.stringify({ path }) }] },
  { role: 'tool', toolCallId: path, name: 'read', content },
  { role: 'assistant', content },
]

export const LONG_REPLY_PROMPT = 'Tell me a very long story about a dragon.'

export function describeServerContract(
  name: string,
  startServer: () => Promise<ServerUnderTest>,
  { skip = false } = {},
) {
  describe.skipIf(skip)(name, () => {
    let server: ServerUnderTest
    beforeAll(async () => {
      server = await startServer()
    }, TIMEOUT_MS)
    afterAll(() => server?.stop?.())

    async function createHarness() {
      const settings = {
        endpoints: { server: server.endpoint },
        tiers: { efficient: { models: [`server/${server.model}`] } },
      }
      const { app } = openTestApp((await createScriptedDataPaths({ settings })).dataPaths)
      const sendCall = (request, callOptions = {}) =>
        app.dispatch.send({
          purpose: 'reply',
          target: { tier: 'efficient', pinned: true },
          request: { temperature: 0, ...request },
          maxZone: 'cloud',
          conversationId: null,
          sessionId: null,
          signal: new AbortController().signal,
          ...callOptions,
        })
      return { app, sendCall }
    }

    test('streams the reply in multiple chunks and reports token usage', { timeout: TIMEOUT_MS }, async () => {
      const { sendCall } = await createHarness()
      const chunks = []
      const onEvent = (event) => event.type === 'text' && chunks.push(event.text)
      const reply = await sendCall(
        { messages: [createUserMessage('What is the capital of France?')], maxTokens: 10 },
        { onEvent },
      )
      expect(reply).toMatchObject({ error: null, text: expect.stringContaining('Paris'), served: { window: 512 } })
      expect([chunks.length > 1, chunks.join('')]).toEqual([true, reply.text])
      expect(reply.usage.promptTokens).toBeGreaterThan(7)
      expect(reply.usage.completionTokens).toBeGreaterThan(1)
    })

    test('accepts tools and tool results, and returns a complete tool call', { timeout: TIMEOUT_MS }, async () => {
      const { sendCall } = await createHarness()
      const messages = [
        ...createToolCallExample('a.txt', 'one'),
        ...createToolCallExample('b.txt', 'two'),
        ...createToolCallExample('c.txt', 'three'),
        createUserMessage('Open d.txt'),
      ]
      const { error, toolCalls } = await sendCall({ messages, tools: TOOLS, maxTokens: 40 })
      expect(error).toBeNull()
      expect(toolCalls[0]).toMatchObject({ id: expect.stringMatching(/./), name: 'read' })
      expect(JSON.parse(toolCalls[0].arguments)).toEqual({ path: 'd.txt' })
    })

    test('serves a new request after a reply is aborted', { timeout: TIMEOUT_MS }, async () => {
      const { sendCall } = await createHarness()
      const abortController = new AbortController()
      const callOptions = {
        signal: abortController.signal,
        onEvent: ({ type }) => type === 'text' && abortController.abort(),
      }
      expect(await sendCall({ messages: [createUserMessage(LONG_REPLY_PROMPT)] }, callOptions)).toMatchObject({
        finish: 'stopped',
        text: expect.stringMatching(/\w/),
      })
      expect(await sendCall({ messages: [createUserMessage('Hi')], maxTokens: 2 })).toMatchObject({ error: null })
    })

    test('returns `overflow` without truncating when an underestimated prompt exceeds the context window', {
      timeout: TIMEOUT_MS,
    }, async () => {
      const { sendCall } = await createHarness()
      const reply = await sendCall({ messages: [createUserMessage('1 2 3 4 5 6 7 8 9 '.repeat(60))], maxTokens: 2 })
      expect(reply).toMatchObject({ text: '', error: { code: 'overflow' } })
    })

    // Must run last, because the server is not restarted.
    test('fails and keeps the partial text when the server crashes during a reply', {
      timeout: TIMEOUT_MS,
    }, async () => {
      const { app, sendCall } = await createHarness()
      let killed = null
      const onEvent = ({ type }) => {
        if (type === 'text') killed ??= Promise.resolve(server.killServer(app))
      }
      const reply = await sendCall({ messages: [createUserMessage(LONG_REPLY_PROMPT)] }, { onEvent })
      await killed
      expect(reply).toMatchObject({
        finish: 'failed',
        text: expect.stringMatching(/\w/),
        error: { message: expect.stringMatching(/\w/) },
      })
    })
  })
}
