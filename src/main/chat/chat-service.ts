import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { AttachmentRef, ConversationView, Feedback, Pins, UserMessage } from '../../shared/chat/conversation.ts'
import { checkAttachmentCount, MAX_MESSAGE_LENGTH } from '../../shared/chat/limits.ts'
import { getRoleByName } from '../../shared/chat/role-names.ts'
import { createDoneEvent, type DoneEvent, type TurnEvent } from '../../shared/chat/turn-events.ts'
import { formatModelId, type ModelId, type Tier } from '../../shared/endpoints/models.ts'
import { getModelTier } from '../../shared/endpoints/selectable-models.ts'
import type { RestoredDraft } from '../../shared/ipc/chat.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { getRouteByName } from '../routing/overrides.ts'
import type { AttachmentStore } from '../store/attachment-store.ts'
import { findNewestDescendant, getMessagePath, getSiblingVersions } from '../store/message-tree.ts'
import { PurgeScheduler } from '../store/purge-scheduler.ts'
import { TurnEventRecorder } from '../store/turn-event-recorder.ts'
import { filterAvailablePins, getMessagePins, mergePins, omitSupersededPins } from './message-overrides.ts'
import { withdrawComplaint } from './roles/classifier-input.ts'
import { parseSlashCommand, runRoleCommand } from './slash-commands.ts'
import type { TurnDependencies } from './turn/turn-dependencies.ts'
import { TurnScheduler } from './turn/turn-scheduler.ts'
import { TurnTimeline } from './turn/turn-timeline.ts'
import { closeAbandonedTurns } from './turn-recovery.ts'

interface ChatDependencies extends TurnDependencies {
  registry: Pick<EndpointRegistry, 'state'>
}

interface RegenerateOptions {
  role?: string | undefined
  tier?: Tier | undefined
  model?: ModelId | undefined
  text?: string | undefined
  /** Replaces the attachments of the original message. */
  attachments?: AttachmentRef[] | undefined
}

/** The conversation operations shared by the desktop app and the CLI. */
export class ChatService {
  readonly events = new Emitter<TurnEvent>()
  readonly restoredDrafts = new Emitter<RestoredDraft>()
  readonly attachments: AttachmentStore
  readonly #dependencies: ChatDependencies
  readonly #recorder: TurnEventRecorder
  readonly #purgeScheduler: PurgeScheduler
  readonly #turnScheduler: TurnScheduler

  constructor(dependencies: ChatDependencies) {
    this.#dependencies = dependencies
    this.attachments = dependencies.store.attachments
    this.#recorder = new TurnEventRecorder(dependencies.store.messages, dependencies.log)
    this.#purgeScheduler = new PurgeScheduler(dependencies.store.database, dependencies.log)
    this.#turnScheduler = new TurnScheduler(dependencies, this.#emitEvent, this.restoredDrafts)
    dependencies.hooks.errors.subscribe(({ conversationId, text }) => {
      if (dependencies.store.conversations.find(conversationId))
        this.#createDetachedTimeline(conversationId).addErrorNotice(text)
    })
    this.runCleanup()
  }

