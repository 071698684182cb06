import { toToolDefinition } from './build-request.ts'
import { executeToolCalls } from './tool-calls.ts'
import type { AgentLoopOptions, AgentLoopResult } from './types.ts'

/** Alternates model calls and tool execution until a reply has no tool calls or `maxSteps` is reached. */
export async function runAgentLoop(options: AgentLoopOptions): Promise<AgentLoopResult> {
  const { callModel, signal, maxSteps = Infinity } = options
  const tools = options.tools.map(toToolDefinition)
  const usage = { promptTokens: 0, completionTokens: 0 }
  let { messages } = options
  let text = ''
  const createResult = (outcome: AgentLoopResult['outcome']): AgentLoopResult => ({ outcome, text, usage })
  try {
    for (let stepIndex = 0; stepIndex < maxSteps; stepIndex++) {
      signal.throwIfAborted()
      const reply = await callModel({ messages, tools, stepIndex, isLastStep: stepIndex === maxSteps - 1 })
      const { status, toolCalls } = reply
      text = reply.text
      messages = reply.messages ?? messages
      usage.promptTokens += reply.usage?.promptTokens ?? 0
      usage.completionTokens += reply.usage?.completionTokens ?? 0
      if (status === 'stopped' || status === 'failed') return createResult(status)
      if (reply.isSuperseded) continue
      if (toolCalls.length === 0) return createResult(status === 'length' ? 'failed' : 'completed')
      const toolMessages = await executeToolCalls(toolCalls, options)
      messages = [...messages, { role: 'assistant', content: text, toolCalls }, ...toolMessages]
    }
    signal.throwIfAborted()
  } catch (error) {
    if (signal.aborted) return createResult('stopped')
    throw error
  }
  return createResult('step_limit')
}
