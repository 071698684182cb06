import { hash, randomUUID } from 'node:crypto'
import type { IncomingHttpHeaders, ServerResponse } from 'node:http'
import type { Pins } from '../../shared/chat/conversation.ts'
import { formatModelId, splitModelId } from '../../shared/endpoints/models.ts'
import type { GatewayCall } from '../../shared/gateway/gateway-call.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import type { App } from '../app.ts'
import type { Reply } from '../dispatch/types.ts'
import { createRouteHooks } from '../hooks/route-hooks.ts'
import { LabelRecorder } from '../labels/label-recorder.ts'
import { type RoutingDependencies, routeExternalCall } from '../routing/route-call.ts'
import { applyRouteNotes } from '../routing/route-notes.ts'
import { type ApiAdapter, GatewayError } from './apis/api-adapter.ts'
import { mergeMessages } from './apis/merge-messages.ts'
import { getBodyMessages, getBodySize, parseRequestBody, type RequestBody } from './request/request-body.ts'
import { createVerbatimRequest } from './request/verbatim-request.ts'
import { ResponseWriter } from './response-writer.ts'
import { GatewaySessions } from './sessions/gateway-sessions.ts'

const SESSION_HEADERS = [
  'x-session-id',
  'x-claude-code-session-id',
  'session-id',
  'session_id',
  'x-session-affinity',
  'x-opencode-session',
]
const AGENT_HEADERS = ['x-claude-code-agent-id', 'thread-id']
const LABEL_BATCH_MS = 25
const MAX_NAME_LENGTH = 100

interface GatewayRequest {
  adapter: ApiAdapter
  headers: IncomingHttpHeaders
  bytes: Buffer
  response: ServerResponse
  /** Aborts when the client disconnects. */
  signal: AbortSignal
}

function getFirstHeader(headers: IncomingHttpHeaders, names: string[]): string | null {
  return names.map((name) => headers[name]?.toString()).find(Boolean) ?? null
}

/** Labels must not contain free text, so an `id` that is too long or has other characters is replaced by its hash. */
function toSafeId(id: string): string {
  return id.length <= MAX_NAME_LENGTH && /^[\w.:-]+$/.test(id) ? id : hash('sha256', id).slice(0, 32)
}

/** Routes the gateway's model calls. */
export class GatewayCallHandler {
  /** Emits a call when it is routed, when its output starts and when it ends. */
  readonly changes = new Emitter<GatewayCall>()
  readonly #app: App
  readonly #pingMs: number
  readonly #labels: LabelRecorder
  readonly #routing: RoutingDependencies
  readonly #sessions: GatewaySessions
  /** The session cache key of each adapter's most recent request. */
  readonly #latestKeys = new Map<ApiAdapter, string>()

  constructor(app: App, pingMs: number) {
    const labels = new LabelRecorder(app.store.database, app.log, LABEL_BATCH_MS)
    this.#app = app
    this.#pingMs = pingMs
    this.#labels = labels
    this.#routing = { labels, dispatch: app.dispatch, judges: app.judges }
    this.#sessions = new GatewaySessions({ ...app, labels })
    labels.closeInterruptedGatewayTurns()
  }

  parseRequest({ adapter, headers, bytes }: GatewayRequest): { body: RequestBody; key: string } {
    const scope = `${adapter.name}\n${getFirstHeader(headers, SESSION_HEADERS)}\n${getFirstHeader(headers, AGENT_HEADERS)}\n`
    const body = parseRequestBody(bytes, {
      adapter,
      privacyPolicy: this.#app.privacyPolicy,
      latestBody: this.#sessions.getBodies(this.#latestKeys.get(adapter) ?? '')[0],
      getCachedBodies: (firstMessageHash) => this.#sessions.getBodies(scope + firstMessageHash),
    })
    const key = scope + body.firstMessageHash
    this.#latestKeys.set(adapter, key)
    return { body, key }
  }

  /**
   * Throws a `GatewayError` if the request can't be routed. Settles after the reply and any judge call have finished.
   */
  async handleRequest(incoming: GatewayRequest): Promise<void> {
    const { adapter, headers } = incoming
    const startedAt = performance.now()
    let call: GatewayCall = {
      id: randomUUID(),
      startedAt: Date.now(),
      client: (headers['user-agent'] ?? '').slice(0, MAX_NAME_LENGTH),
      api: adapter.name,
      sessionId: '',
      route: '',
      status: 'running',
      error: null,
      tier: null,
      reason: null,
      model: null,
      pii: false,
      promptTokens: null,
      completionTokens: null,
      durationMs: null,
    }
    const updateCall = (changes: Partial<GatewayCall>): void => {
      call = { ...call, ...changes, durationMs: changes.status ? Math.round(performance.now() - startedAt) : null }
      this.changes.emit(call)
    }
    try {
      const { body, key } = this.parseRequest(incoming)
      call.route = body.head.model.slice(0, MAX_NAME_LENGTH)
      await this.#routeCall(incoming, body, key, call.id, updateCall)
    } catch (error) {
      if (call.status === 'running') updateCall({ status: 'failed', error: 'refused' })
      throw error
    }
  }

  /** Call only when no request is in flight. */
  close(): void {
    this.#sessions.close()
    this.#labels.flush()
  }

