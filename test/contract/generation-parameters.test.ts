// @module-tag models
import { expect, onTestFinished, test } from 'vitest'
import { openTestRegistry } from '../support/endpoint-registry.ts'
import { startLlamaCpp } from '../support/llama-cpp.ts'
import { startOllama } from '../support/ollama.ts'

const SERVERS = {
  async Ollama() {
    const { url, stop } = await startOllama({ models: true })
    onTestFinished(stop)
    return { kind: 'ollama', url, models: { small: { context: 512 } } }
  },
  async 'llama.cpp'() {
    const { url, kill } = await startLlamaCpp({ args: ['--threads', '1', '--ctx-size', '512', '--jinja'] })
    onTestFinished(kill)
    return { kind: 'openai', url }
  },
}

test.each(Object.keys(SERVERS))(
  'a real %s applies the generation parameters to a model that cannot think',
  async (name) => {
    const { sendRequest } = openTestRegistry({ endpoints: { real: await SERVERS[name]() } })
    const sendPrompt = (content, fields) =>
      sendRequest({ target: { model: 'real/small' }, request: { messages: [{ role: 'user', content }], ...fields } })
    const prompt = 'Write a long story about a lighthouse.'

    const greedyReply = await sendPrompt(prompt, { temperature: 0, maxTokens: 6, thinking: true, effort: 'high' })
    expect(greedyReply).toMatchObject({ error: null, finish: 'length', usage: { completionTokens: 6 } })
    // A `topP` near 0 leaves only the most probable token, whatever the temperature.
    const fields = { temperature: 2, topP: 0.001, maxTokens: 6, thinking: false, effort: 'none' }
    expect((await sendPrompt(prompt, fields)).text).toBe(greedyReply.text)
    const unlimitedReply = await sendPrompt(prompt, { temperature: 0, maxTokens: 100_000, stop: [',', '.'] })
    expect(unlimitedReply).toMatchObject({ error: null, finish: 'stop' })
  },
  120_000,
)
