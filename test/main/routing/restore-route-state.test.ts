import { expect, onTestFinished, test, vi } from 'vitest'
import { ROUTE_STATE_VERSION } from '../../../src/main/routing/route-state.ts'
import { readJsonLinesFile } from '../../support/read-json-lines.ts'
import { createEditEvent, createTestRouteSession } from '../../support/routes.ts'
import { createRoutingHarness } from '../../support/routing-harness.ts'

// Release 0.1.0 generated each row: it stored `state`, then produced `expected` with one call before each of `steps`.
const RELEASED_STATES = readJsonLinesFile(`${import.meta.dirname}/../../fixtures/routing/route-states-0.1.0.jsonl`)

test.each(RELEASED_STATES)('a 0.1.0 state continues as in that release: $name', async (row) => {
  vi.useFakeTimers({ toFake: ['Date'], now: row.timestamp })
  onTestFinished(() => vi.useRealTimers())
  const { routing, call, state, runStep, sentCalls } = createRoutingHarness(row.route, row.judgeResponse, {
    savedState: row.state,
  })
  call.routingInput.inputTokens = row.inputTokens
  state.isFinal = row.isFinal
  const calls = []
  for (const step of row.steps) {
    const outcome = await runStep()
    const { target, request } = sentCalls.findLast(({ purpose }) => purpose === 'reply')
    calls.push({ outcome, tier: target.tier, messages: request.messages })
    routing.recordToolResults(step)
  }
  expect(calls).toEqual(row.expected)
  expect(routing.state.version).toBe(ROUTE_STATE_VERSION)
})

test('a version 1 state keeps its task', () => {
  const session = createTestRouteSession({ type: 'plan_execute' })
  session.recordToolResults([createEditEvent()])
  const {
    smallTalk,
    task: { complaintTurnCount, ...task },
    ...state
  } = structuredClone(session.state)
  const restoredSession = createTestRouteSession({ type: 'plan_execute' }, {}, { ...state, task, version: 1 })
  expect(restoredSession.state).toEqual(session.state)
})

test('a state of the current version is resumed in place', () => {
  const { state } = createTestRouteSession({ type: 'auto' })
  expect(createTestRouteSession({ type: 'auto' }, {}, state).state).toBe(state)
})

test.each([
  ['route state', (state) => state.version++],
  ['strategy state', (state) => state.task.strategy.version++],
])('a %s with a newer version is discarded', (_name, incrementVersion) => {
  const session = createTestRouteSession({ type: 'plan_execute' })
  session.recordToolResults([createEditEvent()])
  incrementVersion(session.state)
  const restoredSession = createTestRouteSession({ type: 'plan_execute' }, {}, session.state)
  expect(restoredSession.selectTier().decision.reason).toBe('planning')
})