  /** Records `event` before emitting it, so subscribers do not display data that a crash would lose. */
  readonly #emitEvent = (event: TurnEvent): void => {
    this.#recorder.recordEvent(event)
    this.events.emit(event)
  }

  /**
   * Closes turns abandoned by terminated processes and purges deleted conversations. Returns true if any turn was
   * closed.
   */
  runCleanup(): boolean {
    this.#purgeScheduler.purgeIfDue()
    return closeAbandonedTurns(this.#dependencies)
  }

  getView(conversationId: string): ConversationView | null {
    const { conversations, messages, leases } = this.#dependencies.store
    this.#recorder.flush()
    const conversation = conversations.find(conversationId)
    if (!conversation) return null
    const tree = messages.listByConversation(conversationId)
    const path = getMessagePath(tree, conversation.head)
    const stage = this.#turnScheduler.getStage(conversationId)
    return {
      conversation,
      messages: path,
      versions: getSiblingVersions(tree, path),
      stage,
      queued: leases.listQueuedMessages(conversationId),
    }
  }

  /**
   * Throws if `text`, `pins` or `attachmentCount` is invalid. Returns `pins` with the role resolved to its canonical
   * name.
   */
  validateMessage(text: string, pins: Pins, attachmentCount = 0): Pins {
    if (text.trim() === '' && attachmentCount === 0) throw new Error('The message is empty.')
    if (attachmentCount > 0 && parseSlashCommand(text))
      throw new Error(`A slash command accepts no attachments, but received ${attachmentCount}.`)
    checkAttachmentCount(attachmentCount)
    if (text.length > MAX_MESSAGE_LENGTH) {
      throw new Error(
        `The message has ${text.length.toLocaleString('en')} characters, but the limit is ${MAX_MESSAGE_LENGTH.toLocaleString('en')}.`,
      )
    }
    const settings = this.#dependencies.settings.current
    if (pins.route !== undefined) getRouteByName(settings, pins.route)
    if (pins.tier && !settings.tiers[pins.tier].enabled) throw new Error(`The ${pins.tier} tier is turned off.`)
    return pins.role === undefined ? pins : { ...pins, role: getRoleByName(settings.roles, pins.role).name }
  }

  /**
   * Throws synchronously if the message is invalid. Otherwise stores it and returns a promise for the turn's `done`
   * event.
   */
  sendMessage(
    conversationId: string,
    text: string,
    pins: Pins = {},
    attachmentRefs: readonly AttachmentRef[] = [],
  ): Promise<DoneEvent> {
    const validatedPins = this.validateMessage(text, pins, attachmentRefs.length)
    const attachments = attachmentRefs.map(this.attachments.getMetadata)
    const { store, prompts } = this.#dependencies
    store.conversations.get(conversationId)
    const command = parseSlashCommand(text)
    if (command?.name === 'btw') return this.#askSideQuestion(conversationId, command.argumentText)
    if (command) {
      const { role, text: responseText } = runRoleCommand(
        this.#dependencies,
        this.#createDetachedTimeline(conversationId),
        command.argumentText,
      )
      return Promise.resolve(this.#completeCommand(conversationId, { role, text: responseText }))
    }

    // An answer is text only, so `attachmentRefs` remain in the draft.
    if (prompts.handleComposerText(conversationId, text)) return Promise.resolve(createDoneEvent({}))
    const done = this.#turnScheduler.enqueueTurn(conversationId, { text, attachments, pins: validatedPins })
    this.attachments.removeFromDraft(conversationId, attachmentRefs)
    return done
  }

  #askSideQuestion(conversationId: string, question: string): Promise<DoneEvent> {
    if (question === '') throw new Error('Put a question after /btw.')
    return this.#dependencies.sideQuestions.askQuestion(conversationId, question).then(({ text, error, served }) =>
      createDoneEvent({
        text: text ?? '',
        tier: served?.tier ?? null,
        model: served && formatModelId(served),
        ...(error && { outcome: 'failed', error }),
      }),
    )
  }

  /** Creates a timeline for adding messages outside a turn. */
  #createDetachedTimeline(conversationId: string): TurnTimeline {
    return new TurnTimeline(this.#dependencies.store, this.#emitEvent, conversationId, randomUUID())
  }

  #completeCommand(conversationId: string, fields: Partial<DoneEvent>): DoneEvent {
    const done = createDoneEvent(fields)
    // Suppress `done` while a turn is running, because subscribers would interpret it as the end of that turn.
    if (this.#dependencies.store.leases.getHolderTurnId(conversationId) === null)
      this.#emitEvent({ ...done, conversation: conversationId })
    return done
  }

  /**
   * Stops any running turn and resends the user message on a new branch. The new version inherits the message's own
   * pins, except those that `options` replaces and those that are no longer available.
   */
  async regenerateReply(messageId: string, options: RegenerateOptions): Promise<{ done: Promise<DoneEvent> }> {
    const { store, registry } = this.#dependencies
    const settings = this.#dependencies.settings.current
    const { text, attachments: attachmentRefs, ...overrides } = options
    const { conversation: conversationId } = store.messages.get(messageId)
    this.#recorder.flush()
    const tree = store.messages.listByConversation(conversationId)
    const path = getMessagePath(tree, messageId)
    const replacedMessage = path.findLast((message): message is UserMessage => message.kind === 'user')
    if (!replacedMessage) throw new Error(`Message "${messageId}" has no preceding user message to resend.`)
    const attachments = attachmentRefs?.map(this.attachments.getMetadata) ?? replacedMessage.attachments ?? []
    const input = { text: text ?? replacedMessage.text, attachments, replacedMessage }
    const requestedPins = this.validateMessage(input.text, overrides, attachments.length)
    const inheritedPins = filterAvailablePins(getMessagePins(replacedMessage, tree), registry.state, settings)
    const pins = mergePins(inheritedPins, requestedPins)
    // Unless the text is edited, retain a role selected by the user or an LLM, so a retry changes only one variable.
    const roleSource = replacedMessage.choice?.source
    const shouldRetainRole = text === undefined && (roleSource === 'manual' || roleSource === 'llm')
    const retainedRole = shouldRetainRole ? replacedMessage.role : undefined

    await this.#turnScheduler.stopTurns(conversationId)
    if (input.text !== replacedMessage.text) withdrawComplaint(this.#dependencies, path, replacedMessage)
    this.#recordCorrections({ ...replacedMessage, text: input.text }, requestedPins)
    return { done: this.#turnScheduler.enqueueTurn(conversationId, { ...input, pins, retainedRole }) }
  }

  /** Labels the turn of `message` with the overrides that the user just requested. Inherited pins are not corrections. */
  #recordCorrections(message: UserMessage, { role, tier, model }: Pins): void {
    const { labels, learning } = this.#dependencies
    if (role && role !== message.role) {
      labels.recordUserFeedback(message.turn, { rerouted_to: role })
      learning.recordReroute(message, role)
    }
    const retryTier = model ? this.#getTierChange(message.turn, model) : tier
    if (retryTier) {
      labels.recordUserFeedback(message.turn, { retried_on: retryTier })
      learning.updateTurnExample(message.turn)
    }
  }

  /** Returns the tier of `modelId`, or null if it has none or that tier wrote the last reply of `turnId`. */
  #getTierChange(turnId: string, modelId: ModelId): Tier | null {
    const { store, registry, settings } = this.#dependencies
    this.#recorder.flush()
    const reply = store.messages.listByTurn(turnId).findLast((message) => message.kind === 'assistant')
    const { tier } = getModelTier(modelId, registry.state, settings.current)
    return tier === (reply?.served?.tier ?? reply?.decision?.tier) ? null : tier
  }

  /** Replaces the conversation's pins. A new pin supersedes the earlier overrides of its kind on single messages. */
  setPins(conversationId: string, pins: Pins): void {
    const { database, conversations, messages } = this.#dependencies.store
    this.#recorder.flush()
    database.transaction(() => {
      const previousPins = conversations.get(conversationId).pins
      for (const message of messages.listByConversation(conversationId)) {
        if (message.kind !== 'user' || !message.pins) continue
        const messagePins = omitSupersededPins(message.pins, previousPins, pins)
        if (!isDeepStrictEqual(messagePins, message.pins)) messages.save({ ...message, pins: messagePins })
      }
      conversations.update(conversationId, { pins })
    })
  }

  showVersion(messageId: string): ConversationView {
    const { conversations, messages, leases } = this.#dependencies.store
    const { conversation: conversationId } = messages.get(messageId)
    if (leases.getHolderTurnId(conversationId) !== null)
      throw new Error('Wait for the reply, or stop it, to see another version.')
    conversations.update(conversationId, {
      head: findNewestDescendant(messages.listByConversation(conversationId), messageId),
    })
    return this.getView(conversationId) as ConversationView
  }

  setFeedback(messageId: string, feedback: Feedback | null): void {
    const message = this.#dependencies.store.messages.get(messageId)
    if (message.kind !== 'assistant' || message.status === 'streaming')
      throw new Error('Only a finished reply can be rated.')
    this.#dependencies.labels.recordUserFeedback(message.turn, { feedback })
    this.#dependencies.learning.updateTurnExample(message.turn)
    this.#emitEvent({ type: 'message', conversation: message.conversation, message: { ...message, feedback } })
  }

  /** Stops the running turn, and restores the queued messages to the draft. */
  async stopTurn(conversationId: string): Promise<void> {
    await this.#turnScheduler.stopTurns(conversationId)
  }

  cancelQueuedMessage(turnId: string, shouldRestoreDraft = false): void {
    this.#turnScheduler.cancelQueuedTurn(turnId, shouldRestoreDraft)
  }

  async deleteConversation(conversationId: string): Promise<void> {
    await this.#turnScheduler.stopTurns(conversationId)
    this.#dependencies.store.conversations.delete(conversationId)
  }

  async close(): Promise<void> {
    await Promise.all([this.#turnScheduler.close(), this.#purgeScheduler.close()])
    this.#recorder.flush()
  }
}
