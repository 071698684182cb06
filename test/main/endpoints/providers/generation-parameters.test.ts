import { describe, expect, test } from 'vitest'
import { buildFollowUpRequest } from '../../../../src/main/dispatch/prompt-cache.ts'
import { toMlxRequest } from '../../../../src/main/endpoints/providers/mlx/request.ts'
import { buildChatBody } from '../../../../src/main/endpoints/providers/openai/request-body.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../../support/endpoint-registry.ts'

const messages = [{ role: 'user', content: 'Hi' }]
const SAMPLING = { temperature: 0, topP: 0.9, maxTokens: 300 }
const THINKING_OFF = { thinking: false, effort: 'none' }
const THINKING_HIGH = { thinking: true, effort: 'high' }

/** Sends one request with `fields` to `model`, the efficient tier's model. */
async function sendWithFields({ kind, model = { name: 'model' }, reply }, fields) {
  const server = await startTestServer({ kind, models: [model, { name: 'large', window: 131_072 }], reply })
  const { sendRequest } = openTestRegistry({
    endpoints: { a: toEndpointSettings(server) },
    tiers: { efficient: { models: [`a/${model.name}`] }, capable: { models: ['a/large'] } },
  })
  const result = await sendRequest({ request: { messages, ...fields } })
  return { result, body: server.requests.at(-1).body }
}

describe('Ollama', () => {
  test('receives the sampling parameters in `options`', async () => {
    const { body } = await sendWithFields({ kind: 'ollama' }, SAMPLING)
    expect(body.options).toMatchObject({ temperature: 0, top_p: 0.9, num_predict: 300 })
  })

  test.each([
    ['qwen3', ['thinking'], THINKING_HIGH, true],
    ['qwen3', ['thinking'], THINKING_OFF, false],
    ['qwen3', ['thinking'], {}, undefined],
    ['gpt-oss:20b', ['thinking'], THINKING_HIGH, 'high'],
    ['gpt-oss:20b', ['thinking'], THINKING_OFF, 'low'],
    ['llama3', [], THINKING_HIGH, undefined],
  ])('%s with capabilities %j receives %j as `think` %j', async (name, capabilities, fields, expected) => {
    const model = { name, capabilities: ['completion', ...capabilities] }
    expect((await sendWithFields({ kind: 'ollama', model }, fields)).body.think).toBe(expected)
  })
})

describe('an OpenAI-compatible server', () => {
  test('receives the sampling parameters, and no reasoning field by default', async () => {
    const { body } = await sendWithFields({ kind: 'openai' }, SAMPLING)
    expect(body).toMatchObject({ temperature: 0, top_p: 0.9, max_tokens: 300 })
    expect(JSON.stringify(body)).not.toMatch(/reasoning|thinking/)
  })

  test.each([
    ['qwen3', THINKING_HIGH, 'high', { enable_thinking: true, thinking: true, reasoning_effort: 'high' }],
    ['qwen3', THINKING_OFF, 'none', { enable_thinking: false, thinking: false }],
    ['openai/gpt-oss-20b', THINKING_OFF, 'low', { enable_thinking: false, thinking: false, reasoning_effort: 'low' }],
  ])('%s receives %j as `reasoning_effort` %s and as template arguments', async (name, fields, effort, expected) => {
    const { body } = await sendWithFields({ kind: 'openai', model: { name } }, fields)
    expect([body.reasoning_effort, body.chat_template_kwargs]).toEqual([effort, expected])
  })

  test('that rejects fields as an OpenAI reasoning model does still receives the level and the reply length', async () => {
    const errorsByField = {
      chat_template_kwargs: "Unknown parameter: 'chat_template_kwargs'.",
      max_tokens:
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      temperature: "Unsupported value: 'temperature' does not support 0 with this model.",
      top_p: "Unsupported parameter: 'top_p' is not supported with this model.",
    }
    const reply = ({ body }) => {
      const error = Object.entries(errorsByField).find(([field]) => field in body)?.[1]
      return error ? { status: 400, error } : 'Hello'
    }
    const { result, body } = await sendWithFields({ kind: 'openai', reply }, { ...SAMPLING, ...THINKING_HIGH })
    expect(result).toMatchObject({ text: 'Hello', attempts: [] })
    expect(body).toMatchObject({ model: 'model', reasoning_effort: 'high', max_completion_tokens: 300 })
  })

  test('whose chat template rejects the level still has thinking enabled', async () => {
    const reply = ({ body }) =>
      JSON.stringify(body).includes('high') ? { status: 500, error: 'Unexpected reasoning effort high.' } : 'Hello'
    const { result, body } = await sendWithFields({ kind: 'openai', reply }, THINKING_HIGH)
    expect(result).toMatchObject({ text: 'Hello', attempts: [] })
    expect(body.chat_template_kwargs).toEqual({ enable_thinking: true, thinking: true })
  })

  test.each([
    'max_tokens is too large: 20000. This model supports at most 16384 completion tokens.',
    "'max_tokens' or 'max_completion_tokens' is too large: 20000.",
  ])('that answers "%s" is retried without a reply length', async (error) => {
    const reply = ({ body }) => (body.max_tokens ? { status: 400, error } : 'Hello')
    const { result } = await sendWithFields({ kind: 'openai', reply }, { maxTokens: 20_000 })
    expect(result).toMatchObject({ text: 'Hello', attempts: [] })
  })
})

test('MLX receives the sampling parameters, and the level as template arguments', () => {
  expect(buildChatBody('model', toMlxRequest({ messages, ...SAMPLING, ...THINKING_HIGH }))).toMatchObject({
    temperature: 0,
    top_p: 0.9,
    max_tokens: 300,
    chat_template_kwargs: { enable_thinking: true, reasoning_effort: 'high' },
  })
})

test.each(['ollama', 'openai'])('a reply length above the window is lowered on the same tier (%s)', async (kind) => {
  const { result, body } = await sendWithFields({ kind, model: { name: 'model', window: 2048 } }, { maxTokens: 50_000 })
  expect(result).toMatchObject({ served: { tier: 'efficient' }, attempts: [] })
  const maxTokens = body.max_tokens ?? body.options.num_predict
  expect(maxTokens).toBeGreaterThan(1900)
  expect(maxTokens).toBeLessThan(2048)
})

test('a follow-up reserves its full `maxTokens` only for a structured answer', () => {
  const prefix = { messages, maxTokens: 50_000 }
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: 2048 })).not.toBeNull()
  expect(buildFollowUpRequest({ ...prefix, schema: {} }, 'Why?', { contextWindow: 2048 })).toBeNull()
})

test('only a model without tool support receives `noToolsPrompt`', async () => {
  const server = await startTestServer({
    kind: 'ollama',
    models: ['model', { name: 'plain', capabilities: ['completion'] }],
  })
  const { sendRequest, events } = openTestRegistry({ endpoints: { a: toEndpointSettings(server) } })
  for (const model of ['a/model', 'a/plain']) await sendRequest({ target: { model }, noToolsPrompt: 'No tools.' })
  expect(server.requests.map((request) => request.messages[0].content)).toEqual(['Hi', 'No tools.'])
  expect(events.filter(({ type }) => type === 'serving').map(({ withoutTools }) => withoutTools)).toEqual([
    undefined,
    true,
  ])
})
