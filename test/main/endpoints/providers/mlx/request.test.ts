import { expect, it } from 'vitest'
import { toMlxRequest } from '../../../../../src/main/endpoints/providers/mlx/request.ts'
import { buildChatBody } from '../../../../../src/main/endpoints/providers/openai/request-body.ts'

it('omits `extras`, and omits tools when `toolChoice` is `none`', () => {
  const tools = [{ name: 'run', description: '', parameters: {} }]
  const body = buildChatBody(
    'm',
    toMlxRequest({ messages: [], tools, toolChoice: 'none', extras: { adapters: 'folder' }, seed: 3 }),
  )
  expect(body.seed).toBe(3)
  expect(JSON.stringify(body)).not.toMatch(/adapters|tool/)
})
