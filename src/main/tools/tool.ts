import type { ApprovalRequest, ToolClass, ToolResult } from '../../shared/chat/tools.ts'
import type { ToolDefinition } from '../llm/chat-types.ts'

export interface ToolExecutionContext {
  conversationId: string
  /** Id of the tool message for this call. */
  messageId: string
  /** Canonical path of the workspace directory, or null if the conversation has none. */
  workspace: string | null
  /** Maximum result length in characters. Lower for models with a small context window. */
  outputLimit: number
  /**
   * Aborted when the user stops the turn. The tool must terminate, including its child processes, and return the
   * outcome `stopped`.
   */
  signal: AbortSignal
}

/** A tool call with validated arguments that has had no side effects yet. */
export interface PreparedCall {
  /** Null if the call requires no approval. */
  approval: ApprovalRequest | null
  run(): Promise<ToolResult>
}

export interface Tool extends ToolDefinition {
  class: ToolClass
  /** True if the tool has no side effects, so that its calls may run concurrently. */
  readOnly: boolean
  /** Maps aliased argument names to the declared ones and coerces values to the declared types. */
  normalizeArguments?(args: Record<string, unknown>): Record<string, unknown>
  prepareCall(args: Record<string, unknown>, context: ToolExecutionContext): Promise<PreparedCall>
}

export interface AvailableTools {
  tools: Tool[]
  /** One message for each selected MCP server that is unavailable. */
  errorMessages: string[]
}

/** An invalid or failed tool call. `message` is returned to the model and should state how to correct the call. */
export class ToolError extends Error {
  readonly issues: ToolResult['issues']

  constructor(message: string, issues?: ToolResult['issues']) {
    super(message)
    this.issues = issues
  }
}
