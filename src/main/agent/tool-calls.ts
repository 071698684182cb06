import type { ToolClass, ToolResult } from '../../shared/chat/tools.ts'
import type { ToolCall } from '../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { ChatMessage } from '../llm/chat-types.ts'
import { ToolError } from '../tools/tool.ts'
import { truncateText } from '../util/text.ts'
import { toToolChatMessage } from './transcript.ts'
import type { AgentLoopOptions, AgentTool, AgentToolContext } from './types.ts'

/** Maximum characters in one tool result, regardless of the context window size. */
const MAX_OUTPUT_LENGTH = 30_000
/** Output characters allowed per context window token. Limits one result to about 20% of the context window. */
const OUTPUT_CHARS_PER_CONTEXT_TOKEN = 0.7
/**
 * All results of a step share this multiple of the single-result budget, so they fit together and survive a compaction.
 */
const STEP_OUTPUT_BUDGET_FACTOR = 1.5
/** Minimum output limit in characters. A shorter result would be unusable. */
const MIN_OUTPUT_LENGTH = 400
/** Limits concurrency, because one reply can contain any number of tool calls. */
const MAX_CONCURRENT_CALLS = 8
const STOPPED_MESSAGE = 'The user stopped the run before this call was made.'

/** Returns the maximum length in characters of each result in a step with `callCount` calls. */
export function computeOutputLimit(contextWindow: number, callCount: number): number {
  const budget = contextWindow * OUTPUT_CHARS_PER_CONTEXT_TOKEN * Math.min(1, STEP_OUTPUT_BUDGET_FACTOR / callCount)
  return Math.floor(Math.min(MAX_OUTPUT_LENGTH, Math.max(MIN_OUTPUT_LENGTH, budget)))
}

function parseArguments({ name, arguments: text }: ToolCall): Record<string, unknown> {
  let value: unknown
  try {
    value = JSON.parse(text.trim() || '{}')
    // Small models often JSON-encode the arguments twice.
    if (typeof value === 'string') value = JSON.parse(value)
  } catch (error) {
    throw new ToolError(
      `The arguments are not valid JSON (${getErrorMessage(error)}). You sent: ${truncateText(text, 300)}\nCall ${name} again with one JSON object.`,
    )
  }
  if (typeof value === 'object' && !Array.isArray(value)) return { ...value }
  throw new ToolError(`The arguments must be one JSON object with named fields. Call ${name} again.`)
}

export function toErrorResult(error: unknown, toolClass: ToolClass, signal: AbortSignal): ToolResult {
  if (signal.aborted) return { content: 'The user stopped the run.', class: toolClass, outcome: 'stopped' }
  const issues = error instanceof ToolError ? error.issues : undefined
  return { content: `Error: ${getErrorMessage(error)}`, class: toolClass, outcome: 'error', ...(issues && { issues }) }
}

function createUnknownToolError(call: ToolCall, tools: readonly AgentTool[]): ToolError {
  const suggestion = tools.length > 0 ? `Use one of: ${tools.map(({ name }) => name).join(', ')}; or answer` : 'Answer'
  return new ToolError(`There is no tool named "${truncateText(call.name, 100)}". ${suggestion} without a tool.`)
}

function findTool(tools: readonly AgentTool[], call: ToolCall): AgentTool | undefined {
  return tools.find(({ name }) => name === call.name)
}

async function executeToolCall(tools: readonly AgentTool[], context: AgentToolContext): Promise<ToolResult> {
  const { call, signal } = context
  const tool = findTool(tools, call)
  const toolClass = tool?.class ?? 'other'
  if (signal.aborted) return { content: STOPPED_MESSAGE, class: toolClass, outcome: 'stopped' }
  try {
    if (!tool) throw createUnknownToolError(call, tools)
    return await tool.execute(parseArguments(call), context)
  } catch (error) {
    return toErrorResult(error, toolClass, signal)
  }
}

/**
 * Executes a step's tool calls and returns the results in request order. Read-only calls run concurrently. Any other
 * call waits for earlier calls and blocks later ones, so side effects occur in request order.
 */
export async function executeToolCalls(
  calls: readonly ToolCall[],
  { tools, emit, signal }: Pick<AgentLoopOptions, 'tools' | 'emit' | 'signal'>,
): Promise<ChatMessage[]> {
  const messages: ChatMessage[] = []
  const pendingMessages: Promise<ChatMessage>[] = []
  const completeCall = async (call: ToolCall): Promise<ChatMessage> => {
    const result = await executeToolCall(tools, { call, callCount: calls.length, signal })
    emit({ type: 'tool_result', call, result })
    return toToolChatMessage(call, result.content, result.images)
  }
  const waitForPendingCalls = async (): Promise<void> => {
    messages.push(...(await Promise.all(pendingMessages.splice(0))))
  }
  emit({ type: 'tools_start', calls })
  for (const call of calls) {
    const hasSideEffects = findTool(tools, call)?.readOnly === false
    if (hasSideEffects || pendingMessages.length === MAX_CONCURRENT_CALLS) await waitForPendingCalls()
    pendingMessages.push(completeCall(call))
    if (hasSideEffects) await waitForPendingCalls()
  }
  await waitForPendingCalls()
  emit({ type: 'tools_end' })
  return messages
}
