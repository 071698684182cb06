import type { ImageContent } from '../endpoints/models.ts'

export const BUILT_IN_TOOLS = ['read', 'write', 'edit', 'glob', 'grep', 'bash', 'clarify'] as const

/**
 * The category of a tool call, used as a routing signal. Only `shell` output is treated as the output of an executed
 * program.
 */
export type ToolClass = 'read' | 'write' | 'edit' | 'plan' | 'shell' | 'other'

/** `denied` means rejected by the user and `blocked` means rejected by a hook. Neither counts as a model failure. */
type ToolOutcome = 'ok' | 'error' | 'denied' | 'blocked' | 'stopped'

export interface ToolResult {
  /** The text sent to the model. */
  content: string
  class: ToolClass
  outcome: ToolOutcome
  images?: ImageContent[]
  exitCode?: number
  /** True if `content` was truncated to the output limit. `content` then includes a truncation notice. */
  truncated?: boolean
  /** The unified diff of a write or edit. */
  diff?: string
  /** The canonical path of the file that was read, written or edited. */
  path?: string
  /** The validation errors for the arguments. */
  issues?: { path: string; message: string }[]
  /** The hook file that returned a result instead of the tool, or whose failure blocked the call. */
  hook?: string
}

/** A tool call that requires user approval. */
export interface ApprovalRequest {
  tool: string
  /** The final arguments after hooks were applied. */
  args: Record<string, unknown>
  /** The unified diff of a proposed write or edit. */
  diff?: string
  /** The MCP server name, for an MCP tool call. */
  server?: string
}
