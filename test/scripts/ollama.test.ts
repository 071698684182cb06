// @module-tag models
import { Ollama } from 'ollama'
import { expect, onTestFinished, test } from 'vitest'
import { startOllama } from '../support/ollama.ts'

test('each test server has its own copy of the models, and stops listening when stopped', {
  timeout: 300_000,
}, async () => {
  const servers = [await startOllama({ models: true })]
  onTestFinished(async () => {
    for (const server of servers) await server.stop()
  })
  await new Ollama({ host: servers[0].url }).delete({ model: 'small' })
  await servers[0].stop()
  await expect(fetch(servers[0].url)).rejects.toThrow()

  servers.push(await startOllama({ models: true }))
  const client = new Ollama({ host: servers[1].url })
  expect((await client.list()).models.map((model) => model.name).sort()).toEqual(['large:latest', 'small:latest'])
  for (const model of ['small', 'large']) {
    const messages = [{ role: 'user', content: 'What is the capital of France?' }]
    const reply = await client.chat({ model, messages, options: { temperature: 0, num_predict: 12 } })
    expect(reply.message.content).toContain('Paris')
  }
})
