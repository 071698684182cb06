import type { ReplyStatus } from '../../shared/chat/conversation.ts'
import type { ToolResult } from '../../shared/chat/tools.ts'
import type { TokenUsage, ToolCall } from '../../shared/endpoints/models.ts'
import type { ChatMessage, ToolDefinition } from '../llm/chat-types.ts'
import type { Tool } from '../tools/tool.ts'

export interface AgentToolContext {
  /** The same object as in the events of this call. Compare by identity, because a model can repeat `call.id`. */
  call: ToolCall
  /** Number of tool calls in this step, including `call`. */
  callCount: number
  signal: AbortSignal
}

export interface AgentTool extends ToolDefinition, Pick<Tool, 'class' | 'readOnly'> {
  /** `args` is parsed but not validated. A rejection is sent to the model as an error result. */
  execute(args: Record<string, unknown>, context: AgentToolContext): Promise<ToolResult>
}

export interface AgentStep {
  messages: readonly ChatMessage[]
  tools: ToolDefinition[]
  stepIndex: number
  /** If true, no step remains to replace a superseded reply. */
  isLastStep: boolean
}

export interface StepReply {
  status: ReplyStatus
  text: string
  toolCalls: ToolCall[]
  usage: TokenUsage | null
  /** If true, the loop drops `text` and `toolCalls` and calls the model again. */
  isSuperseded?: boolean
  /** Replaces the step's `messages`, such as after a compaction. */
  messages?: readonly ChatMessage[]
}

export type AgentEvent =
  | { type: 'tools_start'; calls: readonly ToolCall[] }
  /** Emitted once per call, in completion order. */
  | { type: 'tool_result'; call: ToolCall; result: ToolResult }
  | { type: 'tools_end' }

export interface AgentLoopOptions {
  /** The history before the first step. It is not mutated. */
  messages: readonly ChatMessage[]
  tools: readonly AgentTool[]
  /** Reports a model failure in `status`. A rejection rejects the loop, unless `signal` is aborted. */
  callModel(step: AgentStep): Promise<StepReply>
  emit(event: AgentEvent): void
  signal: AbortSignal
  /** Maximum number of `callModel` calls. Unlimited by default. */
  maxSteps?: number
}

export interface AgentLoopResult {
  outcome: 'completed' | 'stopped' | 'failed' | 'step_limit'
  /** The text of the last reply. */
  text: string
  /** Summed over all steps. */
  usage: Pick<TokenUsage, 'promptTokens' | 'completionTokens'>
}
