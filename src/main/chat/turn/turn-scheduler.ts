import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TurnStage } from '../../../shared/chat/conversation.ts'
import { createDoneEvent, type DoneEvent, type TurnEvent } from '../../../shared/chat/turn-events.ts'
import type { RestoredDraft } from '../../../shared/ipc/chat.ts'
import type { Emitter } from '../../../shared/util/emitter.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { getTurnLabels } from '../../labels/queries.ts'
import { raceWithAbort } from '../../util/timing.ts'
import { closeAbandonedTurns, restoreDraft } from '../turn-recovery.ts'
import { openTurn, runTurn, type TurnInput } from './run-turn.ts'
import type { TurnDependencies } from './turn-dependencies.ts'
import { TurnTimeline } from './turn-timeline.ts'

/** Interval for polling another process's lease and for checking stop requests from other processes. */
const LEASE_POLL_INTERVAL_MS = 150

/** Abort reason for a cancelled queued message that must not be restored to the draft. */
const DISCARD_REASON = Symbol('discard')

interface ScheduledTurnInput extends TurnInput {
  /** The role to use if `pins` has none. Unlike `pins`, it is not stored, so an edit does not inherit it. */
  retainedRole?: string | undefined
}

interface ActiveTurn {
  conversationId: string
  abortController: AbortController
  stage: TurnStage | null
  done: Promise<DoneEvent>
}

/** Queues and executes this process's turns, one at a time per conversation. */
export class TurnScheduler {
  readonly #dependencies: TurnDependencies
  readonly #emitEvent: (event: TurnEvent) => void
  readonly #restoredDrafts: Emitter<RestoredDraft>
  readonly #activeTurns = new Map<string, ActiveTurn>()

  constructor(
    dependencies: TurnDependencies,
    emitEvent: (event: TurnEvent) => void,
    restoredDrafts: Emitter<RestoredDraft>,
  ) {
    this.#dependencies = dependencies
    this.#emitEvent = emitEvent
    this.#restoredDrafts = restoredDrafts
  }

