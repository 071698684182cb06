import { hash } from 'node:crypto'
import type { CallToolResult, Tool as RemoteTool } from '@modelcontextprotocol/client'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import type { ImageContent } from '../../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { truncateText } from '../../util/text.ts'
import { type Tool, ToolError } from '../tool.ts'
import type { McpServer } from './mcp-server.ts'

const MAX_NAME_LENGTH = 64
const MAX_DESCRIPTION_LENGTH = 2000
const MAX_IMAGES = 8

/**
 * Returns a tool name that is valid for all providers. It depends only on `serverName` and `toolName`, so a grant never
 * applies to another tool. A hash suffix prevents collisions caused by sanitizing or joining the names.
 */
export function getQualifiedToolName(serverName: string, toolName: string): string {
  const joined = `${serverName}__${toolName}`
  if (
    /^[a-z][a-z\d-]*(_[a-z\d-]+)*$/i.test(serverName) &&
    /^[\w-]+$/.test(toolName) &&
    joined.length <= MAX_NAME_LENGTH
  )
    return joined
  const digest = hash('sha256', JSON.stringify([serverName, toolName])).slice(0, 8)
  const sanitized = `${serverName.slice(0, 20)}_${toolName}`
    .replace(/[^a-z\d-]+/gi, '_')
    .replace(/^(?=[^a-z])_?/i, 'mcp_')
  return `${sanitized.slice(0, MAX_NAME_LENGTH - 9).replace(/_$/, '')}_${digest}`
}

function toToolResult({ content, structuredContent, isError }: CallToolResult, maxLength: number): ToolResult {
  const images: ImageContent[] = []
  const texts = content.map((part) => {
    if (part.type === 'text') return part.text
    if (part.type === 'resource_link') return `${part.name}: ${part.uri}`
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text
    if (part.type !== 'image' || images.length === MAX_IMAGES) return `[${part.type} left out]`
    return `[Image ${images.push({ mediaType: part.mimeType, base64: part.data })}]`
  })
  const text = texts.join('\n') || JSON.stringify(structuredContent) || '[No output]'
  return {
    class: 'other',
    outcome: isError ? 'error' : 'ok',
    content: truncateText(text, maxLength),
    ...(text.length > maxLength && { truncated: true }),
    ...(images.length > 0 && { images }),
  }
}

/**
 * Wraps `remote` as a `Tool`. `getServer` is evaluated per call, because the server may have been reconnected or
 * disabled.
 */
export function createRemoteTool(serverName: string, remote: RemoteTool, getServer: () => McpServer | undefined): Tool {
  const { $schema: _, ...schema } = remote.inputSchema
  return {
    name: getQualifiedToolName(serverName, remote.name),
    description: truncateText(remote.description ?? remote.name, MAX_DESCRIPTION_LENGTH),
    parameters: { ...schema, properties: schema.properties ?? {} },
    class: 'other',
    // The server's `readOnlyHint` annotation is not trusted.
    readOnly: false,
    prepareCall: async (args, { signal, outputLimit }) => ({
      approval: { tool: getQualifiedToolName(serverName, remote.name), args, server: serverName },
      async run(): Promise<ToolResult> {
        try {
          const target = getServer()
          if (!target) throw new ToolError(`The MCP server ${serverName} was removed.`)
          return toToolResult(await target.callTool(remote.name, args, signal), outputLimit)
        } catch (error) {
          if (signal.aborted) return { class: 'other', outcome: 'stopped', content: 'Stopped.' }
          throw new ToolError(truncateText(getErrorMessage(error), outputLimit))
        }
      },
    }),
  }
}
