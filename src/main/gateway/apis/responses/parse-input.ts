import { z } from 'zod'
import type { ImageContent } from '../../../../shared/endpoints/models.ts'
import type { ChatMessage } from '../../../llm/chat-types.ts'
import { GatewayError } from '../api-adapter.ts'
import {
  blockListSchema,
  type ContentBlock,
  type ContentPart,
  createRemoteContentError,
  decodeFileText,
  getStringField,
  joinContentParts,
  makeOptional,
  parseWithSchema,
} from '../content-blocks.ts'
import { flattenToolName } from './client-tools.ts'

const itemSchema = z.looseObject({ type: makeOptional(z.string()) })
const messageSchema = z.object({ role: z.enum(['user', 'assistant', 'system', 'developer']), content: blockListSchema })
const toolCallSchema = z.object({ call_id: z.string(), name: z.string(), namespace: makeOptional(z.string()) })
const toolOutputSchema = z.object({ call_id: z.string(), output: blockListSchema })
const reasoningSchema = z.object({ summary: makeOptional(blockListSchema), content: makeOptional(blockListSchema) })

export function createStoredStateError(field: string): GatewayError {
  return new GatewayError(
    'bad_request',
    `${field}: stored responses are not supported. Send the full conversation in "input".`,
  )
}

function parseDataUrl(part: ContentBlock, field: string): ImageContent {
  const url = String(part[field])
  const [prefix, mediaType] = /^data:([^;,]+)[^,]{0,200};base64,/.exec(url.slice(0, 400)) ?? []
  if (!prefix || !mediaType) throw createRemoteContentError(`${part.type}.${field}`)
  return { mediaType, base64: url.slice(prefix.length) }
}

function parseContentBlocks(content: ContentBlock[], isFromTool = false): ContentPart[] {
  return content.flatMap((part): ContentPart[] => {
    if (/^(?:input_|output_|summary_|reasoning_)?text$/.test(part.type)) return [getStringField(part, 'text')]
    if (part.type === 'refusal') return [getStringField(part, 'refusal')]
    if (part.type === 'input_image') return [parseDataUrl(part, 'image_url')]
    if (part.type === 'input_audio') throw new GatewayError('bad_request', 'input_audio: audio input is not supported.')
    if (part.type !== 'input_file') return []
    const { mediaType, base64 } = parseDataUrl(part, 'file_data')
    return [typeof part.filename === 'string' ? part.filename : '', decodeFileText(mediaType, base64, isFromTool)]
  })
}

/**
 * Codex sends this context with role `user`. Treated as user input, it would start a turn and inflate the difficulty
 * score.
 */
const CODEX_CONTEXT = /^(?:<(?:environment_context|turn_aborted|subagent_notification)>|# AGENTS\.md instructions)/

function isCodexContext(part: ContentPart): boolean {
  return typeof part === 'string' && CODEX_CONTEXT.test(part)
}

function toToolCallMessage(item: ContentBlock, toolArguments: string): ChatMessage {
  const { call_id, name, namespace } = parseWithSchema(toolCallSchema, item, item.type)
  return {
    role: 'assistant',
    content: '',
    toolCalls: [{ id: call_id, name: flattenToolName(name, namespace), arguments: toolArguments }],
  }
}

export function parseInputItem(entry: unknown): ChatMessage[] {
  if (typeof entry === 'string') return [{ role: 'user', content: entry }]
  const fields = parseWithSchema(itemSchema, entry, 'input')
  const item: ContentBlock = {
    ...fields,
    type: fields.type ?? (fields.id && !fields.role ? 'item_reference' : 'message'),
  }
  switch (item.type) {
    case 'message': {
      const { role, content } = parseWithSchema(messageSchema, item, 'input')
      const parts = parseContentBlocks(content)
      const messageContent = joinContentParts(parts)
      if (role === 'user' && !(parts.length > 0 && parts.every(isCodexContext))) return [{ role, ...messageContent }]
      return [{ role: role === 'assistant' ? role : 'system', content: messageContent.content }]
    }
    case 'function_call':
      return [toToolCallMessage(item, getStringField(item, 'arguments'))]
    case 'custom_tool_call':
      return [toToolCallMessage(item, JSON.stringify({ input: getStringField(item, 'input') }))]
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const result = parseWithSchema(toolOutputSchema, item, item.type)
      return [
        {
          role: 'tool',
          toolCallId: result.call_id,
          name: '',
          ...joinContentParts(parseContentBlocks(result.output, true)),
        },
      ]
    }
    case 'reasoning': {
      const { summary = [], content } = parseWithSchema(reasoningSchema, item, item.type)
      const reasoning = joinContentParts(parseContentBlocks(content?.length ? content : summary)).content
      return reasoning ? [{ role: 'assistant', content: '', reasoning }] : []
    }
    case 'item_reference':
      throw createStoredStateError(item.type)
    default:
      return []
  }
}