  /** Stores the message synchronously, or throws. The returned promise never rejects. */
  enqueueTurn(conversationId: string, input: ScheduledTurnInput): Promise<DoneEvent> {
    const turnId = randomUUID()
    this.#dependencies.store.leases.requestLease(
      { turnId: turnId, conversationId: conversationId, text: input.text },
      input.attachments,
    )
    const { promise: done, resolve } = Promise.withResolvers<DoneEvent>()
    const activeTurn: ActiveTurn = { conversationId, abortController: new AbortController(), stage: null, done }
    this.#activeTurns.set(turnId, activeTurn)
    void this.#executeTurn(turnId, activeTurn, input).then(resolve)
    return done
  }

  getStage(conversationId: string): TurnStage | null {
    const leaseHolderId = this.#dependencies.store.leases.getHolderTurnId(conversationId)
    if (leaseHolderId === null) return null
    const activeTurn = this.#activeTurns.get(leaseHolderId)
    return activeTurn?.stage ?? { name: 'streaming', detail: null, since: Date.now() }
  }

  /**
   * Aborts the running and queued turns of every process, and waits for those of this process to end. Queued messages
   * are restored to the draft.
   */
  async stopTurns(conversationId: string): Promise<void> {
    this.#dependencies.store.leases.requestStop(conversationId)
    await this.#abortTurns(([, activeTurn]) => activeTurn.conversationId === conversationId)
  }

  cancelQueuedTurn(turnId: string, shouldRestoreDraft: boolean): void {
    const activeTurn = this.#activeTurns.get(turnId)
    if (activeTurn?.stage === null) activeTurn.abortController.abort(shouldRestoreDraft ? undefined : DISCARD_REASON)
  }

  async close(): Promise<void> {
    await this.#abortTurns(() => true)
  }

  async #abortTurns(predicate: (entry: [string, ActiveTurn]) => boolean): Promise<void> {
    const matchingTurns = [...this.#activeTurns].filter(predicate).map(([, activeTurn]) => activeTurn)
    for (const activeTurn of matchingTurns) activeTurn.abortController.abort()
    await Promise.all(matchingTurns.map((activeTurn) => activeTurn.done))
  }

  /** Aborts the turns whose lease was stopped or released, oldest first, so that the draft keeps the queue's order. */
  #renewLeases(conversationId: string): void {
    for (const [turnId, activeTurn] of this.#activeTurns) {
      if (activeTurn.conversationId === conversationId && !this.#dependencies.store.leases.renewLease(turnId))
        activeTurn.abortController.abort()
    }
  }

  async #executeTurn(turnId: string, activeTurn: ActiveTurn, input: ScheduledTurnInput): Promise<DoneEvent> {
    const { store, labels, learning, hooks, log } = this.#dependencies
    const { conversationId, abortController } = activeTurn
    const runLoggingErrors = (description: string, operation: () => unknown): void => {
      try {
        operation()
      } catch (error) {
        log.warn(`Failed to ${description} for turn ${turnId}: ${getErrorMessage(error)}`)
      }
    }
    const renewLease = (): void => runLoggingErrors('renew the lease', () => this.#renewLeases(conversationId))
    const heartbeatTimer = setInterval(renewLease, LEASE_POLL_INTERVAL_MS)
    const emitQueue = (): void =>
      this.#emitEvent({
        type: 'queue',
        conversation: conversationId,
        queued: store.leases.listQueuedMessages(conversationId),
      })
    const emitEvent = (event: TurnEvent): void => {
      if (event.type === 'stage') activeTurn.stage = event.stage
      this.#emitEvent(event)
    }

    let isOpened = false
    let done: DoneEvent
    const isQueued = store.leases.getHolderTurnId(conversationId) !== turnId
    try {
      if (isQueued) {
        emitQueue()
        await this.#waitForLease(turnId, activeTurn)
      }
      const timeline = new TurnTimeline(store, emitEvent, conversationId, turnId)
      const message = openTurn(this.#dependencies, timeline, input)
      isOpened = true
      if (isQueued) emitQueue()
      const pins = { role: input.retainedRole, ...input.pins }
      done = await runTurn(this.#dependencies, timeline, message, { ...input, pins }, abortController.signal)
    } catch (error) {
      done = createDoneEvent(
        abortController.signal.aborted ? { outcome: 'stopped' } : { outcome: 'failed', error: getErrorMessage(error) },
      )
    }

    clearInterval(heartbeatTimer)
    this.#activeTurns.delete(turnId)
    const shouldRestoreDraft = !isOpened && abortController.signal.reason !== DISCARD_REASON
    runLoggingErrors('record the outcome and release the lease', () => {
      store.database.transaction(() => {
        if (shouldRestoreDraft) restoreDraft(store, conversationId, input)
        labels.recordTurnOutcome(turnId, done.outcome)
        store.leases.releaseLease(turnId)
      })
      const conversation = shouldRestoreDraft && input.text !== '' && store.conversations.find(conversationId)
      if (conversation) this.#restoredDrafts.emit({ conversationId, text: input.text, draft: conversation.draft })
    })
    learning.updateTurnExample(turnId)
    runLoggingErrors('emit route_outcome', () => {
      if (!hooks.hasListeners(conversationId, 'route_outcome')) return
      for (const label of getTurnLabels(store.database, turnId))
        hooks.emit(conversationId, 'route_outcome', { ...label })
    })
    if (isOpened || done.error) this.#emitEvent({ ...done, conversation: conversationId })
    else runLoggingErrors('list the queued messages', emitQueue)
    return done
  }

  async #waitForLease(turnId: string, { conversationId, abortController: { signal } }: ActiveTurn): Promise<void> {
    const { leases } = this.#dependencies.store
    for (
      let leaseHolderId = leases.getHolderTurnId(conversationId);
      leaseHolderId !== turnId;
      leaseHolderId = leases.getHolderTurnId(conversationId)
    ) {
      const localTurn = leaseHolderId === null ? undefined : this.#activeTurns.get(leaseHolderId)
      if (localTurn) await raceWithAbort(localTurn.done, signal)
      else if (!closeAbandonedTurns(this.#dependencies)) await sleep(LEASE_POLL_INTERVAL_MS, undefined, { signal })
    }
    // Another process may have requested a stop since the last heartbeat.
    this.#renewLeases(conversationId)
    signal.throwIfAborted()
  }
}
