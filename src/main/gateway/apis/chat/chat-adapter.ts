import { z } from 'zod'
import type { ApiAdapter, RequestHead } from '../api-adapter.ts'
import { getUnknownFields, makeOptional, parseEffort, parseWithSchema, recordSchema } from '../content-blocks.ts'
import { formatOpenAiError } from '../error-responses.ts'
import { ChatEncoder } from './chat-encoder.ts'
import { parseChatMessage } from './parse-message.ts'

const toolSchema = z.object({
  name: z.string(),
  description: makeOptional(z.string()),
  parameters: makeOptional(recordSchema),
})

const headSchema = z.object({
  model: z.string(),
  stream: makeOptional(z.boolean()),
  stream_options: makeOptional(z.object({ include_usage: makeOptional(z.boolean()) })),
  max_tokens: makeOptional(z.int()),
  max_completion_tokens: makeOptional(z.int().positive()),
  temperature: makeOptional(z.number()),
  top_p: makeOptional(z.number()),
  seed: makeOptional(z.number()),
  stop: makeOptional(z.union([z.string(), z.array(z.string())])),
  tools: makeOptional(z.array(z.object({ function: makeOptional(toolSchema) }))),
  tool_choice: makeOptional(
    z.union([
      z.enum(['auto', 'none', 'required']),
      z.object({ function: makeOptional(z.object({ name: z.string() })) }),
    ]),
  ),
  reasoning_effort: makeOptional(z.string()),
  response_format: makeOptional(
    z.object({ type: z.string(), json_schema: makeOptional(z.object({ schema: makeOptional(recordSchema) })) }),
  ),
})
const KNOWN_FIELDS = new Set(Object.keys(headSchema.shape))

function parseHead(body: Record<string, unknown>): RequestHead {
  const fields = parseWithSchema(headSchema, body)
  const { model, tool_choice: choice, response_format: format, reasoning_effort: effort, stop } = fields
  const maxTokens = fields.max_completion_tokens ?? fields.max_tokens ?? 0
  return {
    model,
    stream: fields.stream ?? false,
    system: [],
    options: {
      tools: fields.tools?.flatMap(({ function: definition }) =>
        definition
          ? {
              name: definition.name,
              description: definition.description ?? '',
              parameters: definition.parameters ?? { type: 'object', properties: {} },
            }
          : [],
      ),
      toolChoice: typeof choice === 'object' ? choice.function : choice,
      temperature: fields.temperature,
      topP: fields.top_p,
      // Clients of llama.cpp and LM Studio send -1 for no limit.
      maxTokens: maxTokens > 0 ? maxTokens : undefined,
      seed: fields.seed,
      stop: typeof stop === 'string' ? [stop] : stop,
      schema: format?.type === 'json_object' ? { type: 'object' } : format?.json_schema?.schema,
      ...(effort === 'none' ? { thinking: false } : { effort: parseEffort(effort) }),
      extras: getUnknownFields(body, KNOWN_FIELDS),
    },
    sessionId: null,
    createEncoder: (metadata) => new ChatEncoder(metadata, model, fields.stream_options?.include_usage ?? false),
  }
}

export const chatAdapter: ApiAdapter = {
  name: 'chat',
  historyKey: 'messages',
  parseHead,
  parseItem: parseChatMessage,
  formatError: formatOpenAiError,
}
