// @module-tag models
import { afterAll, beforeAll, expect, test } from 'vitest'
import type { ChatRequest } from '../../../src/main/llm/chat-types.ts'
import { openTestRegistry } from '../../support/endpoint-registry.ts'
import { startOllama, type TestOllama } from '../../support/ollama.ts'

let ollama: TestOllama
beforeAll(async () => {
  ollama = await startOllama({ models: true })
})
afterAll(() => ollama?.stop())

const openRealOllamaRegistry = (kind: string) =>
  openTestRegistry({
    endpoints: { real: { kind, url: ollama.url, models: { small: { context: 512 } } } },
    tiers: { efficient: { models: ['real/small'] } },
  })

const createRequest = (content: string): ChatRequest => ({
  messages: [{ role: 'user', content }],
  maxTokens: 8,
  temperature: 0,
})

test('reports an overflow instead of truncating when Ollama receives an underestimated prompt', async () => {
  const { sendRequest, events } = openRealOllamaRegistry('ollama')
  const reply = await sendRequest({ request: createRequest('1 2 3 4 5 6 7 8 9 '.repeat(60)) })
  expect(events).toEqual([{ type: 'trying', model: 'real/small' }])
  expect(reply.error?.code).toBe('overflow')
}, 300_000)

test.each(['ollama', 'openai'])(
  'gets a reply from a real model without tool support through the %s API',
  async (kind) => {
    const tools = [{ name: 'read', description: 'Reads a file', parameters: { type: 'object' } }]
    const reply = await openRealOllamaRegistry(kind).sendRequest({
      request: { ...createRequest('What is the capital of France?'), tools },
    })
    expect(reply).toMatchObject({ error: null, text: expect.stringMatching(/\w/) })
    expect(reply.usage?.promptTokens).toBeGreaterThan(5)
  },
  300_000,
)
