import type { ChatResponse, Message, Tool } from 'ollama/browser'
import {
  type ChatChunk,
  type ChatMessage,
  type ChatRequest,
  ModelError,
  type ReasoningEffort,
} from '../../../llm/chat-types.ts'
import { createToolCallId, parseToolCallArguments } from '../../../llm/tool-calls.ts'
import { filterToolsByChoice } from '../../../llm/tool-choice.ts'
import { type EndpointConnection, ServerError } from '../../http-client.ts'
import { requiresEffortLevel, resolveEffort } from '../reasoning-effort.ts'
import { createOllamaClient } from './client.ts'
import { buildLoadOptions, type OllamaModel } from './model-loading.ts'

function toOllamaMessage(message: ChatMessage): Message {
  return {
    role: message.role,
    content: message.content,
    ...('images' in message && { images: message.images?.map((image) => image.base64) }),
    ...(message.role === 'tool' && { tool_name: message.name, tool_call_id: message.toolCallId }),
    ...(message.role === 'assistant' && {
      thinking: message.reasoning,
      tool_calls: message.toolCalls?.map((call) => ({
        id: call.id,
        function: { name: call.name, arguments: parseToolCallArguments(call) },
      })),
    }),
  }
}

function* parseResponseLine(line: ChatResponse & { prompt_eval_cached_count?: number }): Generator<ChatChunk> {
  const { thinking, content, tool_calls: toolCalls }: Partial<Message> = line.message ?? {}
  if (thinking) yield { type: 'reasoning', text: thinking }
  if (content) yield { type: 'text', text: content }
  for (const call of toolCalls ?? []) {
    const { id = createToolCallId() } = call as { id?: string }
    const { name, arguments: callArguments } = call.function
    yield { type: 'tool_call', call: { id, name, arguments: JSON.stringify(callArguments ?? {}) } }
  }
  if (!line.done) return
  const usage = {
    promptTokens: line.prompt_eval_count ?? 0,
    completionTokens: line.eval_count ?? 0,
    cachedTokens: line.prompt_eval_cached_count ?? null,
  }
  const hasUsage = usage.promptTokens + usage.completionTokens > 0
  yield { type: 'end', finish: line.done_reason === 'length' ? 'length' : 'stop', usage: hasUsage ? usage : null }
}

/** Maps Ollama's 403 for a disabled cloud model to `unsupported`; it would otherwise be reported as `auth`. */
function translateCloudError(error: unknown): never {
  if (!(error instanceof ServerError) || error.status !== 403 || !/cloud/i.test(error.message)) throw error
  throw new ModelError('unsupported', 'This model runs in Ollama’s cloud, which this Ollama has turned off.')
}

/** Every model accepts `false`. Ollama rejects `true` without the `thinking` capability, and a level for most models. */
function toThinkValue(model: OllamaModel, request: ChatRequest): boolean | ReasoningEffort | undefined {
  const effort = resolveEffort(model.name, request)
  if (requiresEffortLevel(model.name) && effort && effort !== 'none') return effort
  return request.thinking && !model.capabilities?.includes('thinking') ? undefined : request.thinking
}

export async function* streamOllama(
  connection: EndpointConnection,
  model: OllamaModel,
  request: ChatRequest,
): AsyncGenerator<ChatChunk> {
  const loadFields = buildLoadOptions(model)
  const body = {
    ...loadFields,
    messages: request.messages.map(toOllamaMessage),
    tools: filterToolsByChoice(request)?.map((tool) => ({ type: 'function', function: tool }) as Tool),
    format: model.cloud ? undefined : request.schema,
    think: toThinkValue(model, request),
    stream: true as const,
    options: {
      ...loadFields.options,
      num_predict: request.maxTokens,
      temperature: request.temperature,
      top_p: request.topP,
      stop: request.stop,
      seed: request.seed,
    },
  }
  const lines = await createOllamaClient(connection).chat(body).catch(translateCloudError)
  try {
    for await (const line of lines) yield* parseResponseLine(line)
  } catch (error) {
    // The library throws a plain `Error` both for a server error line and for a missing `done` line.
    if (!(error instanceof Error) || error.name !== 'Error') throw error
    if (!error.message.startsWith('Did not receive done')) throw new ServerError(null, error.message)
  }
}
