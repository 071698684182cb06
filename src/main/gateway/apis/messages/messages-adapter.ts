import { z } from 'zod'
import type { ChatMessage, ToolChoice, ToolDefinition } from '../../../llm/chat-types.ts'
import { type ApiAdapter, GatewayError, type RequestHead } from '../api-adapter.ts'
import {
  blockListSchema,
  blockSchema,
  type ContentBlock,
  getStringField,
  getUnknownFields,
  joinContentParts,
  makeOptional,
  parseEffort,
  parseWithSchema,
  recordSchema,
} from '../content-blocks.ts'
import { formatAnthropicError } from '../error-responses.ts'
import { MessagesEncoder } from './messages-encoder.ts'
import { parseTurn } from './parse-turn.ts'

const formatSchema = makeOptional(z.object({ schema: recordSchema }))
const toolSchema = z.object({
  type: makeOptional(z.string()),
  name: makeOptional(z.string()),
  description: makeOptional(z.string()),
  input_schema: makeOptional(recordSchema),
})

const headSchema = z.object({
  model: z.string(),
  stream: makeOptional(z.boolean()),
  system: makeOptional(blockListSchema),
  max_tokens: makeOptional(z.int().positive()),
  temperature: makeOptional(z.number()),
  top_p: makeOptional(z.number()),
  stop_sequences: makeOptional(z.array(z.string())),
  tools: makeOptional(z.array(toolSchema)),
  tool_choice: makeOptional(
    z.discriminatedUnion('type', [
      z.looseObject({ type: z.enum(['auto', 'any', 'none']) }),
      z.looseObject({ type: z.literal('tool'), name: z.string() }),
    ]),
  ),
  thinking: makeOptional(blockSchema),
  output_config: makeOptional(z.object({ effort: makeOptional(z.string()), format: formatSchema })),
  output_format: formatSchema,
  metadata: makeOptional(z.object({ user_id: makeOptional(z.string()) })),
})
type HeadFields = z.infer<typeof headSchema>

/** Fields excluded from `extras`. Those not in `headSchema` are specific to Anthropic's service and are dropped. */
const KNOWN_FIELDS = new Set([
  ...Object.keys(headSchema.shape),
  ...[
    'betas',
    'cache_control',
    'container',
    'context_management',
    'inference_geo',
    'mcp_servers',
    'service_tier',
    'speed',
  ],
])

/**
 * Claude Code prefixes the system prompt with this line. It varies per request, which would invalidate the prompt
 * cache.
 */
const ATTRIBUTION_HEADER = /^x-anthropic-billing-header:.*\n*/

function parseSystemPrompt(system: ContentBlock[] = []): ChatMessage[] {
  // Decoded files are scanned only in the history, so they are rejected in `system`.
  const nonTextBlock = system.find(({ type }) => type !== 'text')
  if (nonTextBlock) {
    throw new GatewayError(
      'bad_request',
      `system: expected blocks of type "text", but got "${nonTextBlock.type.slice(0, 40)}". Send files and images in "messages".`,
    )
  }
  const { content } = joinContentParts(
    system.map((part) => getStringField(part, 'text').replace(ATTRIBUTION_HEADER, '')),
  )
  return content ? [{ role: 'system', content }] : []
}

/** Claude Code lists this tool to enable deferred tool loading. It is not callable. */
const PLACEHOLDER_TOOL_NAME = 'DeferredToolPlaceholder'

/** Drops tools whose `type` is not `custom`: Anthropic defines those, and they have no input schema. */
function parseTools(tools: HeadFields['tools'] = []): ToolDefinition[] {
  return tools.flatMap(({ type = 'custom', name, description = '', input_schema }, index) => {
    if (type !== 'custom' || name === PLACEHOLDER_TOOL_NAME) return []
    const parameters = parseWithSchema(recordSchema, input_schema, `tools.${index}.input_schema`)
    return [{ name: parseWithSchema(z.string(), name, `tools.${index}.name`), description, parameters }]
  })
}

function parseToolChoice(choice: HeadFields['tool_choice'], tools: ToolDefinition[]): ToolChoice | undefined {
  if (choice?.type !== 'tool') return choice?.type === 'any' ? 'required' : choice?.type
  return tools.some(({ name }) => name === choice.name) ? { name: choice.name } : undefined
}

function parseHead(body: Record<string, unknown>): RequestHead {
  const fields = parseWithSchema(headSchema, body)
  const tools = parseTools(fields.tools)
  const includeThinking = fields.thinking !== undefined && fields.thinking.type !== 'disabled'
  const extras = getUnknownFields(body, KNOWN_FIELDS)
  if (fields.tool_choice?.disable_parallel_tool_use) extras.parallel_tool_calls = false
  return {
    model: fields.model,
    stream: fields.stream ?? false,
    system: parseSystemPrompt(fields.system),
    options: {
      tools,
      toolChoice: parseToolChoice(fields.tool_choice, tools),
      temperature: fields.temperature,
      topP: fields.top_p,
      maxTokens: fields.max_tokens,
      stop: fields.stop_sequences,
      schema: (fields.output_config?.format ?? fields.output_format)?.schema,
      ...(includeThinking ? { effort: parseEffort(fields.output_config?.effort) } : { thinking: false }),
      extras,
    },
    sessionId: fields.metadata?.user_id?.match(/(?:"session_id":\s*"|_session_)([\w-]+)/)?.[1] ?? null,
    createEncoder: (metadata) => new MessagesEncoder(metadata, fields.model, includeThinking),
  }
}

export const messagesAdapter: ApiAdapter = {
  name: 'messages',
  historyKey: 'messages',
  parseHead,
  parseItem: parseTurn,
  formatError: formatAnthropicError,
}
