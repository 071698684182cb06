import type { ChatRequest, ToolDefinition } from './chat-types.ts'

/** Emulates `toolChoice` for servers that do not support it, by returning only the permitted tools. */
export function filterToolsByChoice({ tools, toolChoice }: ChatRequest): ToolDefinition[] | undefined {
  if (toolChoice === 'none') return undefined
  return typeof toolChoice === 'object' ? tools?.filter(({ name }) => name === toolChoice.name) : tools
}
