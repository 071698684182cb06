import { z } from 'zod'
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
  parseWithSchema,
  recordSchema,
} from '../content-blocks.ts'

// These schemas run on every agent step, so they avoid zod transforms, which are several times slower.
const nullableString = z.string().nullish()
const functionCallSchema = z.object({ name: z.string(), arguments: z.unknown().optional() }).nullish()
const customCallSchema = z.object({ name: z.string(), input: z.string() }).nullish()
const messageSchema = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.unknown().optional(),
})
const toolResultSchema = z.object({
  name: nullableString,
  tool_call_id: nullableString,
  is_error: z.boolean().nullish(),
})
const assistantMessageSchema = z.object({
  reasoning: z.unknown().optional(),
  reasoning_content: nullableString,
  tool_calls: z
    .array(z.object({ id: nullableString, function: functionCallSchema, custom: customCallSchema }))
    .nullish(),
  function_call: functionCallSchema,
})

const DATA_URL = /^data:([\w.+-]+\/[\w.+-]+)(?:;[\w=.-]{1,60}){0,4};base64,/
/** Field names that some servers interpret as a location to fetch content from. */
const URL_FIELD = /url$|^(?:image|video|audio|path|file_id)$/i

function parseDataUrl(url: unknown, fieldPath: string): { mediaType: string; base64: string } {
  const [prefix, mediaType] = (typeof url === 'string' && DATA_URL.exec(url)) || []
  if (!prefix || !mediaType) throw createRemoteContentError(fieldPath)
  return { mediaType, base64: String(url).slice(prefix.length) }
}

function parseImageUrl(url: unknown, fieldPath: string): ContentPart {
  const image = parseDataUrl(url, fieldPath)
  if (!image.mediaType.startsWith('image/'))
    throw new GatewayError('bad_request', `${fieldPath}: expected an image/* media type, but got "${image.mediaType}".`)
  return image
}

/**
 * Content parts are forwarded verbatim, so every nested field is checked, including those that the part's type doesn't
 * use.
 */
function assertNoRemoteUrls(value: unknown): void {
  if (typeof value !== 'object' || value === null) return
  for (const [key, child] of Object.entries(value)) {
    if (URL_FIELD.test(key) && typeof child === 'string') parseImageUrl(child, key)
    else if (URL_FIELD.test(key) && Array.isArray(child)) throw createRemoteContentError(key)
    else assertNoRemoteUrls(child)
  }
}

function parseContentPart(part: ContentBlock): ContentPart {
  assertNoRemoteUrls(part)
  if (part.type === 'text' || part.type === 'refusal') return getStringField(part, part.type)
  if (part.type === 'thinking') return ''
  if (part.type === 'image_url') return parseImageUrl(Object(part.image_url).url ?? part.image_url, 'image_url')
  if (part.type !== 'file')
    throw new GatewayError(
      'bad_request',
      `content: expected a part of type text, refusal, thinking, image_url or file, but got "${part.type.slice(0, 40)}".`,
    )
  const { mediaType, base64 } = parseDataUrl(
    parseWithSchema(recordSchema, part.file, 'file').file_data,
    'file.file_data',
  )
  // Reject unsupported files from tools too, because their bytes would be forwarded unscanned.
  return decodeFileText(mediaType, base64, false)
}

function parseContent(content: unknown): ReturnType<typeof joinContentParts> {
  if (typeof content === 'string') return { content }
  return joinContentParts(content ? parseWithSchema(blockListSchema, content, 'content').map(parseContentPart) : [])
}

function parseAssistantMessage(item: unknown, content: string): ChatMessage {
  const fields = parseWithSchema(assistantMessageSchema, item, 'messages')
  const calls = fields.tool_calls ?? (fields.function_call ? [{ function: fields.function_call }] : [])
  const toolCalls = calls.map(({ id, function: call, custom }) => {
    const toolArguments = call?.arguments ?? (custom ? { input: custom.input } : {})
    return {
      id: id ?? '',
      name: (call ?? custom)?.name ?? '',
      arguments: typeof toolArguments === 'string' ? toolArguments : JSON.stringify(toolArguments),
    }
  })
  const reasoning = typeof fields.reasoning === 'string' ? fields.reasoning : fields.reasoning_content
  return { role: 'assistant', content, ...(reasoning && { reasoning }), ...(toolCalls.length > 0 && { toolCalls }) }
}

export function parseChatMessage(item: unknown): ChatMessage[] {
  const { role, content } = parseWithSchema(messageSchema, item, 'messages')
  const isFromTool = role === 'tool' || role === 'function'
  const messageContent = parseContent(content)
  if (role === 'user') return [{ role, ...messageContent }]
  if (role === 'assistant') return [parseAssistantMessage(item, messageContent.content)]
  if (!isFromTool) return [{ role: 'system', content: messageContent.content }]
  const { tool_call_id: id, name, is_error: isError } = parseWithSchema(toolResultSchema, item, 'messages')
  return [{ role: 'tool', ...messageContent, toolCallId: id ?? '', name: name ?? '', ...(isError && { isError }) }]
}
