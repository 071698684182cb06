import { z } from 'zod'
import type { ToolDefinition } from '../../../llm/chat-types.ts'
import { blockSchema, type ContentBlock, makeOptional, parseWithSchema, recordSchema } from '../content-blocks.ts'

const toolSchema = z.object({
  name: z.string(),
  description: makeOptional(z.string()),
  parameters: makeOptional(recordSchema),
  format: makeOptional(z.object({ syntax: makeOptional(z.string()), definition: makeOptional(z.string()) })),
})
const namespaceSchema = z.object({ name: z.string(), tools: z.array(blockSchema) })

/** `definition` is sent to the model; `name` and `namespace` identify the tool to the client. */
export interface ClientTool {
  definition: ToolDefinition
  name: string
  namespace: string | undefined
  /** Whether the tool takes free-form text, which the model passes as the single argument `input`. */
  isCustom: boolean
}

/** Prefixes `name` with `namespace`, because model tool definitions have no namespaces. */
export function flattenToolName(name: string, namespace: string | undefined): string {
  if (!namespace) return name
  return namespace.endsWith('__') ? namespace + name : `${namespace}__${name}`
}

function parseTool(tool: ContentBlock, namespace?: string): ClientTool[] {
  const isCustom = tool.type === 'custom'
  // Other tool types are executed by OpenAI's service.
  if (!isCustom && tool.type !== 'function') return []
  const {
    name,
    description = '',
    parameters = { type: 'object', properties: {} },
    format,
  } = parseWithSchema(toolSchema, tool, 'tools')
  const grammar = format?.definition ? ` It must follow this ${format.syntax} grammar:\n${format.definition}` : ''
  const input = { type: 'string', description: `The tool’s whole input, as plain text.${grammar}` }
  const schema = isCustom ? { type: 'object', properties: { input }, required: ['input'] } : parameters
  return [
    {
      definition: { name: flattenToolName(name, namespace), description, parameters: schema },
      name,
      namespace,
      isCustom,
    },
  ]
}

/** Returns the tools keyed by flattened name. */
export function parseClientTools(tools: ContentBlock[]): Map<string, ClientTool> {
  const clientTools = tools.flatMap((tool) => {
    if (tool.type !== 'namespace') return parseTool(tool)
    const group = parseWithSchema(namespaceSchema, tool, 'tools')
    return group.tools.flatMap((member) => parseTool(member, group.name))
  })
  return new Map(clientTools.map((tool) => [tool.definition.name, tool]))
}
