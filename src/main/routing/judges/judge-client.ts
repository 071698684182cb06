import { z } from 'zod'
import { formatModelId, type ServingModel, splitModelId } from '../../../shared/endpoints/models.ts'
import type { JudgeResult } from '../../../shared/routing/judge-request.ts'
import { parseTarget } from '../../dispatch/candidates.ts'
import { CircuitBreaker } from '../../dispatch/circuit-breaker.ts'
import { buildFollowUpRequest, shouldCachePrefix } from '../../dispatch/prompt-cache.ts'
import type { Call, Dispatch } from '../../dispatch/types.ts'
import type { ChatMessage, ChatRequest } from '../../llm/chat-types.ts'
import { DEFAULT_CONTEXT_WINDOW } from '../../llm/context-window.ts'
import { estimateRequestTokens, estimateTokens } from '../../llm/token-estimates.ts'
import type { JudgeQuery } from './judge-query.ts'

/** Fraction of the context window to fill. The margin covers token estimation error. */
const USABLE_CONTEXT_RATIO = 0.85
/** Input limit for a query appended to a cached prefix, which already contains the full transcript. */
const MAX_FOLLOW_UP_CHARS = 6000

export interface JudgeCallOptions
  extends Pick<Call, 'conversationId' | 'sessionId' | 'turnId' | 'externalCaller' | 'maxZone' | 'findings' | 'signal'> {
  /** `efficient`, `capable` or a model id. */
  judge: string
  timeoutSeconds: number
  /** The request currently cached by a model whose server caches only one prefix. */
  cachedPrefix?: { served: ServingModel; request: ChatRequest } | undefined
  /** Called with the model id when the request is sent. */
  onJudgeRequest?: ((model: string) => void) | undefined
}

function buildInputWithinBudget(query: JudgeQuery<unknown>, maxChars: number, tokenBudget: number): string {
  let input = query.buildInput(maxChars)
  // Token density varies within a text, so one proportional truncation may still exceed `tokenBudget`.
  for (
    let charLimit = maxChars, attemptCount = 0;
    attemptCount < 4 && estimateTokens(input) > tokenBudget;
    attemptCount++
  ) {
    charLimit = Math.floor(
      (0.95 * Math.min(charLimit, input.length) * Math.max(0, tokenBudget)) / estimateTokens(input),
    )
    input = query.buildInput(charLimit)
  }
  return input
}

function buildJudgeRequest(
  query: JudgeQuery<unknown>,
  judge: ServingModel,
  { cachedPrefix }: JudgeCallOptions,
): ChatRequest {
  const contextWindow = judge.window ?? DEFAULT_CONTEXT_WINDOW
  const maxTokens = Math.min(query.maxTokens, Math.floor(contextWindow / 4))
  const { $schema: _, ...schema } = z.toJSONSchema(query.schema)
  // `undefined` clears the reply's parameters in a cached prefix.
  const requestOptions = {
    schema,
    maxTokens,
    temperature: 0,
    topP: undefined,
    thinking: false,
    effort: undefined,
  } as const
  const tokenBudget = contextWindow * USABLE_CONTEXT_RATIO
  if (
    cachedPrefix &&
    formatModelId(cachedPrefix.served) === formatModelId(judge) &&
    shouldCachePrefix(cachedPrefix.request)
  ) {
    // A separate prompt would evict the conversation's prompt cache, so append the query to the cached prefix.
    const input = query.buildInput(Math.min(query.maxChars, MAX_FOLLOW_UP_CHARS))
    const question = `Stop working on the task, and call no tool. You now have another job.\n\n${query.prompt}\n${input}`
    const request = buildFollowUpRequest({ ...cachedPrefix.request, ...requestOptions }, question, {
      contextWindow: tokenBudget,
      quotesReply: true,
    })
    // The follow-up may truncate the input, which is justified only if the prefix is the larger prefill.
    if (request && estimateRequestTokens(cachedPrefix.request) >= estimateTokens(question)) return request
  }
  const inputTokenBudget = tokenBudget - maxTokens - estimateTokens(query.prompt)
  const messages: ChatMessage[] = [
    { role: 'system', content: query.prompt },
    { role: 'user', content: buildInputWithinBudget(query, query.maxChars, inputTokenBudget) },
  ]
  return { messages, ...requestOptions }
}

/** Sends queries to judge models. An unresponsive judge delays the caller by at most `timeoutSeconds`. */
export class JudgeClient {
  readonly #dispatch: Dispatch
  /** Keyed by endpoint. The failure threshold is 2 because each failure can take a full timeout. */
  readonly #breakers = new CircuitBreaker(2)

  constructor(dispatch: Dispatch) {
    this.#dispatch = dispatch
  }

  /** Never rejects. Calls `createQuery` only if a judge model is available. */
  async requestVerdict<Verdict>(
    createQuery: () => JudgeQuery<Verdict>,
    callOptions: JudgeCallOptions,
  ): Promise<JudgeResult<Verdict>> {
    const { judge, timeoutSeconds, conversationId, sessionId, turnId, externalCaller, maxZone, findings, signal } =
      callOptions
    const createSkippedResult = (detail: string): JudgeResult<Verdict> => ({ verdict: null, reason: 'skipped', detail })
    // Pin the target so that failover cannot select the model being judged.
    const target = parseTarget(judge, { pinned: true })
    const expectedModel = await this.#dispatch.predictModel(target, conversationId)
    if (!expectedModel) return createSkippedResult(`No model is available for judge "${judge}".`)
    if (this.#breakers.getRemainingCooldownMs(expectedModel.endpoint) > 0)
      return createSkippedResult(`The judge circuit breaker for endpoint "${expectedModel.endpoint}" is open.`)

    const query = createQuery()
    const timeoutSignal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    let endpoint = expectedModel.endpoint
    const reply = await this.#dispatch.send({
      purpose: 'judge',
      target,
      request: buildJudgeRequest(query, expectedModel, callOptions),
      maxZone,
      // Pass the findings of the full text, because truncation can make a secret undetectable.
      findings,
      conversationId,
      sessionId,
      turnId,
      externalCaller,
      signal: AbortSignal.any([signal, timeoutSignal]),
      onEvent(event): void {
        if (event.type !== 'trying') return
        endpoint = splitModelId(event.model).endpoint
        callOptions.onJudgeRequest?.(event.model)
      },
    })
    if (signal.aborted) return createSkippedResult('The turn was aborted.')
    const codes = [reply.error, ...reply.attempts].map((failure) => failure?.code)
    if (reply.error && codes.every((code) => code === 'zone' || code === 'disabled'))
      return createSkippedResult(reply.error.message)

    const verdict = reply.error || reply.finish === 'stopped' ? null : query.parseVerdict(reply.text)
    if (verdict !== null) {
      this.#breakers.recordSuccess(endpoint)
      return { verdict }
    }
    this.#breakers.recordFailure(endpoint)
    const defaultDetail = timeoutSignal.aborted
      ? `The judge timed out after ${timeoutSeconds} s (judge_timeout).`
      : "The judge's response contains no valid verdict."
    return { verdict: null, reason: 'failed', detail: reply.error?.message ?? defaultDetail }
  }
}
