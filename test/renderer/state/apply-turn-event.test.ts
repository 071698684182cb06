import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { applyTurnEvent } from '../../../src/renderer/state/apply-turn-event.ts'
import type { AssistantMessage, ConversationView } from '../../../src/shared/chat/conversation.ts'
import type { TurnEventBody } from '../../../src/shared/chat/turn-events.ts'

const EMPTY_VIEW: ConversationView = {
  conversation: { id: 'c', title: '', updatedAt: 0, head: null, pins: {}, autoRole: null, draft: '' },
  messages: [],
  versions: {},
  stage: null,
  queued: [],
}

function createReply(id: string, parentId: string | null) {
  return { kind: 'assistant', id, parent: parentId, text: '', reasoning: '', status: 'streaming' } as AssistantMessage
}

const turnArbitrary = fc.record({
  /** Number of messages removed from the end of the path before this turn branches. */
  rewindCount: fc.nat(2),
  deltas: fc.array(fc.tuple(fc.constantFrom('text' as const, 'reasoning' as const), fc.string({ unit: 'binary' })), {
    maxLength: 5,
  }),
  isComplete: fc.boolean(),
})

/** Generates an event sequence and the expected message path after all of its events. */
const historyArbitrary = fc.array(turnArbitrary, { minLength: 1, maxLength: 6 }).map((turns) => {
  const events: TurnEventBody[] = []
  let path: AssistantMessage[] = []
  for (const [index, { rewindCount, deltas, isComplete }] of turns.entries()) {
    path = path.slice(0, Math.max(0, path.length - rewindCount))
    const message = createReply(`m${index}`, path.at(-1)?.id ?? null)
    events.push({ type: 'message', message: { ...message } })
    for (const [field, text] of deltas) {
      events.push({ type: 'delta', id: message.id, field, offset: message[field].length, text })
      message[field] += text
    }
    if (isComplete) {
      message.status = 'complete'
      events.push({ type: 'message', message: { ...message } })
    }
    path.push(message)
  }
  return { events, path }
})

function replayEvents(initialView: ConversationView, events: TurnEventBody[]) {
  return events.reduce((view, event) => applyTurnEvent(view, event) ?? view, initialView)
}

test('replaying events from any index at or before a snapshot yields the expected message path', () => {
  fc.assert(
    fc.property(historyArbitrary, fc.nat(), fc.nat(), ({ events, path }, fetchSeed, subscribeSeed) => {
      const fetchIndex = fetchSeed % (events.length + 1)
      const subscribeIndex = subscribeSeed % (fetchIndex + 1)
      const snapshot = replayEvents(EMPTY_VIEW, events.slice(0, fetchIndex))
      expect(replayEvents(snapshot, events.slice(subscribeIndex)).messages).toEqual(path)
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('applying an event twice is idempotent', () => {
  fc.assert(
    fc.property(historyArbitrary, ({ events, path }) => {
      expect(
        replayEvents(
          EMPTY_VIEW,
          events.flatMap((event) => [event, event]),
        ).messages,
      ).toEqual(path)
    }),
    { seed: 1 },
  )
})

test('returns null for an event with an offset gap, an unknown message id or an unknown parent', () => {
  const view = replayEvents(EMPTY_VIEW, [{ type: 'message', message: createReply('m', null) }])
  expect(applyTurnEvent(view, { type: 'delta', id: 'm', field: 'text', offset: 3, text: 'late' })).toBeNull()
  expect(applyTurnEvent(view, { type: 'delta', id: 'other', field: 'text', offset: 0, text: 'x' })).toBeNull()
  expect(applyTurnEvent(view, { type: 'message', message: createReply('n', 'unseen') })).toBeNull()
})
