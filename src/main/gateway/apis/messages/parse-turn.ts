import { z } from 'zod'
import type { ChatMessage } from '../../../llm/chat-types.ts'
import {
  blockListSchema,
  blockSchema,
  type ContentBlock,
  type ContentPart,
  createRemoteContentError,
  decodeFileText,
  getStringField,
  joinContentParts,
  makeOptional,
  parseWithSchema,
  recordSchema,
} from '../content-blocks.ts'

const turnSchema = z.object({ role: z.enum(['user', 'assistant', 'system']), content: blockListSchema })
const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: makeOptional(recordSchema) })
const toolResultSchema = z.object({
  tool_use_id: z.string(),
  content: makeOptional(blockListSchema),
  is_error: makeOptional(z.boolean()),
})
const inlineSourceSchema = z.object({ media_type: z.string(), data: z.string() })

function parseDocumentBlock(document: ContentBlock, isFromTool: boolean): ContentPart[] {
  const source = parseWithSchema(blockSchema, document.source, 'document.source')
  const heading = [document.title, document.context].filter((line) => typeof line === 'string')
  if (source.type === 'content') {
    const nestedBlocks = parseWithSchema(blockListSchema, source.content, 'document.source.content').filter(
      ({ type }) => type !== 'document',
    )
    return [...heading, ...parseContentBlocks(nestedBlocks, isFromTool)]
  }
  if (source.type !== 'text' && source.type !== 'base64') throw createRemoteContentError('document.source')
  const { media_type, data } = parseWithSchema(inlineSourceSchema, source, 'document.source')
  return [...heading, source.type === 'text' ? data : decodeFileText(media_type, data, isFromTool)]
}

/** Drops unknown block types, such as Anthropic's server tool blocks, which other models can't interpret. */
function parseContentBlocks(content: ContentBlock[], isFromTool = false): ContentPart[] {
  return content.flatMap((part): ContentPart[] => {
    switch (part.type) {
      case 'text':
        return [getStringField(part, 'text')]
      case 'image': {
        if (parseWithSchema(blockSchema, part.source, 'image.source').type !== 'base64')
          throw createRemoteContentError('image.source')
        const { media_type, data } = parseWithSchema(inlineSourceSchema, part.source, 'image.source')
        return [{ mediaType: media_type, base64: data }]
      }
      case 'document':
        return parseDocumentBlock(part, isFromTool)
      case 'search_result': {
        const textBlocks = parseWithSchema(blockListSchema, part.content, 'search_result.content').filter(
          ({ type }) => type === 'text',
        )
        return [
          `${getStringField(part, 'title')} (${getStringField(part, 'source')})`,
          ...parseContentBlocks(textBlocks),
        ]
      }
      case 'tool_reference':
        return [`The tool ${getStringField(part, 'tool_name')} is available.`]
      default:
        return []
    }
  })
}

function parseAssistantTurn(content: ContentBlock[]): ChatMessage {
  const filterByType = (blockType: string): ContentBlock[] => content.filter(({ type }) => type === blockType)
  const reasoning = joinContentParts(filterByType('thinking').map((part) => getStringField(part, 'thinking'))).content
  const toolCalls = filterByType('tool_use').map((part) => {
    const { id, name, input = {} } = parseWithSchema(toolUseSchema, part, 'tool_use')
    return { id, name, arguments: JSON.stringify(input) }
  })
  return {
    role: 'assistant',
    content: joinContentParts(parseContentBlocks(content)).content,
    ...(reasoning && { reasoning }),
    ...(toolCalls.length > 0 && { toolCalls }),
  }
}

function parseToolResult(part: ContentBlock): ChatMessage {
  const { tool_use_id, content = [], is_error } = parseWithSchema(toolResultSchema, part, 'tool_result')
  const messageContent = joinContentParts(parseContentBlocks(content, true))
  return { role: 'tool', toolCallId: tool_use_id, name: '', ...messageContent, ...(is_error && { isError: true }) }
}

function isReminder(part: ContentPart): part is string {
  return typeof part === 'string' && part.trimStart().startsWith('<system-reminder>')
}

export function parseTurn(item: unknown): ChatMessage[] {
  const { role, content } = parseWithSchema(turnSchema, item, 'messages')
  if (role === 'assistant') return [parseAssistantTurn(content)]
  const results = content.filter(({ type }) => type === 'tool_result').map(parseToolResult)
  const parts = parseContentBlocks(content, results.length > 0)
  if (results.length > 0 && parts.length === 0) return results
  // Claude Code's system reminders next to tool results are not user input, so they must not start a new turn.
  if (role === 'system' || (results.length > 0 && parts.every(isReminder))) {
    return [...results, { role: 'system', content: joinContentParts(parts).content }]
  }
  return [...results, { role: 'user', ...joinContentParts(parts) }]
}
