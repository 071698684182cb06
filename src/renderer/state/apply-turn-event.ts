import type { ConversationView, Message } from '../../shared/chat/conversation.ts'
import type { TurnEventBody } from '../../shared/chat/turn-events.ts'

/**
 * Returns `view` with `event` applied, or null if `event` depends on a message or text missing from `view`. Replaying
 * already applied events, in order and up to the latest, is idempotent.
 */
export function applyTurnEvent(view: ConversationView, event: TurnEventBody): ConversationView | null {
  switch (event.type) {
    case 'message':
      return upsertMessage(view, event.message)
    case 'delta': {
      const index = view.messages.findLastIndex((message) => message.id === event.id)
      const reply = view.messages[index]
      if (reply?.kind !== 'assistant') return null
      const currentText = reply[event.field]
      if (event.offset > currentText.length) return null
      const updatedText = currentText + event.text.slice(currentText.length - event.offset)
      return { ...view, messages: view.messages.with(index, { ...reply, [event.field]: updatedText }) }
    }
    case 'stage':
      return { ...view, stage: event.stage }
    case 'queue':
      return { ...view, queued: event.queued }
    case 'done':
      return { ...view, stage: null }
  }
}

/** Whether the earliest messages of the active path are not loaded yet. */
export function isPartialView({ messages }: ConversationView): boolean {
  return Boolean(messages[0]?.parent)
}

/** Returns `view` with the ancestors of its first message prepended from `previousView`. */
export function prependEarlierMessages(
  view: ConversationView,
  previousView: ConversationView | null,
): ConversationView {
  const parentIndex = previousView?.messages.findLastIndex(({ id }) => id === view.messages[0]?.parent) ?? -1
  return { ...view, messages: [...(previousView?.messages.slice(0, parentIndex + 1) ?? []), ...view.messages] }
}

function upsertMessage(view: ConversationView, message: Message): ConversationView | null {
  const existingIndex = view.messages.findLastIndex(({ id }) => id === message.id)
  if (existingIndex >= 0) return { ...view, messages: view.messages.with(existingIndex, message) }
  const parentIndex = view.messages.findLastIndex(({ id }) => id === message.parent)
  if (parentIndex < 0 && message.parent !== null) return null
  return {
    ...view,
    conversation: { ...view.conversation, head: message.id },
    messages: [...view.messages.slice(0, parentIndex + 1), message],
  }
}
