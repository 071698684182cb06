// @module-tag models
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ollama } from 'ollama'
import { expect, onTestFinished, test } from 'vitest'
import { startTestApp } from '../../../support/app.ts'
import { startOllama } from '../../../support/ollama.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const formatTurn = (role, text) => `<|im_start|>${role}\n${text}<|im_end|>\n`
const formatToolCall = (name, args) => `<tool_call>{"name": "${name}", "arguments": ${args}}</tool_call>`
const formatExample = (file, text) =>
  formatTurn('user', `What is in ${file}?`) +
  formatTurn('assistant', formatToolCall('read', `{"path":"${file}"}`)) +
  formatTurn('user', `Result: ${text}`) +
  formatTurn('assistant', `It says: ${text}`)

/** The test model is not trained for tool calling, so the template includes few-shot examples. */
const TEMPLATE = [
  formatTurn('system', 'To see a file, call one of your tools: {{ range .Tools }}{{ .Function.Name }} {{ end }}'),
  formatExample('todo.txt', 'Buy milk.'),
  formatExample('pets.txt', 'The cat is black.'),
  formatExample('plan.txt', 'We meet at noon.'),
  '{{ range .Messages }}',
  `{{ if eq .Role "user" }}${formatTurn('user', '{{ .Content }}')}`,
  `{{ else if eq .Role "tool" }}${formatTurn('user', 'Result: {{ .Content }}')}`,
  '{{ else if eq .Role "assistant" }}',
  formatTurn(
    'assistant',
    `{{ if .ToolCalls }}{{ range .ToolCalls }}${formatToolCall('{{ .Function.Name }}', '{{ json .Function.Arguments }}')}{{ end }}{{ end }}`,
  ),
  '{{ end }}{{ end }}<|im_start|>assistant\n',
].join('')

test('a real Ollama model calls a tool and uses the result in its reply', { timeout: 600_000 }, async () => {
  const { url, stop } = await startOllama({ models: true })
  onTestFinished(stop)
  await new Ollama({ host: url }).create({
    model: 'caller',
    from: 'large',
    template: TEMPLATE,
    parameters: { temperature: 0, num_predict: 48, num_ctx: 2048, stop: ['<|im_end|>'] },
  })
  const workspace = createTempDirectory()
  writeFileSync(join(workspace, 'notes.txt'), 'The train leaves from Zanzibar.')
  const settings = {
    endpoints: { local: { kind: 'ollama', url } },
    tiers: { efficient: { models: ['local/caller'] } },
    agent: { max_steps: 3 },
    roles: { default: { tools: ['read'] } },
  }
  const { sendMessage, getMessages } = await startTestApp({ workspace, settings })

  expect(await sendMessage('What is in notes.txt?')).toMatchObject({
    model: 'local/caller',
    text: expect.stringContaining('Zanzibar'),
  })
  expect(getMessages().find(({ kind }) => kind === 'tool')).toMatchObject({
    args: { path: 'notes.txt' },
    result: { outcome: 'ok' },
  })
})
