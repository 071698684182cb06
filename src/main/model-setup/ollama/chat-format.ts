/** Ollama's prompt format for a model: either a Go `template`, or a built-in `renderer` and `parser`. */
interface ChatFormat {
  template?: string
  renderer?: string
  parser?: string
  parameters?: { stop: string[] }
}

const CHATML: ChatFormat = {
  template: '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n',
  parameters: { stop: ['<|im_start|>', '<|im_end|>'] },
}

/** Gemma has no system role, so system messages are rendered as user turns. */
const GEMMA: ChatFormat = {
  template: [
    '{{ range .Messages }}<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}\n',
    '{{ .Content }}<end_of_turn>\n{{ end }}<start_of_turn>model\n',
  ].join(''),
  parameters: { stop: ['<end_of_turn>'] },
}

function createLlama3Format(supportsTools: boolean): ChatFormat {
  const formatHeader = (role: string): string => `<|start_header_id|>${role}<|end_header_id|>\n\n`
  const toolsTemplate = [
    `{{ if .Tools }}${formatHeader('system')}You can call the functions below. To call one, reply with only `,
    '{"name": its name, "parameters": its arguments as an object}.\n',
    '{{ range .Tools }}\n{{ json . }}{{ end }}<|eot_id|>{{ end }}',
  ].join('')
  const toolCallsTemplate = [
    '{{ if .ToolCalls }}{{ range .ToolCalls }}',
    '{"name": "{{ .Function.Name }}", "parameters": {{ json .Function.Arguments }}}{{ end }}{{ end }}',
  ].join('')
  return {
    template: [
      supportsTools ? toolsTemplate : '',
      `{{ range .Messages }}${formatHeader('{{ if eq .Role "tool" }}ipython{{ else }}{{ .Role }}{{ end }}')}`,
      `{{ .Content }}${supportsTools ? toolCallsTemplate : ''}<|eot_id|>{{ end }}${formatHeader('assistant')}`,
    ].join(''),
    parameters: { stop: ['<|start_header_id|>', '<|eot_id|>', '<|eom_id|>'] },
  }
}

function createBuiltInFormat(name: string): ChatFormat {
  return { renderer: name, parser: name }
}

/** A format matches if the Jinja template contains all of its markers. The first match applies. */
const FORMATS: [markers: string[], format: ChatFormat][] = [
  [['<|im_start|>', '<function=', '<think>'], createBuiltInFormat('qwen3.5')],
  [['<|im_start|>', '<function='], createBuiltInFormat('qwen3-coder')],
  [['<|im_start|>', '<tool_call>', 'enable_thinking'], createBuiltInFormat('qwen3-vl-thinking')],
  [['<|im_start|>', '<tool_call>', 'assistant\\n<think>\\n'], createBuiltInFormat('qwen3-vl-thinking')],
  [['<|im_start|>', '<tool_call>'], createBuiltInFormat('qwen3-vl-instruct')],
  // Phi-4 uses ChatML's markers with a different layout.
  [['<|im_sep|>'], {}],
  [['<|im_start|>'], CHATML],
  [['<|start_header_id|>', 'tool_calls'], createLlama3Format(true)],
  [['<|start_header_id|>'], createLlama3Format(false)],
  [['<|turn>'], createBuiltInFormat('gemma4')],
  [['<start_of_turn>'], GEMMA],
]

/**
 * Detects the model family from `jinjaTemplate`, which Ollama does not execute. An empty result leaves detection to
 * Ollama.
 */
export function detectChatFormat(jinjaTemplate: string): ChatFormat {
  return FORMATS.find(([markers]) => markers.every((marker) => jinjaTemplate.includes(marker)))?.[1] ?? {}
}
