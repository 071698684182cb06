import type { SideExchange, SidePanelView } from '../../../shared/chat/side-questions.ts'
import { formatModelId, isWithinZone, type ServingModel } from '../../../shared/endpoints/models.ts'
import type { Emitter } from '../../../shared/util/emitter.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { getHistoryScope } from '../../agent/history.ts'
import { buildFollowUpRequest, fitsContextWindow } from '../../dispatch/prompt-cache.ts'
import type { Call, Dispatch, Reply } from '../../dispatch/types.ts'
import type { SideAnswer } from '../../hooks/api.ts'
import { raceWithAbort } from '../../util/timing.ts'
import { getActivePath } from '../active-path.ts'
import {
  findLastServedReply,
  type PromptPrefix,
  type PromptPrefixDependencies,
  PromptPrefixStore,
  type RequestSnapshot,
} from './prompt-prefix-store.ts'
import { type ActiveSideExchange, SidePanelStore } from './side-panel-store.ts'
import { buildDigestRequest, formatSideQuestion } from './side-request.ts'
import { SingleUseTokenStore } from './single-use-token-store.ts'

const MAX_HOOK_PROMPT_LENGTH = 4096
const HOOK_TIMEOUT_SECONDS = { defaultSeconds: 15, maxSeconds: 60 }

interface SideQuestionDependencies extends PromptPrefixDependencies {
  dispatch: Dispatch
}

export interface SideQuestionResult {
  text: string | null
  error: string | null
  served: ServingModel | null
}

/** The data for one audit log entry. `reply` is absent if no request was sent. */
interface AuditResult {
  outcome: string
  reply?: Reply
}

/**
 * Returns call options that pin the call to the prefix's model, limit it to that model's zone, and attribute usage to
 * the prefix's session.
 */
export function createPinnedCall({
  served,
  sessionId,
  request,
}: PromptPrefix): Pick<Call, 'target' | 'maxZone' | 'sessionId' | 'request'> {
  return { target: { model: formatModelId(served) }, maxZone: served.zone, sessionId, request }
}

function getAuditOutcome({ finish, text }: Reply): string {
  if (finish === 'stopped') return 'stopped'
  if (finish === 'failed' || finish === 'content_filter') return 'error'
  return text.trim() ? 'ok' : 'empty'
}

function getFinalStatus({ finish, text, error, toolCalls }: Reply): Pick<SideExchange, 'status' | 'error'> {
  if (finish === 'stopped') return { status: 'stopped', error: null }
  if (finish === 'failed' || finish === 'content_filter') {
    return { status: 'failed', error: error?.message ?? "The server's content filter ended this answer." }
  }
  if (text.trim()) return { status: finish === 'length' ? 'length' : 'complete', error: null }
  const toolCallError = 'The model wanted a tool, and a side question runs none. Ask this in the conversation.'
  return { status: 'failed', error: toolCalls.length > 0 ? toolCallError : 'The model gave an empty answer.' }
}

/** Sends side questions to a conversation's model, reusing its prompt cache without modifying the conversation. */
export class SideQuestionService {
  readonly panels = new SidePanelStore()
  readonly changes: Emitter<SidePanelView> = this.panels.changes
  readonly prefixes: PromptPrefixStore
  readonly #dependencies: SideQuestionDependencies
  readonly #tokens = new SingleUseTokenStore<{ prefix: PromptPrefix; endpointSettings: string } | null>()
  readonly #closeController = new AbortController()
  readonly #pendingQuestions = new Set<Promise<unknown>>()

  constructor(dependencies: SideQuestionDependencies) {
    this.#dependencies = dependencies
    this.prefixes = new PromptPrefixStore(dependencies)
  }

  /** Must be called on each agent step, when the model starts serving the request. */
  recordSnapshot(snapshot: RequestSnapshot): void {
    this.prefixes.recordSnapshot(snapshot)
  }

  onTurnStart(conversationId: string): void {
    this.#tokens.revokeTokens(conversationId)
  }

  /** Returns a token valid for one `askHookQuestion` call about the turn that just completed. */
  issueToken(conversationId: string): string {
    const prefix = this.prefixes.findFromSnapshot(conversationId)
    return this.#tokens.issueToken(
      conversationId,
      prefix && { prefix, endpointSettings: this.#serializeEndpointSettings(prefix.served) },
    )
  }

