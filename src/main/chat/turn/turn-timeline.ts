import { randomUUID } from 'node:crypto'
import type { AssistantMessage, Message, NoticeMessage, TurnStage } from '../../../shared/chat/conversation.ts'
import type { TurnEvent, TurnEventBody } from '../../../shared/chat/turn-events.ts'
import { DEFAULT_ROLE } from '../../../shared/routing/roles.ts'
import { getMessagePath } from '../../store/message-tree.ts'
import type { Store } from '../../store/store.ts'

type TreeNodeField = 'id' | 'conversation' | 'parent' | 'turn' | 'createdAt'
/** A message without the fields that are assigned on insertion into the message tree. */
type MessageDraft<Kind extends Message> = Kind extends Message ? Omit<Kind, TreeNodeField> : never

/** One turn's view of a conversation's active path. Each mutation emits a `TurnEvent`. */
export class TurnTimeline {
  readonly conversationId: string
  readonly turnId: string
  readonly #store: Store
  readonly #emitEvent: (event: TurnEvent) => void
  #path: Message[] = []
  /** The conversation's head message id as of the last sync or write. */
  #headId: string | null = null

  constructor(store: Store, emitEvent: (event: TurnEvent) => void, conversationId: string, turnId: string) {
    this.conversationId = conversationId
    this.turnId = turnId
    this.#store = store
    this.#emitEvent = emitEvent
    this.syncWithStore()
  }

  /** The active path, including this turn's messages. */
  get path(): readonly Message[] {
    return this.#path
  }

  /** Loads messages added outside this timeline, such as the output of a slash command during the turn. */
  syncWithStore(): void {
    const { head: headId } = this.#store.conversations.find(this.conversationId) ?? { head: this.#headId }
    if (headId === this.#headId) return
    const localMessages = new Map(this.#path.map((message) => [message.id, message]))
    const stored = getMessagePath(this.#store.messages.listByConversation(this.conversationId), headId)
    this.#path = stored.map((message) => localMessages.get(message.id) ?? message)
    this.#headId = headId
  }

  /** Resets the path to the parent of `message`, so the next added message becomes its sibling. */
  createBranch(message: Message): void {
    this.#path = getMessagePath(this.#store.messages.listByConversation(this.conversationId), message.parent)
  }

  addMessage<Kind extends Message>(draft: MessageDraft<Kind>): Kind {
    this.syncWithStore()
    const { conversationId, turnId } = this
    const parentId = this.#path.at(-1)?.id ?? null
    const message = {
      id: randomUUID(),
      conversation: conversationId,
      parent: parentId,
      turn: turnId,
      createdAt: Date.now(),
      ...draft,
    } as unknown as Kind
    this.emit({ type: 'message', message: { ...message } })
    this.#path.push(message)
    this.#headId = message.id
    return message
  }

  updateMessage<Kind extends Message>(message: Kind, changes: Partial<Kind>): void {
    this.emit({ type: 'message', message: { ...Object.assign(message, changes) } })
  }

  appendDelta(message: AssistantMessage, field: 'text' | 'reasoning', text: string): void {
    const offset = message[field].length
    message[field] += text
    this.emit({ type: 'delta', id: message.id, field, offset, text })
  }

  addErrorNotice(text: string): void {
    const { role, session: sessionId } = this.#path.at(-1) ?? { role: DEFAULT_ROLE, session: '' }
    this.addMessage<NoticeMessage>({ kind: 'notice', topic: 'problem', role, session: sessionId, text })
  }

  /** Does nothing if the path already has a notice with `text`. */
  addErrorNoticeOnce(text: string): void {
    if (!this.#path.some((message) => message.kind === 'notice' && message.text === text)) this.addErrorNotice(text)
  }

  setStage(name: TurnStage['name'], detail?: string): void {
    this.emit({ type: 'stage', stage: { name, detail: detail ?? null, since: Date.now() } })
  }

  emit(event: TurnEventBody): void {
    this.#emitEvent({ ...event, conversation: this.conversationId })
  }
}
