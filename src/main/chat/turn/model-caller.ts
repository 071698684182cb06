import type { AssistantMessage, Message, SummaryMessage, UserMessage } from '../../../shared/chat/conversation.ts'
import type { FailedAttempt } from '../../../shared/endpoints/models.ts'
import { isSuperseded } from '../../../shared/routing/explain-step.ts'
import { omitImages } from '../../agent/attachments.ts'
import { buildAgentRequest } from '../../agent/build-request.ts'
import { type CompactionLimits, isContextNearlyFull, summarizeContext } from '../../agent/compaction.ts'
import { getHistoryScope, type HistoryScope, selectContext } from '../../agent/history.ts'
import { toChatMessages } from '../../agent/transcript.ts'
import { createTurnNote } from '../../agent/turn-notes.ts'
import type { AgentStep, StepReply } from '../../agent/types.ts'
import { appendUserNote } from '../../dispatch/prompt-cache.ts'
import type { Reply } from '../../dispatch/types.ts'
import type { RunConfig } from '../../hooks/api.ts'
import type { ChatMessage, ChatRequest } from '../../llm/chat-types.ts'
import type { ResolvedGenerationParameters } from '../generation-parameters.ts'
import { getContextWindowRange, predictContextWindows } from './context-windows.ts'
import { type SizedRequest, type StreamedReply, streamReply, toSizedRequest } from './stream-reply.ts'
import type { TurnContext } from './turn-context.ts'
import type { TurnDependencies } from './turn-dependencies.ts'

/**
 * Detects both Ollama failure modes: an empty reply after a call to an unknown tool, and an error for an unparsable
 * call.
 */
function isMalformedToolCallError({ message, error }: StreamedReply): boolean {
  if (!error) return false
  const isEmptyReply = error.code === 'broken_stream' && message.served === null
  return isEmptyReply || /(pars|invalid|malformed).{0,40}tool.call/i.test(error.message)
}

function isOverflow({ code }: FailedAttempt): boolean {
  return code === 'overflow'
}

function hasImages({ attachments = [] }: UserMessage): boolean {
  return attachments.some(({ kind }) => kind === 'image')
}

function isImageError(error: Reply['error']): boolean {
  return error !== null && /image|multi-?modal|vision/i.test(error.message)
}

/** Returns whether no model accepts `userMessage`: it overflows the context window or has unsupported images. */
function isUnsupportedInputError(userMessage: UserMessage, error: NonNullable<Reply['error']>): boolean {
  return error.code === 'overflow' || (hasImages(userMessage) && isImageError(error))
}

function appendToolReminder(request: ChatRequest): ChatRequest {
  const toolNames = request.tools?.map(({ name }) => name).join(', ')
  const reminder = `[Your last reply was empty or held a tool call that could not be read. Call one of these tools with valid JSON arguments, or answer in plain text: ${toolNames}.]`
  return appendUserNote(request, reminder)
}

/** Implements the agent loop's `callModel` for a turn: compacts the history, routes the call and stores the reply. */
export class ModelCaller {
  lastReply: AssistantMessage | null = null
  readonly #dependencies: TurnDependencies
  readonly #turn: TurnContext
  readonly #requestFields: ResolvedGenerationParameters['requestFields']
  readonly #scope: HistoryScope
  /** Set once no model has accepted the images of earlier turns. */
  #shouldOmitImages = false
  /** The server's token count divided by the estimate, for the previous request. */
  #tokenCorrectionFactor = 1

  constructor(
    dependencies: TurnDependencies,
    turn: TurnContext,
    requestFields: ResolvedGenerationParameters['requestFields'],
  ) {
    this.#dependencies = dependencies
    this.#turn = turn
    this.#requestFields = requestFields
    this.#scope = getHistoryScope(turn.timeline.path, turn.userMessage.session, turn.settings)
  }

  /** Stores the date and `guidance` on the user message, unless the history already states them. */
  storeTurnNote(guidance: string): void {
    const { timeline, userMessage } = this.#turn
    const precedingContext = this.#selectContext().filter(({ id }) => id !== userMessage.id)
    const note = createTurnNote(precedingContext, guidance, userMessage.createdAt)
    if (note) timeline.updateMessage(userMessage, { note })
  }

