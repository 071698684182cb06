import type { ScriptedModel, ScriptedReply } from './scripted-server.ts'

/** Response serialisation for one endpoint kind. */
export interface WireFormat {
  chatPath: string
  contentType: string
  getMetadataResponse(path: string, models: ScriptedModel[], requestedModel: string): object | undefined
  createErrorBody(message: string): object
  formatReasoning(text: string): string
  formatText(text: string): string
  formatToolCall(call: { id: string; name: string; arguments: object }, index: number): string
  formatError(message: string): string
  formatEnd(finishReason: string, usage: NonNullable<ScriptedReply['usage']>): string
}

const DEFAULT_CONTEXT_WINDOW = 32_768
const DONE_EVENT = 'data: [DONE]\n\n'

export const formatSseEvent = (data: object) => `data: ${JSON.stringify(data)}\n\n`
export const formatSseDelta = (delta: object, finishReason: string | null = null) =>
  formatSseEvent({ choices: [{ index: 0, delta, finish_reason: finishReason }] })

const openai: WireFormat = {
  chatPath: '/v1/chat/completions',
  contentType: 'text/event-stream',
  getMetadataResponse: (path, models) =>
    path === '/v1/models'
      ? {
          object: 'list',
          data: models.map(({ name, window = DEFAULT_CONTEXT_WINDOW }) => ({ id: name, max_model_len: window })),
        }
      : undefined,
  createErrorBody: (message) => ({ error: { message } }),
  formatReasoning: (reasoning) => formatSseDelta({ reasoning }),
  formatText: (content) => formatSseDelta({ content }),
  formatToolCall({ id, name, arguments: values }, index) {
    const text = JSON.stringify(values)
    return [
      { index, id, type: 'function', function: { name, arguments: text.slice(0, 3) } },
      { index, function: { arguments: text.slice(3) } },
    ]
      .map((fragment) => formatSseDelta({ tool_calls: [fragment] }))
      .join('')
  },
  formatError: (message) => formatSseEvent({ error: { message } }) + DONE_EVENT,
  formatEnd(finishReason, { prompt, completion, cached }) {
    const usage = {
      prompt_tokens: prompt,
      completion_tokens: completion,
      prompt_tokens_details: { cached_tokens: cached },
    }
    return formatSseDelta({}, finishReason) + formatSseEvent({ choices: [], usage }) + DONE_EVENT
  },
}

const formatOllamaLine = (message: object, overrides = {}) =>
  `${JSON.stringify({ message: { role: 'assistant', content: '', ...message }, done: false, ...overrides })}\n`

const ollama: WireFormat = {
  chatPath: '/api/chat',
  contentType: 'application/x-ndjson',
  getMetadataResponse(path, models, requestedModel) {
    if (path === '/api/version') return { version: '0.24.0' }
    if (path === '/api/ps') return { models: [] }
    if (path === '/api/tags') {
      return {
        models: models.map(({ name, size = 1e6, cloud }) => ({
          name,
          model: name,
          digest: name,
          size,
          remote_host: cloud ? 'https://cloud.example' : undefined,
        })),
      }
    }
    const model = models.find(({ name }) => path === '/api/show' && name === requestedModel)
    return (
      model && {
        capabilities: model.capabilities ?? ['completion', 'tools'],
        model_info: { 'general.architecture': 'llama', 'llama.context_length': model.window ?? DEFAULT_CONTEXT_WINDOW },
      }
    )
  },
  createErrorBody: (error) => ({ error }),
  formatReasoning: (thinking) => formatOllamaLine({ thinking }),
  formatText: (content) => formatOllamaLine({ content }),
  formatToolCall: ({ id, ...call }) => formatOllamaLine({ tool_calls: [{ id, function: call }] }),
  formatError: (error) => `${JSON.stringify({ error })}\n`,
  formatEnd: (finishReason, { prompt, completion }) =>
    formatOllamaLine({}, { done: true, done_reason: finishReason, prompt_eval_count: prompt, eval_count: completion }),
}

export const WIRE_FORMATS = { openai, ollama }
