import type { ToolMessage } from '../../../shared/chat/conversation.ts'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import type { ToolCall } from '../../../shared/endpoints/models.ts'
import { toToolDefinition } from '../../agent/build-request.ts'
import { computeOutputLimit, toErrorResult } from '../../agent/tool-calls.ts'
import type { AgentEvent, AgentTool, AgentToolContext } from '../../agent/types.ts'
import type { Tool, ToolExecutionContext } from '../../tools/tool.ts'
import { getElapsedMs } from '../../util/timing.ts'
import type { TurnContext } from './turn-context.ts'
import type { TurnDependencies } from './turn-dependencies.ts'

type ToolExecutorDependencies = Pick<TurnDependencies, 'hooks' | 'prompts' | 'labels'>

/** Executes a turn's tool calls with hooks and approval prompts, and stores their progress and results. */
export class ToolExecutor {
  readonly #dependencies: ToolExecutorDependencies
  readonly #turn: TurnContext
  /** The messages of the current step, in request order. */
  readonly #messages = new Map<ToolCall, ToolMessage>()

  constructor(dependencies: ToolExecutorDependencies, turn: TurnContext) {
    this.#dependencies = dependencies
    this.#turn = turn
  }

  wrapTool(tool: Tool): AgentTool {
    const { timeline, role, runId } = this.#turn
    return {
      ...toToolDefinition(tool),
      class: tool.class,
      readOnly: tool.readOnly,
      execute: (rawArgs, context) =>
        this.#dependencies.hooks.runToolWithHooks(
          { conversationId: timeline.conversationId, signal: context.signal },
          { tool_name: tool.name, agent_name: role.name, run_id: runId },
          // Normalize argument aliases first, so a hook that checks `command` also covers a call that used `cmd`.
          tool.normalizeArguments?.(rawArgs) ?? rawArgs,
          (args) => this.#executeTool(tool, args, context),
        ),
    }
  }

  /** `decisionId` identifies the label of the reply that made the calls. */
  recordEvent(event: AgentEvent, decisionId: string | undefined): void {
    const { timeline, route } = this.#turn
    if (event.type === 'tools_start') {
      for (const call of event.calls) this.#messages.set(call, this.#addMessage(call))
      timeline.setStage('running_tools')
    } else if (event.type === 'tool_result') {
      const { content, ...result } = event.result
      timeline.updateMessage(this.#getMessage(event.call), { status: 'done', text: content, result })
    } else {
      const nextSignals = route.recordToolResults([...this.#messages.values()])
      if (decisionId) this.#dependencies.labels.recordToolSignals(decisionId, nextSignals)
      this.#messages.clear()
    }
  }

  #addMessage(call: ToolCall): ToolMessage {
    const { timeline, userMessage } = this.#turn
    return timeline.addMessage<ToolMessage>({
      kind: 'tool',
      role: userMessage.role,
      session: userMessage.session,
      call,
      text: '',
      status: 'waiting',
      args: null,
      result: null,
      durationMs: null,
    })
  }

  #getMessage(call: ToolCall): ToolMessage {
    const message = this.#messages.get(call)
    if (!message) throw new Error(`Expected a "tools_start" event for tool call "${call.id}", but received none.`)
    return message
  }

  /** Runs as the innermost step of the hook chain, so the approval prompt shows the final `args`. */
  async #executeTool(
    tool: Tool,
    args: Record<string, unknown>,
    { call, callCount, signal }: AgentToolContext,
  ): Promise<ToolResult> {
    const { timeline, workspace, contextWindows } = this.#turn
    const message = this.#getMessage(call)
    const context: ToolExecutionContext = {
      conversationId: timeline.conversationId,
      messageId: message.id,
      workspace,
      outputLimit: computeOutputLimit(contextWindows?.smallest ?? Infinity, callCount),
      signal,
    }
    try {
      signal.throwIfAborted()
      const preparedCall = await tool.prepareCall(args, context)
      if (preparedCall.approval) {
        timeline.updateMessage(message, { args })
        const approval = await this.#dependencies.prompts.requestApproval(preparedCall.approval, context)
        if (!approval.granted) return { content: approval.content, class: tool.class, outcome: approval.outcome }
      }
      signal.throwIfAborted()
      timeline.updateMessage(message, { args, status: 'running' })
      const startTime = performance.now()
      return await preparedCall.run().finally(() => {
        message.durationMs = getElapsedMs(startTime)
      })
    } catch (error) {
      // Hooks receive a tool failure as a result, not as a rejection.
      return toErrorResult(error, tool.class, signal)
    }
  }
}
