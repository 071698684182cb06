import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import { formatModelId } from '../../../shared/endpoints/models.ts'
import { runAgentLoop } from '../../agent/agent-loop.ts'
import { createBaseRunConfig, extractRoleGuidance } from '../../agent/build-request.ts'
import type { AgentLoopResult } from '../../agent/types.ts'
import type { RunConfig, RunOutput } from '../../hooks/api.ts'
import type { Tool } from '../../tools/tool.ts'
import { raceWithAbort } from '../../util/timing.ts'
import { resolveGenerationParameters } from '../generation-parameters.ts'
import { ModelCaller } from './model-caller.ts'
import { addReply } from './stream-reply.ts'
import { ToolExecutor } from './tool-executor.ts'
import type { TurnContext } from './turn-context.ts'
import type { TurnDependencies } from './turn-dependencies.ts'

const REASON_BY_OUTCOME: Record<AgentLoopResult['outcome'], RunOutput['reason']> = {
  completed: 'Completed',
  stopped: 'Stopped',
  failed: 'Failed',
  step_limit: 'Failed',
}

export interface AgentRunResult {
  reason: RunOutput['reason']
  /** Set for a failure that is not recorded on any reply. */
  errorMessage: string | null
  hasReachedStepLimit: boolean
}

/** Replaces the streamed reply text with `content`, the output of the run hooks, if the two differ. */
function applyHookOutput(turn: TurnContext, reply: AssistantMessage | null, content: string): AssistantMessage | null {
  if (content === (reply?.text ?? '')) return reply
  if (!reply || reply.status === 'failed' || reply.toolCalls.length > 0)
    return addReply(turn, { text: content, status: 'complete' })
  turn.timeline.updateMessage(reply, { text: content })
  return reply
}

/** Runs the agent loop for `turn` inside the run hooks. Rejects if a run hook fails. */
export async function runAgent(
  dependencies: TurnDependencies,
  turn: TurnContext,
  tools: readonly Tool[],
): Promise<AgentRunResult> {
  const { dispatch, hooks, sideQuestions } = dependencies
  const { role, userMessage, signal } = turn
  const { conversationId } = turn.timeline
  const { max_steps: maxSteps } = turn.settings.agent
  const { systemPrompt, requestFields } = resolveGenerationParameters(dependencies.store, role, conversationId)
  const modelCaller = new ModelCaller(dependencies, turn, requestFields)
  const toolExecutor = new ToolExecutor(dependencies, turn)
  let hasReachedStepLimit = false

  async function runLoop(hookConfig: RunConfig): Promise<RunOutput> {
    const { config, guidance } = extractRoleGuidance(hookConfig, role)
    modelCaller.storeTurnNote(guidance)
    const { outcome, text, usage } = await runAgentLoop({
      messages: modelCaller.buildMessages(),
      tools: tools.map((tool) => toolExecutor.wrapTool(tool)),
      callModel: (step) => modelCaller.callModel(config, step),
      emit: (event) => toolExecutor.recordEvent(event, modelCaller.lastReply?.decision?.id),
      signal,
      maxSteps,
    })
    if (outcome === 'step_limit') hasReachedStepLimit = true
    return {
      content: text,
      reason: REASON_BY_OUTCOME[outcome],
      usage: { prompt_tokens: usage.promptTokens, completion_tokens: usage.completionTokens },
    }
  }

  const predictedModel = await raceWithAbort(dispatch.predictModel(turn.route.predictTarget(), conversationId), signal)
  const context = {
    agent_name: role.name,
    run_id: turn.runId,
    model_name: predictedModel ? formatModelId(predictedModel) : '',
  }
  const baseConfig = createBaseRunConfig(role, turn.workspace, systemPrompt)
  const { content, reason } = await hooks.runWithHooks({ conversationId, signal }, context, baseConfig, runLoop)
  const reply = applyHookOutput(turn, modelCaller.lastReply, content)

  if (reply?.served && reason === 'Completed') {
    const token = sideQuestions.issueToken(conversationId)
    hooks.emit(
      conversationId,
      'post_llm_call',
      {
        ...context,
        model_name: formatModelId(reply.served),
        session_id: userMessage.session,
        session_key: conversationId,
        user_message: userMessage.text,
        assistant_response: content,
        side_question_token: token,
      },
      (prompt, options) => sideQuestions.askHookQuestion(token, prompt, options),
    )
  }
  const errorMessage = hasReachedStepLimit
    ? `The run reached its limit of ${maxSteps} steps. Say "continue" to go on.`
    : null
  return { reason, errorMessage, hasReachedStepLimit }
}
