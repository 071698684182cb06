// @module-tag models
import { fileURLToPath } from 'node:url'
import { Ollama } from 'ollama'
import { startLlamaCpp } from '../support/llama-cpp.ts'
import { startOllama } from '../support/ollama.ts'
import { describeServerContract } from './server-contract.ts'

/** The test model's chat template does not support tools, so each server gets a replacement template. */
const JINJA_TEMPLATE_PATH = fileURLToPath(new URL('./tools.jinja', import.meta.url))
const GO_TEMPLATE = [
  '{{ if .Tools }}<|im_start|>system\nTools:{{ range .Tools }} {{ .Function.Name }}{{ end }}<|im_end|>\n{{ end }}',
  '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>\n',
  '{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}\n</tool_call>{{ end }}{{ end }}',
  '<|im_end|>\n{{ end }}<|im_start|>assistant\n',
].join('')

describeServerContract('a real Ollama', async () => {
  const { url, stop } = await startOllama({ models: true })
  await new Ollama({ host: url }).create({ model: 'tools', from: 'small', template: GO_TEMPLATE })
  return {
    endpoint: { kind: 'ollama', url, models: { tools: { context: 512 } } },
    model: 'tools',
    killServer: stop,
    stop,
  }
})

describeServerContract('a real llama.cpp', async () => {
  const args = ['--threads', '1', '--ctx-size', '512', '--jinja', '--chat-template-file', JINJA_TEMPLATE_PATH]
  const { url, kill } = await startLlamaCpp({ args })
  return { endpoint: { kind: 'openai', url }, model: 'small', killServer: kill, stop: kill }
})