  /** Implements the `/btw` command. Never rejects. */
  async askQuestion(conversationId: string, question: string): Promise<SideQuestionResult> {
    if (!question.trim()) return { text: null, error: 'Write the question after it: /btw QUESTION', served: null }
    const activeExchange = this.panels.addExchange(conversationId, question.trim())
    const signal = AbortSignal.any([activeExchange.signal, this.#closeController.signal])
    await this.#runWithAuditLog('/btw', () =>
      this.#answerUserQuestion(conversationId, activeExchange, signal).catch((error) => {
        activeExchange.updateExchange(
          signal.aborted ? { status: 'stopped' } : { status: 'failed', error: getErrorMessage(error) },
        )
        return { outcome: signal.aborted ? 'stopped' : 'error' }
      }),
    )
    const { text, status, error, served } = activeExchange.exchange
    return { text: text || null, error: status === 'stopped' ? 'The side question was stopped.' : error, served }
  }

  /** Implements `ctx.side_question` for hooks. Never rejects. */
  async askHookQuestion(
    token: string,
    prompt: string,
    { plugin, timeoutSeconds }: { plugin: string; timeoutSeconds?: number | undefined },
  ): Promise<SideAnswer> {
    const { defaultSeconds, maxSeconds } = HOOK_TIMEOUT_SECONDS
    const seconds =
      timeoutSeconds !== undefined && timeoutSeconds > 0 ? Math.min(timeoutSeconds, maxSeconds) : defaultSeconds
    const signal = AbortSignal.any([AbortSignal.timeout(Math.ceil(seconds * 1000)), this.#closeController.signal])
    const { outcome, reply } = await this.#runWithAuditLog(plugin, async () => {
      const result = await this.#answerHookQuestion(token, prompt, plugin, signal).catch(
        (): AuditResult => ({ outcome: 'error' }),
      )
      return signal.aborted && result.outcome !== 'ok' ? { ...result, outcome: 'timeout' } : result
    })
    return { text: outcome === 'ok' && reply ? reply.text.trim() : null, outcome }
  }

  /** Aborts all pending questions and waits until their usage is recorded. */
  async close(): Promise<void> {
    this.#closeController.abort()
    await Promise.all(this.#pendingQuestions)
  }

  async #answerUserQuestion(
    conversationId: string,
    { exchange, previousExchanges, updateExchange }: ActiveSideExchange,
    signal: AbortSignal,
  ): Promise<AuditResult> {
    const rejectQuestion = (reason: string, error: string): AuditResult => {
      updateExchange({ status: 'failed', error })
      return { outcome: `refused:${reason}` }
    }
    const path = getActivePath(this.#dependencies.store, conversationId)
    if (!path) return rejectQuestion('parent_gone', 'This conversation no longer exists.')
    const prefix = await raceWithAbort(this.prefixes.findPrefix(conversationId), signal)
    const lastReply = findLastServedReply(path)
    const source = prefix ?? (lastReply && { sessionId: lastReply.session, served: lastReply.served })
    if (!source)
      return rejectQuestion('no_parent', 'A side question goes to the model that last replied here, and none has yet.')

    const { sessionId, served } = source
    // Exclude answers served in a more restricted zone: they may contain private text, including text from another
    // branch.
    const allowedExchanges = previousExchanges.filter(
      (previous) => previous.served && isWithinZone(served.zone, previous.served.zone),
    )
    const question = formatSideQuestion(exchange.question, allowedExchanges)
    const fullRequest = prefix && buildFollowUpRequest(prefix.request, question, { contextWindow: served.window })
    const scope = getHistoryScope(path, sessionId, this.#dependencies.settings.current)
    const request = fullRequest ?? buildDigestRequest(path, scope, served, question)
    if (!fitsContextWindow(request, served.window))
      return rejectQuestion('too_long', `This question is too long for ${served.model}.`)
    const isQueuedBehindReply = path.some((message) => message.kind === 'assistant' && message.status === 'streaming')
    updateExchange({ digest: request !== fullRequest, isQueuedBehindReply })

    const reply = await this.#dependencies.dispatch.send({
      ...createPinnedCall({ sessionId, served, request }),
      purpose: 'side_question',
      conversationId,
      signal,
      onEvent: (event) => {
        if (event.type === 'serving') updateExchange({ served: event.served })
        else if (event.type === 'text') updateExchange({ status: 'streaming', text: exchange.text + event.text })
        else if (event.type === 'reasoning' && !exchange.text) updateExchange({ status: 'thinking' })
      },
    })
    updateExchange({
      ...getFinalStatus(reply),
      text: reply.text.trim(),
      usage: reply.usage,
      firstTokenMs: reply.firstTokenMs,
    })
    return { outcome: getAuditOutcome(reply), reply }
  }

  async #answerHookQuestion(token: string, prompt: string, plugin: string, signal: AbortSignal): Promise<AuditResult> {
    const { dispatch, store } = this.#dependencies
    if (!prompt.trim() || prompt.length > MAX_HOOK_PROMPT_LENGTH) return { outcome: 'refused:invalid_prompt' }
    const redemption = this.#tokens.redeemToken(token)
    if (typeof redemption === 'string') return { outcome: `refused:${redemption}` }
    const { conversationId, value } = redemption
    if (!value || !store.conversations.find(conversationId)) return { outcome: 'refused:parent_gone' }

    const { prefix, endpointSettings } = value
    const call = createPinnedCall(prefix)
    const currentModel = await raceWithAbort(dispatch.predictModel(call.target, conversationId), signal)
    if (
      currentModel?.zone !== prefix.served.zone ||
      this.#serializeEndpointSettings(prefix.served) !== endpointSettings
    ) {
      return { outcome: 'refused:runtime_changed' }
    }
    const request = buildFollowUpRequest(prefix.request, prompt, { contextWindow: currentModel.window })
    if (!request) return { outcome: 'refused:too_long' }
    const reply = await dispatch.send({
      ...call,
      request,
      purpose: `plugin_side_question:${plugin}`,
      conversationId,
      signal,
    })
    return { outcome: getAuditOutcome(reply), reply }
  }

  #serializeEndpointSettings({ endpoint }: ServingModel): string {
    return JSON.stringify(this.#dependencies.settings.current.endpoints?.[endpoint] ?? null)
  }

  async #runWithAuditLog(caller: string, operation: () => Promise<AuditResult>): Promise<AuditResult> {
    const startTime = performance.now()
    const pending = operation()
    this.#pendingQuestions.add(pending)
    const result = await pending
    this.#pendingQuestions.delete(pending)
    const usage = result.reply?.usage
    const logFields = {
      asker: JSON.stringify(caller),
      outcome: result.outcome,
      calls: result.reply ? 1 : 0,
      input: usage?.promptTokens,
      cache_read: usage?.cachedTokens,
      output: usage?.completionTokens,
      ms: Math.round(performance.now() - startTime),
    }
    const pairs = Object.entries(logFields).map(([name, value]) => `${name}=${value ?? '-'}`)
    this.#dependencies.log.info(`Side question: ${pairs.join(' ')}`)
    return result
  }
}
