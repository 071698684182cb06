import { randomUUID } from 'node:crypto'
import type { TurnOutcome } from '../../../shared/chat/conversation.ts'
import { DEFAULT_ROLE } from '../../../shared/routing/roles.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import type { App } from '../../app.ts'
import type { MessageClassifier } from '../../classification/message-classifier.ts'
import type { LabelRecorder } from '../../labels/label-recorder.ts'
import { getTurnLabels } from '../../labels/queries.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { parseClientMessage } from '../../routing/client-message.ts'
import { ExchangeTracker } from '../../routing/exchange-tracker.ts'
import type { RoutedReply } from '../../routing/route-call.ts'
import { RouteSession } from '../../routing/route-session.ts'
import { iterateEntryEvents } from '../../routing/signals/openai-messages.ts'
import { isWorkspaceTool } from '../../routing/signals/tool-call-analysis.ts'
import { getClassifiedText, startRoutedTurn } from '../../routing/start-turn.ts'
import { withTimeout } from '../../util/timing.ts'
import type { RequestBody } from '../request/request-body.ts'
import { toChatEntry } from './transcript.ts'

/** A verdict that arrives after this timeout applies to a later call. */
const JUDGE_TIMEOUT_MS = 2000
/** Bounds the delay for a long unprocessed history. Earlier turns are not classified, and count as easy requests. */
const MAX_CLASSIFIED_TURNS = 12
const SKIPPED_CLASSIFIER: Pick<MessageClassifier, 'classifyMessage'> = {
  classifyMessage: async () => ({
    ranking: [],
    isConfident: false,
    continuation: false,
    intent: 'request',
    difficulty: 0,
  }),
}

export interface ClientConversationDependencies extends Pick<App, 'classifier' | 'hooks' | 'store'> {
  labels: LabelRecorder
}

interface TurnState {
  id: string
  isOpen: boolean
  /** Number of this turn's labels already emitted to `route_outcome` hooks. */
  emittedLabelCount: number
}

/** Tracks one client message history across calls, with its route state and current turn. */
export class ClientConversation {
  readonly id = randomUUID()
  readonly sessionId: string
  body: RequestBody
  history: ChatMessage[] = []
  isBusy = false
  readonly #dependencies: ClientConversationDependencies
  #isClosed = false
  /** Number of `history` messages already applied to the route state. */
  #processedCount = 0
  #routeSession: RouteSession | null = null
  /** Serialized route state before the latest decision, restored when the client retries. */
  #stateBeforeDecision = 'null'
  #turn: TurnState = { id: randomUUID(), isOpen: false, emittedLabelCount: 0 }
  readonly #exchanges = new ExchangeTracker()
  /** Id of the turn that a complaint would reject. Null if this conversation did not route that turn. */
  #rejectableTurnId: string | null = null
  /** Id of the decision whose tool calls the client is executing. */
  #pendingDecisionId: string | null = null
  #isTurnCompleted = false
  #pendingJudge: Promise<unknown> | null = null

  constructor(dependencies: ClientConversationDependencies, sessionId: string, body: RequestBody) {
    this.#dependencies = dependencies
    this.sessionId = sessionId
    this.body = body
  }

  get turnId(): string {
    return this.#turn.id
  }

  /** `hasEditedResults` is true when the client rewrote earlier tool results, typically to reduce context size. */
  beginCall(body: RequestBody, history: ChatMessage[], hasEditedResults: boolean): void {
    Object.assign(this, { body, history, isBusy: true })
    if (hasEditedResults) this.#routeSession?.invalidatePromptCache()
  }

