import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { RouteSession } from '../../../src/main/routing/route-session.ts'
import {
  COMPLAINT_MESSAGE,
  CONTINUATION_MESSAGE,
  createEditEvent,
  createMakeEvent,
  createReadEvent,
  createTestRouteSession,
  EASY_MESSAGE,
  SMALL_TALK_MESSAGE,
} from '../../support/routes.ts'

const HARD_MESSAGE = { difficulty: 0.9, continuation: false }
const CHOOSING_ROUTES = [
  { type: 'auto' },
  { type: 'stage' },
  { type: 'stage', picker: 'capable_first', pin_tool_loop: true },
  { type: 'plan_execute' },
  { type: 'escalation', judge_when: 'always' },
  { type: 'advisor' },
  { type: 'classifier' },
  { type: 'random', seed: 1 },
]
const FINAL_REPLY = { text: 'Done.', isFinal: true, isReplaceable: true }

function routeMessage(session, message, input = {}) {
  session.startTurn(message)
  const { tier, reason } = session.selectTier(input).decision
  return `${tier} ${reason}`
}

describe.each(CHOOSING_ROUTES)('on the route %j', (route) => {
  test('a complaint selects the capable tier until the task ends, despite the prompt cache and edits', () => {
    const session = createTestRouteSession(route)
    session.recordServedTier('efficient', 100_000)
    expect(routeMessage(session, COMPLAINT_MESSAGE, { inputTokens: 100_000 })).toBe('capable complaint')
    for (const text of 'abcde') session.recordToolResults([createEditEvent(text)])
    expect(session.selectTier().decision.reason).toBe('complaint')
    expect(routeMessage(session, CONTINUATION_MESSAGE)).toBe('capable after_complaint')
    expect(session.state.taskNumber).toBe(1)
    expect(routeMessage(session, EASY_MESSAGE)).not.toContain('complaint')
  })

  test('small talk selects the efficient tier and asks no judge', () => {
    const session = createTestRouteSession(route)
    session.startTurn(SMALL_TALK_MESSAGE)
    expect(session.requestForecast({})).toBeNull()
    expect(session.selectTier().decision).toMatchObject({ tier: 'efficient', reason: 'small_talk' })
    expect([session.reviewReply(FINAL_REPLY), session.reviewTranscript()]).toEqual([null, null])
    expect(session.shouldBufferReply()).toBe(false)
  })
})

test('fixed routes, pins and disabled tiers take precedence over the intent', () => {
  const createAutoSession = (settings) => createTestRouteSession({ type: 'auto' }, settings)
  expect([
    routeMessage(createTestRouteSession({ type: 'efficient' }), COMPLAINT_MESSAGE),
    routeMessage(createTestRouteSession({ type: 'capable' }), SMALL_TALK_MESSAGE),
    routeMessage(createAutoSession(), COMPLAINT_MESSAGE, { pins: { tier: 'efficient' } }),
    routeMessage(createAutoSession(), SMALL_TALK_MESSAGE, { pins: { tier: 'capable' } }),
    routeMessage(createAutoSession({ tiers: { capable: { enabled: false } } }), COMPLAINT_MESSAGE),
    routeMessage(createAutoSession({ tiers: { efficient: { enabled: false } } }), SMALL_TALK_MESSAGE),
  ]).toEqual([
    'efficient fixed_route',
    'capable fixed_route',
    'efficient pinned_tier',
    'capable pinned_tier',
    'efficient tier_disabled',
    'capable tier_disabled',
  ])
})

test('small talk stays on a warm capable tier if the switch would prefill more than warm_tokens', () => {
  const session = createTestRouteSession({ type: 'auto', warm_tokens: 1000 })
  session.recordServedTier('capable', 5000)
  expect(routeMessage(session, SMALL_TALK_MESSAGE, { inputTokens: 5000 })).toBe('capable warm_cache')
})

test('a continuation after only small talk starts the first task', () => {
  const session = new RouteSession(createTestRouteSession({ type: 'auto' }).settings, 'mine')
  routeMessage(session, SMALL_TALK_MESSAGE, { pins: { tier: 'capable' } })
  expect(routeMessage(session, CONTINUATION_MESSAGE)).toBe('efficient easy_turn')
})

test('a continuation of an easy task stays efficient unless it is hard', () => {
  const session = createTestRouteSession({ type: 'auto' })
  expect(routeMessage(session, CONTINUATION_MESSAGE)).toBe('efficient continuation')
  expect(routeMessage(session, { ...HARD_MESSAGE, continuation: true })).toBe('capable hard_turn')
})

test('a reply to small talk that calls tools resumes the task', () => {
  const session = createTestRouteSession({ type: 'auto' })
  routeMessage(session, HARD_MESSAGE)
  routeMessage(session, SMALL_TALK_MESSAGE)
  session.recordToolResults([createReadEvent()])
  expect(session.selectTier().decision).toMatchObject({ tier: 'capable', reason: 'continuation' })
})

test('small talk changes no other decision, and a complaint holds until its task ends, across restarts', () => {
  const turn = fc.record({
    smallTalkCount: fc.nat(2),
    message: fc.constantFrom(EASY_MESSAGE, HARD_MESSAGE, CONTINUATION_MESSAGE, COMPLAINT_MESSAGE),
    steps: fc.array(
      fc.constantFrom(
        createReadEvent(),
        createEditEvent(),
        createMakeEvent('ValueError: x'),
        createMakeEvent('5 passed'),
      ),
      { maxLength: 5 },
    ),
  })
  const property = fc.property(
    fc.constantFrom(...CHOOSING_ROUTES),
    fc.array(turn, { maxLength: 12 }),
    (route, turns) => {
      const baselineSession = createTestRouteSession(route)
      let session = createTestRouteSession(route)
      let hasComplaint = false
      for (const { smallTalkCount, message, steps } of turns) {
        for (let index = 0; index < smallTalkCount; index++) {
          expect(routeMessage(session, SMALL_TALK_MESSAGE)).toBe('efficient small_talk')
          session = createTestRouteSession(route, {}, JSON.parse(JSON.stringify(session.state)))
        }
        hasComplaint = message === COMPLAINT_MESSAGE || (hasComplaint && message.continuation)
        for (const step of [null, ...steps]) {
          const [expected, actual] = [baselineSession, session].map((currentSession) => {
            if (step) currentSession.recordToolResults([step])
            else currentSession.startTurn(message)
            return { ...currentSession.selectTier().decision, id: '', ms: 0 }
          })
          expect(actual).toEqual(expected)
          expect(actual.tier === 'capable' && actual.reason.endsWith('complaint')).toBe(hasComplaint)
        }
        expect(session.state).toEqual(baselineSession.state)
      }
    },
  )
  fc.assert(property, { seed: 13, numRuns: 150 })
})
