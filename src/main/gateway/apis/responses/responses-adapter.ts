import { z } from 'zod'
import type { ChatRequest } from '../../../llm/chat-types.ts'
import { type ApiAdapter, GatewayError, type RequestHead } from '../api-adapter.ts'
import {
  blockSchema,
  getUnknownFields,
  makeOptional,
  parseEffort,
  parseWithSchema,
  recordSchema,
} from '../content-blocks.ts'
import { formatOpenAiError } from '../error-responses.ts'
import { type ClientTool, flattenToolName, parseClientTools } from './client-tools.ts'
import { createStoredStateError, parseInputItem } from './parse-input.ts'
import { ResponsesEncoder } from './responses-encoder.ts'

const toolNameSchema = z.object({ name: makeOptional(z.string()), namespace: makeOptional(z.string()) })
const toolChoiceSchema = toolNameSchema.extend({
  mode: makeOptional(z.enum(['auto', 'required'])),
  tools: makeOptional(z.array(toolNameSchema)),
})

const headSchema = z.object({
  model: z.string(),
  stream: makeOptional(z.boolean()),
  instructions: makeOptional(z.string()),
  max_output_tokens: makeOptional(z.int().positive()),
  temperature: makeOptional(z.number()),
  top_p: makeOptional(z.number()),
  tools: makeOptional(z.array(blockSchema)),
  tool_choice: makeOptional(z.union([z.enum(['auto', 'none', 'required']), toolChoiceSchema])),
  parallel_tool_calls: makeOptional(z.boolean()),
  reasoning: makeOptional(z.object({ effort: makeOptional(z.string()) })),
  text: makeOptional(
    z.object({ format: makeOptional(z.object({ type: z.string(), schema: makeOptional(recordSchema) })) }),
  ),
  metadata: makeOptional(recordSchema),
})
type HeadFields = z.infer<typeof headSchema>

/**
 * These fields refer to state stored by OpenAI. They are rejected, because ignoring them would drop conversation
 * context.
 */
const STORED_STATE_FIELDS = ['previous_response_id', 'conversation', 'prompt', 'background']

/** Fields excluded from `extras`. Those not in `headSchema` are specific to OpenAI's service and are dropped. */
const KNOWN_FIELDS = new Set([
  ...Object.keys(headSchema.shape),
  ...STORED_STATE_FIELDS,
  ...[
    'client_metadata',
    'context_management',
    'include',
    'max_tool_calls',
    'prompt_cache_key',
    'prompt_cache_retention',
  ],
  ...['safety_identifier', 'service_tier', 'store', 'stream_options', 'top_logprobs', 'truncation', 'user'],
])

function resolveToolOptions(
  toolChoice: HeadFields['tool_choice'],
  clientTools: Map<string, ClientTool>,
): Pick<ChatRequest, 'tools' | 'toolChoice'> {
  const tools = [...clientTools.values()].map(({ definition }) => definition)
  if (typeof toolChoice !== 'object') return { tools, toolChoice }
  if (toolChoice.tools) {
    const allowed = new Set(toolChoice.tools.map(({ name = '', namespace }) => flattenToolName(name, namespace)))
    return { tools: tools.filter(({ name }) => allowed.has(name)), toolChoice: toolChoice.mode }
  }
  if (!toolChoice.name) return { tools }
  const name = flattenToolName(toolChoice.name, toolChoice.namespace)
  if (!clientTools.has(name))
    throw new GatewayError('bad_request', `tool_choice: expected the name of an entry in "tools", but got "${name}".`)
  return { tools, toolChoice: { name } }
}

function parseHead(body: Record<string, unknown>): RequestHead {
  const storedStateField = STORED_STATE_FIELDS.find((field) => body[field])
  if (storedStateField) throw createStoredStateError(storedStateField)
  const fields = parseWithSchema(headSchema, body)
  const { model, instructions, tools = [], tool_choice = 'auto', parallel_tool_calls = true, metadata = {} } = fields
  const { temperature = null, top_p = null, max_output_tokens = null } = fields
  const echoedFields = {
    model,
    tools,
    tool_choice,
    parallel_tool_calls,
    metadata,
    temperature,
    top_p,
    max_output_tokens,
    store: false,
  }
  const clientTools = parseClientTools(tools)
  const format = fields.text?.format
  const effort = fields.reasoning?.effort
  return {
    model,
    stream: fields.stream ?? false,
    system: instructions ? [{ role: 'system', content: instructions }] : [],
    options: {
      ...resolveToolOptions(fields.tool_choice, clientTools),
      temperature: fields.temperature,
      topP: fields.top_p,
      maxTokens: fields.max_output_tokens,
      schema: format?.type === 'json_object' ? { type: 'object' } : format?.schema,
      ...(effort === 'none' ? { thinking: false } : { effort: parseEffort(effort) }),
      extras: { ...getUnknownFields(body, KNOWN_FIELDS), ...(!parallel_tool_calls && { parallel_tool_calls }) },
    },
    sessionId: null,
    createEncoder: (replyMetadata) => new ResponsesEncoder(replyMetadata, echoedFields, clientTools),
  }
}

export const responsesAdapter: ApiAdapter = {
  name: 'responses',
  historyKey: 'input',
  parseHead,
  parseItem: parseInputItem,
  formatError: formatOpenAiError,
}