  async #routeCall(
    { adapter, headers, response, signal }: GatewayRequest,
    body: RequestBody,
    key: string,
    id: string,
    updateCall: (changes: Partial<GatewayCall>) => void,
  ): Promise<void> {
    const { settings, privacyPolicy, hooks } = this.#app
    const { head } = body
    const { route, pins } = this.#resolveTarget(head.model)
    const clientSessionId = getFirstHeader(headers, SESSION_HEADERS) ?? head.sessionId
    const messages = getBodyMessages(body)
    const size = getBodySize(body)
    const encoder = head.createEncoder({ id, inputTokens: size.tokenCount })
    const history = mergeMessages(messages.filter(({ role }) => role !== 'system'))
    this.#sessions.rescanHistories(privacyPolicy)
    const conversation = this.#sessions.acquireConversation(
      key,
      clientSessionId ? toSafeId(clientSessionId) : null,
      body,
      history,
    )
    const responseWriter = new ResponseWriter(response, encoder, head.stream ? this.#pingMs : null)
    let result: Awaited<ReturnType<typeof routeExternalCall>> | null = null
    try {
      const findings = this.#sessions.collectFindings(conversation, privacyPolicy.scanner)
      const routing = await conversation.advanceRoute(settings.current, route)
      // The `gateway:` prefix prevents a client's session id from colliding with a stored conversation id.
      const decisionContext = { conversationId: `gateway:${conversation.sessionId}`, turnId: conversation.turnId }
      const request = { ...head.options, messages: mergeMessages(messages) }
      const hookCallbacks = createRouteHooks(
        hooks,
        { conversationId: null, signal },
        { agent_name: 'gateway', session_key: decisionContext.conversationId, turn: decisionContext.turnId },
      )
      result = await routeExternalCall(this.#routing, {
        ...hookCallbacks,
        routing,
        routingInput: { pins, inputTokens: size.tokenCount },
        decisionContext,
        conversationId: decisionContext.conversationId,
        sessionId: conversation.id,
        externalCaller: this.#labels,
        maxZone: 'cloud',
        findings,
        size,
        signal,
        buildRequest: (notes) => applyRouteNotes(request, notes),
        buildVerbatimRequest: (notes) => (adapter.name === 'chat' ? createVerbatimRequest(body, notes) : undefined),
        getTranscript: () => request.messages,
        waitForDrain: () => responseWriter.waitForDrain(),
        onDecision(decision) {
          hookCallbacks.onDecision(decision)
          responseWriter.setDecisionHeaders(decision)
          updateCall({
            sessionId: conversation.sessionId,
            tier: decision.tier,
            reason: decision.reason,
            pii: findings.length > 0,
          })
        },
        onEvent(event) {
          responseWriter.handleEvent(event)
          if (event.type === 'serving')
            updateCall({ model: formatModelId(event.served), ...(event.served.tier && { tier: event.served.tier }) })
        },
      })
      const { reply } = result
      if (reply.finish === 'stopped') response.destroy()
      else if (reply.error)
        responseWriter.endWithError(adapter, this.#toGatewayError(reply, reply.error, size.tokenCount))
      else responseWriter.endWithReply(reply)
      updateCall({
        status: reply.finish === 'stopped' || reply.finish === 'failed' ? reply.finish : 'completed',
        error: reply.error?.code ?? null,
        promptTokens: reply.usage?.promptTokens ?? null,
        completionTokens: reply.usage?.completionTokens ?? null,
      })
    } finally {
      responseWriter.close()
      await conversation.endCall(result)
    }
  }

  #resolveTarget(model: string): { route: string; pins: Pins } {
    const { routes } = this.#app.settings.current
    if (Object.hasOwn(routes, model)) return { route: model, pins: {} }
    if (/^[^/]+\/./.test(model) && this.#app.registry.getEndpoint(splitModelId(model).endpoint))
      return { route: 'auto', pins: { model } }
    const choices = `a route (${Object.keys(routes).join(', ')}) or "endpoint/model" with a configured endpoint`
    throw new GatewayError('unknown_model', `model: expected ${choices}, but got "${model.slice(0, MAX_NAME_LENGTH)}".`)
  }

  /** Reports an overflow if any attempt overflowed, because a shorter history would fit that model. */
  #toGatewayError(
    { attempts, rejected, served }: Reply,
    { code, message }: NonNullable<Reply['error']>,
    tokenCount: number,
  ): GatewayError {
    if (served) return new GatewayError(code, message)
    if (attempts.length === 1 && code === 'missing_model') return new GatewayError('unknown_model', message)
    const overflows = attempts.filter((attempt) => attempt.code === 'overflow').map(({ model }) => splitModelId(model))
    if (overflows.length === 0) return new GatewayError(rejected ? 'bad_request' : code, message)
    const contextWindow = Math.max(
      ...overflows.map(
        ({ endpoint, model }) => this.#app.registry.getEndpoint(endpoint)?.findModel(model)?.window ?? 0,
      ),
    )
    return new GatewayError(
      'overflow',
      message,
      contextWindow > 0 ? { tokens: Math.max(tokenCount, contextWindow + 1), window: contextWindow } : undefined,
    )
  }
}