  /** Applies the unprocessed messages to the route state and returns the `RouteSession` for the next decision. */
  async advanceRoute(settings: Settings, route: string): Promise<RouteSession> {
    if (this.#pendingJudge) await withTimeout(JUDGE_TIMEOUT_MS, this.#pendingJudge)
    const newMessages = this.history.slice(this.#processedCount)
    const routeSession = new RouteSession(
      settings,
      route,
      newMessages.length === 0 ? JSON.parse(this.#stateBeforeDecision) : this.#routeSession?.state,
    )
    if (this.#isTurnCompleted) this.#startNextTurn()

    const events = [...iterateEntryEvents(newMessages.map(toChatEntry))]
    let remainingTurnCount = events.filter(({ type }) => type === 'turn').length
    // The first new assistant message came from this conversation's previous call, whose decision is already counted.
    let isReplyCounted = this.#processedCount > 0
    for (const event of events) {
      if (event.type === 'compacted') routeSession.recordCompaction()
      else if (event.type === 'call') {
        if (!isReplyCounted) routeSession.selectTier()
        isReplyCounted = false
        this.#exchanges.recordReply(event.text, event.toolNames)
      } else if (event.type === 'step') {
        const nextSignals = routeSession.recordToolResults(event.events)
        if (this.#pendingDecisionId) this.#dependencies.labels.recordToolSignals(this.#pendingDecisionId, nextSignals)
        this.#pendingDecisionId = null
      } else {
        await this.#startRouteTurn(settings, routeSession, event.text, remainingTurnCount-- <= MAX_CLASSIFIED_TURNS)
        this.#startNextTurn()
      }
    }
    this.#processedCount = this.history.length
    this.#routeSession = routeSession
    this.#stateBeforeDecision = JSON.stringify(routeSession.state)
    if (this.#exchanges.isLatestTurnRejectable) this.#rejectableTurnId = this.#turn.id
    this.#turn.isOpen = true
    return routeSession
  }

  /**
   * Clears `isBusy`. The turn stays open while the model calls tools, and a failed turn resumes if the client retries.
   */
  async endCall(result: (RoutedReply & { pendingReview: Promise<unknown> }) | null): Promise<void> {
    const finish = result?.reply.finish ?? 'failed'
    const isIncomplete = finish === 'failed' || finish === 'stopped'
    this.#pendingDecisionId = !isIncomplete && result?.reply.toolCalls.length ? result.decision.id : null
    this.#isTurnCompleted = !isIncomplete && this.#pendingDecisionId === null
    this.isBusy = false
    const turn = this.#turn
    if (isIncomplete) {
      this.#exchanges.recordOutcome(finish)
      this.#endTurn(turn, finish)
    }
    const isTurnCompleted = this.#isTurnCompleted
    if (isTurnCompleted) turn.isOpen = false
    this.#pendingJudge = result?.pendingReview ?? null
    try {
      await this.#pendingJudge
    } finally {
      if (this.#pendingJudge === result?.pendingReview) this.#pendingJudge = null
      // End the turn after the judge call, so its verdict and cost are attributed to this turn.
      if (isTurnCompleted) this.#endTurn(turn, 'completed')
      else if (this.#isClosed) this.close()
    }
  }

  close(): void {
    this.#isClosed = true
    if (!this.isBusy && this.#turn.isOpen) this.#endTurn(this.#turn, 'interrupted')
  }

  /** Starts the route's turn for the user message `content`, and labels the turn that a complaint rejects. */
  async #startRouteTurn(
    settings: Settings,
    routeSession: RouteSession,
    content: string,
    shouldClassify: boolean,
  ): Promise<void> {
    const { classifier, labels } = this.#dependencies
    const hasWorkspace = this.body.head.options.tools?.some(({ name }) => isWorkspaceTool(name)) ?? false
    const { text, context } = parseClientMessage(content, hasWorkspace)
    const { classification } = await startRoutedTurn(shouldClassify ? classifier : SKIPPED_CLASSIFIER, settings, {
      text,
      context,
      lastExchange: this.#exchanges.lastExchange,
      currentRole: DEFAULT_ROLE,
      isAutoRoleEnabled: false,
      route: routeSession.name,
      resumeRoute: () => routeSession,
    })
    const { intent } = classification
    if (intent === 'complaint' && this.#rejectableTurnId) labels.recordRejection(this.#rejectableTurnId)
    this.#exchanges.recordTurn(DEFAULT_ROLE, getClassifiedText(text, context.attachments), intent)
    if (this.#exchanges.isLatestTurnRejectable) this.#rejectableTurnId = null
  }

  #startNextTurn(): void {
    if (this.#turn.isOpen) this.#endTurn(this.#turn, 'stopped')
    this.#turn = { id: randomUUID(), isOpen: false, emittedLabelCount: 0 }
    this.#pendingDecisionId = null
    this.#isTurnCompleted = false
  }

  #endTurn(turn: TurnState, outcome: TurnOutcome): void {
    const { labels, hooks, store } = this.#dependencies
    turn.isOpen = false
    labels.recordTurnOutcome(turn.id, outcome)
    if (!hooks.hasListeners(null, 'route_outcome')) return
    labels.flush()
    for (const label of getTurnLabels(store.database, turn.id).slice(turn.emittedLabelCount)) {
      turn.emittedLabelCount++
      hooks.emit(null, 'route_outcome', { ...label })
    }
  }
}
