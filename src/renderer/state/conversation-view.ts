import { create } from 'zustand'
import type { ConversationView } from '../../shared/chat/conversation.ts'
import type { TurnEvent } from '../../shared/chat/turn-events.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { applyTurnEvent, isPartialView, prependEarlierMessages } from './apply-turn-event.ts'
import { callMain, withErrorToast } from './ipc.ts'
import { savedScrollPositions, useNavigation, useScrollTargetId } from './navigation.ts'

/** The open conversation. Null for a new conversation, and while one is loading. */
export const useConversationView = create<ConversationView | null>(() => null)

/** Emits when the user sends or redoes a message, so that the timeline scrolls to the bottom. */
export const turnRequestEmitter = new Emitter<void>()

/** Emits -1 for Page Up and 1 for Page Down in the composer. */
export const pageScrollEmitter = new Emitter<1 | -1>()

/** Events buffered until the next animation frame, which limits streaming to one render per frame. */
let pendingEvents: TurnEvent[] = []
/**
 * Events received during the latest view request, which its response may already include. Null if no request is
 * pending.
 */
let eventsSinceRequest: TurnEvent[] | null = null

/** Delay between rendering the newest messages of a long conversation and requesting all of them. */
const FULL_LOAD_DELAY_MS = 250
let fullLoadTimer: ReturnType<typeof setTimeout> | undefined

export function refreshConversationView(): Promise<void> {
  return fetchView(
    useScrollTargetId.getState() === null && !savedScrollPositions.has(useNavigation.getState().conversationId ?? ''),
  )
}

async function fetchView(newestOnly: boolean): Promise<void> {
  clearTimeout(fullLoadTimer)
  const conversationId = useNavigation.getState().conversationId
  eventsSinceRequest = null
  if (conversationId === null) return
  const bufferedEvents: TurnEvent[] = []
  eventsSinceRequest = bufferedEvents
  const view = await withErrorToast(callMain('conversations.open', { id: conversationId, newestOnly }))
  if (eventsSinceRequest !== bufferedEvents) return
  eventsSinceRequest = null
  pendingEvents = []
  if (!view) return void useNavigation.setState({ conversationId: null })
  const mergedView = prependEarlierMessages(view, useConversationView.getState())
  if (newestOnly && isPartialView(mergedView)) fullLoadTimer = setTimeout(() => fetchView(false), FULL_LOAD_DELAY_MS)
  applyEventsToView(mergedView, bufferedEvents)
}

function applyEventsToView(baseView: ConversationView, events: TurnEvent[]): void {
  let view = baseView
  let isOutOfSync = false
  for (const event of events) {
    const nextView = applyTurnEvent(view, event)
    isOutOfSync ||= nextView === null
    view = nextView ?? view
  }
  useConversationView.setState(view, true)
  if (isOutOfSync && !eventsSinceRequest) void refreshConversationView()
}

function flushPendingEvents(): void {
  const view = useConversationView.getState()
  const events = pendingEvents.splice(0)
  if (view) applyEventsToView(view, events)
}

window.turnout.on('turn', (event) => {
  if (event.conversation !== useNavigation.getState().conversationId) return
  eventsSinceRequest?.push(event)
  if (pendingEvents.push(event) === 1) requestAnimationFrame(flushPendingEvents)
  // Refetch, because events omit the title, pins, versions, and the draft that a queued message can be restored to.
  if (event.type === 'done' || event.type === 'queue') void refreshConversationView()
})

window.turnout.on('conversations', ({ isExternal }) => {
  if (isExternal) void refreshConversationView()
})

useNavigation.subscribe((navigation, previous) => {
  if (navigation.conversationId === previous.conversationId) return
  pendingEvents = []
  useConversationView.setState(null, true)
  void refreshConversationView()
})

void refreshConversationView()