  /** Derives the history from the stored messages. */
  buildMessages(): ChatMessage[] {
    const messages = toChatMessages(this.#selectContext(), this.#dependencies.store.attachments.readContent)
    return this.#shouldOmitImages ? messages.map(omitImages) : messages
  }

  #selectContext(): Message[] {
    const { timeline, contextWindows } = this.#turn
    return selectContext(timeline.path, this.#scope, contextWindows?.largest ?? null)
  }

  async callModel(config: RunConfig, step: AgentStep): Promise<StepReply> {
    const turn = this.#turn
    const { timeline, userMessage } = turn
    const { message: reply, error, messages } = await this.#streamWithRetry(config, step)
    this.lastReply = reply
    // Exclude the message from later requests, which would otherwise fail with the same error.
    if (error && step.stepIndex === 0 && isUnsupportedInputError(userMessage, error))
      timeline.updateMessage(userMessage, { refused: true })
    // The rebuilt history includes the reviewer's instructions, if any.
    if (isSuperseded(reply)) return { ...reply, isSuperseded: true, messages: this.buildMessages() }
    // The model list may have been unavailable at the start of the turn, so look up the context windows again.
    if (!turn.contextWindows && reply.served?.window && reply.toolCalls.length > 0) {
      turn.contextWindows = await getContextWindowRange(
        this.#dependencies.dispatch,
        turn.settings,
        turn.route.input.pins ?? {},
        timeline.conversationId,
      )
    }
    return { ...reply, messages }
  }

  /**
   * Retries once after a context overflow, rejected images in the history or a malformed tool call. Returns the
   * `messages` that were sent.
   */
  async #streamWithRetry(
    config: RunConfig,
    { messages: initialMessages, tools, isLastStep }: AgentStep,
  ): Promise<StreamedReply & Pick<AgentStep, 'messages'>> {
    const turn = this.#turn
    let messages = initialMessages
    const buildRequest = (): SizedRequest =>
      toSizedRequest(buildAgentRequest(config, tools, messages, this.#requestFields))
    let sizedRequest = buildRequest()
    const rebuildRequest = (): void => {
      messages = this.buildMessages()
      sizedRequest = buildRequest()
    }
    const sendRequest = (request: SizedRequest): Promise<StreamedReply> =>
      streamReply(this.#dependencies, turn, request, !isLastStep)
    const compactRequest = async (contextWindow: number, hasOverflowed: boolean): Promise<void> => {
      const requestTokens = sizedRequest.size.tokenCount
      if (!isContextNearlyFull(requestTokens, contextWindow)) return
      if (await this.#compactHistory({ requestTokens, contextWindow, hasOverflowed })) rebuildRequest()
    }
    const getLargestWindow = (): number => turn.contextWindows?.largest ?? Infinity

    // A request that overflows one tier fails over to the other, so compact only against the largest context window.
    await compactRequest(getLargestWindow() / Math.max(1, this.#tokenCorrectionFactor), false)

    let result = await sendRequest(sizedRequest)
    const { tokenCount: sentTokens } = sizedRequest.size
    const hasFailedBeforeOutput = result.error !== null && result.message.served === null
    if (result.error?.code === 'overflow' || (hasFailedBeforeOutput && result.message.attempts.some(isOverflow))) {
      await this.#limitContextWindows(result.message.attempts.filter(isOverflow))
      rebuildRequest()
      // An overflow error proves that the context window is smaller than this request, regardless of the estimate.
      await compactRequest(Math.min(getLargestWindow(), sentTokens), true)
      if (sizedRequest.size.tokenCount < sentTokens) result = await sendRequest(sizedRequest)
    } else if (
      hasFailedBeforeOutput &&
      isImageError(result.error) &&
      sizedRequest.size.imageCount > 0 &&
      !hasImages(turn.userMessage)
    ) {
      this.#shouldOmitImages = true
      rebuildRequest()
      result = await sendRequest(sizedRequest)
    } else if (tools.length > 0 && isMalformedToolCallError(result)) {
      result = await sendRequest(toSizedRequest(appendToolReminder(sizedRequest.request)))
    }
    this.#tokenCorrectionFactor = (result.message.usage?.promptTokens ?? 0) / sizedRequest.size.tokenCount
    return { ...result, messages }
  }

  /** Limits the rest of the turn to the windows of `overflowedAttempts`, because no larger model was available. */
  async #limitContextWindows(overflowedAttempts: readonly FailedAttempt[]): Promise<void> {
    const turn = this.#turn
    const targets = overflowedAttempts.map(({ model }) => ({ model }))
    turn.contextWindows =
      (await predictContextWindows(this.#dependencies.dispatch, targets, turn.timeline.conversationId)) ??
      turn.contextWindows
  }

  /** Stores a summary of the older messages. Returns false if that would not reduce the request. */
  async #compactHistory(limits: CompactionLimits): Promise<boolean> {
    const { store, hooks, privacyPolicy } = this.#dependencies
    const { timeline, userMessage, route, runId } = this.#turn
    const { role, session: sessionId } = userMessage
    const summary = await summarizeContext(
      {
        history: timeline.path.filter(this.#scope.includes),
        context: this.#selectContext(),
        userMessage,
        readAttachmentContent: store.attachments.readContent,
        hasSensitiveData: (text) => privacyPolicy.scanTexts([text]).length > 0,
        requestSummary: (request) => this.#requestSummary(request),
      },
      limits,
    )
    if (!summary) return false
    timeline.addMessage<SummaryMessage>({
      kind: 'summary',
      role,
      session: sessionId,
      ...summary,
      ...(this.#scope.isShared && { shared: true }),
      contextWindow: this.#turn.contextWindows?.largest ?? null,
    })
    route.recordCompaction()
    hooks.emit(timeline.conversationId, 'on_session_compact', {
      agent_name: role,
      run_id: runId,
      session_id: sessionId,
      summary: summary.text,
      tokens_before: summary.tokensBefore,
      tokens_after: summary.tokensAfter,
    })
    return true
  }

  async #requestSummary(request: ChatRequest): Promise<string> {
    const { timeline, userMessage, route, signal } = this.#turn
    timeline.setStage('compacting')
    const reply = await this.#dependencies.dispatch.send({
      purpose: 'summary',
      target: route.predictTarget(),
      request,
      maxZone: 'cloud',
      conversationId: timeline.conversationId,
      sessionId: userMessage.session,
      turnId: timeline.turnId,
      signal,
    })
    signal.throwIfAborted()
    return reply.error ? '' : reply.text.trim()
  }
}
