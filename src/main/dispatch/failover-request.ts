import { setTimeout as sleep } from 'node:timers/promises'
import type { ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { formatModelId, type ServingModel, splitModelId } from '../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { ConnectionError, ToolsUnsupportedError } from '../endpoints/model-errors.ts'
import { appendSystemPrompt, type ChatRequest, ModelError } from '../llm/chat-types.ts'
import { splitAtClosingTag } from '../llm/think-tags.ts'
import { measureRequest, type RequestSize } from '../llm/token-estimates.ts'
import { raceWithAbort } from '../util/timing.ts'
import { admitCandidate } from './admit-candidate.ts'
import type { CallPrivacy } from './call-privacy.ts'
import type { Candidate } from './candidates.ts'
import { fitRequest, PoorFitError, usesTools } from './fit-request.ts'
import type { ModelRuntimeStats } from './model-runtime-stats.ts'
import { type ModelOutput, streamModelReply } from './stream-reply.ts'
import type { TokenEstimate } from './token-calibration.ts'
import type { Call, DispatchEvent, Reply } from './types.ts'
import { Watchdog } from './watchdog.ts'

/** Maximum total `Retry-After` wait per call, and minimum delay between retries. */
const MAX_BUSY_WAIT_MS = 60_000
const MIN_BUSY_WAIT_MS = 250
/** An on-device model serves one call at a time. A reply waits this long for it before failing over within its tier. */
const SLOT_WAIT_MS = 1000
const SLOT_POLL_MS = 25

interface AttemptOptions {
  /** No other healthy endpoint remains, so the watchdog is disabled. */
  isLastResort: boolean
  /** Whether to skip a model for which `fitRequest` throws `PoorFitError`. */
  rejectPoorFit: boolean
}
const LAST_RESORT: AttemptOptions = { isLastResort: true, rejectPoorFit: false }

/** Whether the error indicates an unhealthy model, as opposed to an invalid request. */
function isModelFailure({ code, status = 500 }: ModelError): boolean {
  return code === 'timeout' || code === 'unreachable' || (code === 'server' && status >= 500)
}

function ensureModelError(error: unknown): ModelError {
  return error instanceof ModelError ? error : new ModelError('server', getErrorMessage(error))
}

/** Executes one call, trying its candidates in order until one produces output. */
export class FailoverRequest {
  readonly #call: Call
  readonly #privacy: CallPrivacy
  readonly #registry: EndpointRegistry
  readonly #stats: ModelRuntimeStats
  readonly #startedAt = performance.now()
  readonly #reply: Reply = {
    finish: 'failed',
    error: null,
    text: '',
    reasoning: '',
    toolCalls: [],
    served: null,
    pii: false,
    attempts: [],
    usage: null,
    firstTokenMs: null,
    durationMs: 0,
  }
  /** Whether the request has been sent to the current candidate. */
  #isRequestSent = false

  constructor(call: Call, privacy: CallPrivacy, registry: EndpointRegistry, stats: ModelRuntimeStats) {
    this.#stats = stats
    this.#call = call
    this.#privacy = privacy
    this.#registry = registry
  }

  async run(candidates: Promise<Candidate[]>): Promise<Reply> {
    const reply = this.#reply
    try {
      await this.#tryCandidates(
        this.#replicas.orderCandidates(await raceWithAbort(candidates, this.#call.signal), this.#call),
      )
    } catch (error) {
      this.#splitReasoning()
      const { code, message } = ensureModelError(error)
      if (this.#call.signal.aborted) reply.finish = 'stopped'
      else reply.error = { code, message }
    }
    reply.durationMs = this.#getElapsedMs()
    return reply
  }

  async #tryCandidates(ordered: Candidate[]): Promise<void> {
    // Await only when necessary, so this call counts toward its replica's load before the next call is ordered.
    const candidates = this.#isFirstCandidateBusy(ordered) ? await this.#deferBusyCandidate(ordered) : ordered
    const poorFits: Candidate[] = []
    const unhealthy: Candidate[] = []
    for (const [index, candidate] of candidates.entries()) {
      const healthError = this.#getHealthError(candidate)
      if (healthError) {
        unhealthy.push(candidate)
        this.#recordFailedAttempt(candidate, healthError)
        continue
      }
      if (this.#replicas.getRetryDelayMs(candidate.id) > 0) {
        this.#recordFailedAttempt(
          candidate,
          new ModelError('busy', 'The server is busy, and its Retry-After delay has not expired.'),
        )
        continue
      }
      const laterEndpoints = candidates.slice(index + 1).map((later) => this.#getEndpoint(later))
      const url = this.#getEndpoint(candidate)?.url
      const isLastResort = !laterEndpoints.some((other) => other?.failure === null && other.url !== url)
      const failure = await this.#tryCandidate(candidate, {
        isLastResort,
        rejectPoorFit: laterEndpoints.length > 0 || poorFits.length > 0,
      })
      if (!failure) return
      if (failure instanceof PoorFitError) poorFits.push(candidate)
    }
    if (await this.#retryBusyCandidates(candidates)) return
    const deferred = [...poorFits, ...unhealthy]
    for (const [index, candidate] of deferred.entries()) {
      // Drop the attempts of this and lower-ranked deferred candidates, so they aren't reported as fallbacks.
      const lowerRanked = candidates.slice(candidates.indexOf(candidate))
      this.#removeAttempts(deferred.slice(index).filter((other) => lowerRanked.includes(other)))
      if (!(await this.#tryCandidate(candidate, LAST_RESORT))) return
    }

    const { attempts } = this.#reply
    const reasons = attempts.map(({ model, detail }) => `${model}: ${detail}`)
    const message = reasons.length === 1 ? reasons : ['No model could answer.', ...reasons]
    throw new ModelError(attempts[0]?.code ?? 'server', message.join('\n'))
  }

  #isFirstCandidateBusy([first, second]: Candidate[]): boolean {
    if (!first || second?.tier !== first.tier || this.#call.purpose !== 'reply') return false
    const endpoint = this.#getEndpoint(first)
    if (endpoint?.capabilities.servesConcurrentRequests || endpoint?.state.zone !== 'device') return false
    return this.#getEndpoint(second) !== endpoint && this.#replicas.hasActiveCall(first.id)
  }

  /** Moves the first candidate to the end of its tier if it is still in use after `SLOT_WAIT_MS`. */
  async #deferBusyCandidate(candidates: Candidate[]): Promise<Candidate[]> {
    const first = candidates[0] as Candidate
    for (let waitedMs = 0; this.#replicas.hasActiveCall(first.id); waitedMs += SLOT_POLL_MS) {
      if (waitedMs >= SLOT_WAIT_MS) {
        this.#recordFailedAttempt(
          first,
          new ModelError('busy', `The model was still serving another request after ${SLOT_WAIT_MS} ms.`),
        )
        return candidates.slice(1).toSpliced(
          candidates.findLastIndex(({ tier }) => tier === first.tier),
          0,
          first,
        )
      }
      await sleep(SLOT_POLL_MS, undefined, { signal: this.#call.signal })
    }
    return candidates
  }

  /** Returns the endpoint failure or open-breaker error that defers `candidate`, or null if it is healthy. */
  #getHealthError(candidate: Candidate): ModelError | null {
    const endpoint = this.#getEndpoint(candidate)
    if (endpoint?.failure) {
      // Not awaited: the health check updates the endpoint for later calls without delaying this one.
      void endpoint.checkHealth()
      return endpoint.failure
    }
    const seconds = Math.ceil(this.#stats.breaker.getRemainingCooldownMs(candidate.id) / 1000)
    return seconds > 0
      ? new ModelError('server', `The circuit breaker is open for another ${seconds} s after repeated failures.`)
      : null
  }

  /** Retries candidates that returned `Retry-After`, shortest delay first. Returns whether one succeeded. */
  async #retryBusyCandidates(candidates: Candidate[]): Promise<boolean> {
    const deadline = performance.now() + MAX_BUSY_WAIT_MS
    for (;;) {
      const waits = candidates.map((candidate) => ({ candidate, ms: this.#replicas.getRetryDelayMs(candidate.id) }))
      const [next] = waits.filter(({ ms }) => ms > 0).sort((a, b) => a.ms - b.ms)
      if (!next || performance.now() + next.ms > deadline) return false
      this.#emitEvent({ type: 'trying', model: next.candidate.id })
      await sleep(next.ms, undefined, { signal: this.#call.signal })
      if (!(await this.#tryCandidate(next.candidate, LAST_RESORT))) return true
    }
  }

  /**
   * Returns null on success, or the error if failover can continue. Throws after an abort or once output has started.
   */
  async #tryCandidate(candidate: Candidate, options: AttemptOptions): Promise<ModelError | null> {
    const { breaker } = this.#stats
    this.#removeAttempts([candidate])
    const runAttempt = (): Promise<void> =>
      this.#replicas.trackCall(candidate.id, () => this.#sendToCandidate(candidate, options))
    try {
      await runAttempt().catch((error) => {
        // Retry once: the health check in `admitCandidate` restarts a stopped local server.
        const isRefused = error instanceof ConnectionError && error.kind === 'refused'
        const endpoint = this.#getEndpoint(candidate)
        if (!isRefused || !this.#isRequestSent || !endpoint?.provider.startServer) throw error
        return runAttempt()
      })
      breaker.recordSuccess(candidate.id)
      return null
    } catch (error) {
      if (this.#call.signal.aborted) throw error
      const failure = ensureModelError(error)
      if (this.#isRequestSent && isModelFailure(failure)) breaker.recordFailure(candidate.id)
      if (this.#reply.served) throw error
      if (
        this.#call.externalCaller &&
        failure.code === 'server' &&
        (failure.status === 400 || failure.status === 422)
      ) {
        this.#reply.rejected = true
      }
      if (failure.retryAfterMs !== undefined) {
        this.#replicas.recordRetryAfter(candidate.id, Math.max(failure.retryAfterMs, MIN_BUSY_WAIT_MS))
      }
      this.#recordFailedAttempt(candidate, failure)
      return failure
    }
  }

  async #sendToCandidate(candidate: Candidate, { isLastResort, rejectPoorFit }: AttemptOptions): Promise<void> {
    const { signal, request, noToolsPrompt } = this.#call
    const { maxZone } = this.#privacy.storeFindingsAndEvaluate()
    this.#isRequestSent = false
    const { endpoint, model, served } = await raceWithAbort(admitCandidate(this.#registry, candidate, maxZone), signal)
    const sendRequest = async (modelInfo: ModelInfo): Promise<void> => {
      const { calibration } = this.#stats
      let size = null as RequestSize | null
      const estimateTokens = (outgoingRequest: ChatRequest): TokenEstimate => {
        size = (outgoingRequest === request && this.#call.size) || measureRequest(outgoingRequest)
        return calibration.estimateTokens(candidate.id, this.#call, size)
      }
      const extraPrompt = modelInfo.tools === false ? noToolsPrompt : undefined
      const modelRequest = extraPrompt ? appendSystemPrompt(request, extraPrompt) : request
      const fittedRequest = fitRequest(modelRequest, modelInfo, { estimateTokens, rejectPoorFit })
      if (!this.#isRequestSent) this.#emitEvent({ type: 'trying', model: candidate.id })
      this.#isRequestSent = true
      const sentAt = this.#getElapsedMs()
      const watchdog = new Watchdog(endpoint, this.#registry.timing.pollIntervalMs, isLastResort)
      const onOutput = (output: ModelOutput): void => this.#handleOutput(output, served, Boolean(extraPrompt))
      // The verbatim body is unusable when `fitRequest` flattened the tool messages.
      const verbatim = fittedRequest.messages === request.messages ? this.#call.verbatim : undefined
      const streamOptions = {
        endpoint,
        model: modelInfo,
        request: fittedRequest,
        verbatim,
        waitForDrain: this.#call.waitForDrain,
      }
      const { finish, usage } = await streamModelReply({ ...streamOptions, signal, watchdog, onOutput })
      // Clear the connection error: health probes may have timed out while queued behind this request.
      if (endpoint.failure instanceof ConnectionError) endpoint.recordHealth(null)
      this.#finalizeReply(finish, usage)
      if (size && usage) calibration.recordUsage(candidate.id, this.#call, size, usage.promptTokens)
      const firstTokenMs = (this.#reply.firstTokenMs ?? sentAt) - sentAt
      endpoint.recordReply({ firstTokenMs, durationMs: this.#getElapsedMs() - sentAt, usage })
    }
    try {
      await sendRequest(model).catch((error) => {
        if (!(error instanceof ToolsUnsupportedError) || !usesTools(request) || this.#reply.served) throw error
        return sendRequest({ ...model, tools: false })
      })
    } catch (error) {
      if (error instanceof ConnectionError && !signal.aborted) endpoint.recordHealth(error)
      throw error
    }
  }

  #handleOutput(output: ModelOutput, served: ServingModel, withoutTools: boolean): void {
    const reply = this.#reply
    if (!reply.served) {
      reply.served = served
      if (this.#call.purpose === 'reply') this.#replicas.recordAffinity(formatModelId(served), this.#call)
      reply.firstTokenMs = this.#getElapsedMs()
      this.#emitEvent({ type: 'serving', served, attempts: [...reply.attempts], ...(withoutTools && { withoutTools }) })
    }
    if (output.type === 'tool_call') reply.toolCalls.push(output.call)
    else if (output.type !== 'wire') reply[output.type] += output.text
    this.#emitEvent(output)
  }

  #finalizeReply(finish: Reply['finish'], usage: Reply['usage']): void {
    const reply = this.#reply
    if (!reply.served) {
      const reason =
        finish === 'content_filter' ? 'The server’s content filter blocked the reply.' : 'The reply was empty.'
      throw new ModelError('broken_stream', reason)
    }
    reply.usage = usage
    this.#splitReasoning()
    // An external caller sets its own token limit and handles the finish reason, so a reasoning-only reply is valid.
    if (finish !== 'content_filter' && !this.#call.externalCaller && !reply.text && reply.toolCalls.length === 0) {
      const cause = finish === 'length' ? 'reached its length limit while reasoning' : 'stopped after its reasoning'
      throw new ModelError('broken_stream', `The model ${cause}, without an answer.`)
    }
    reply.finish = finish
  }

  #splitReasoning(): void {
    if (!this.#reply.reasoning) Object.assign(this.#reply, splitAtClosingTag(this.#reply.text))
  }

  #recordFailedAttempt({ id }: Candidate, { code, message }: ModelError): void {
    this.#reply.attempts.push({ model: id, code, detail: message })
  }

  #removeAttempts(candidates: Candidate[]): void {
    this.#reply.attempts = this.#reply.attempts.filter(({ model }) => candidates.every(({ id }) => id !== model))
  }

  #emitEvent(event: DispatchEvent): void {
    try {
      this.#call.onEvent?.(event)
    } catch (error) {
      throw ensureModelError(error)
    }
  }

  #getEndpoint({ id }: Candidate): Endpoint | undefined {
    return this.#registry.getEndpoint(splitModelId(id).endpoint)
  }

  get #replicas(): ModelRuntimeStats['replicas'] {
    return this.#stats.replicas
  }

  #getElapsedMs(): number {
    return Math.round(performance.now() - this.#startedAt)
  }
}
