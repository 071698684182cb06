/** Registers an additional strategy, to verify that a route type needs only its module and its registration. */
import { expect, test, vi } from 'vitest'
import { ROUTE_FIELDS, validateRouteDraft } from '../../../src/renderer/routes/route-fields.ts'
import { settingsSchema } from '../../../src/shared/settings/settings.ts'
import { CONTINUATION_MESSAGE, createMakeEvent, createTestRouteSession, EASY_MESSAGE } from '../../support/routes.ts'
import { createRoutingHarness } from '../../support/routing-harness.ts'

vi.mock('../../../src/shared/routing/strategies/index.ts', async (importOriginal) => {
  const { z } = await import('zod')
  /** Selects the capable tier after `limit` failures. A failing tool step and the reply "draft 1" each count as one. */
  const failureLimitStrategy = {
    schema: z.strictObject({
      type: z.literal('failure_limit'),
      limit: z.int().min(1).default(2).meta({ title: 'Limit' }),
    }),
    summary: 'Moves up after a number of failures',
    usageHint: 'For tests.',
    applyQualityBias: (route, bias) => ({ ...route, limit: route.limit - bias }),
    stateVersion: 2,
    createState: () => ({ failureCount: 0 }),
    upgradeState: ({ errorCount }) => ({ failureCount: errorCount }),
    onToolResults({ state }, { severity }) {
      if (severity > 0) state.failureCount++
    },
    selectTier: ({ route, state }) =>
      state.failureCount >= route.limit
        ? { tier: 'capable', source: 'override', reason: 'struggling' }
        : { tier: 'efficient', source: 'default', reason: 'quiet_signals' },
    shouldBufferReply: ({ session }) => session.lastTier === 'efficient',
    reviewReply({ state }, { text }) {
      if (text !== 'draft 1') return null
      state.failureCount++
      return { review: { judge: 'escalation', verdict: 'escalate', text: '' }, label: { discarded: true } }
    },
  }
  return { ROUTE_STRATEGIES: [...(await importOriginal()).ROUTE_STRATEGIES, failureLimitStrategy] }
})

const ROUTE = { type: 'failure_limit' }
const FAILURE = createMakeEvent('AssertionError')
const selectTier = (session, input) => session.selectTier(input).decision.tier

test('a registered strategy gets a built-in route, a form, validation and the quality setting', () => {
  expect(settingsSchema.parse({}).routes.failure_limit).toEqual({ type: 'failure_limit', limit: 2 })
  expect(ROUTE_FIELDS.failure_limit).toMatchObject([{ key: 'limit', title: 'Limit', defaultText: '2' }])
  expect(validateRouteDraft('failure_limit', { limit: '0' }).get('limit')).toBe('Use 1 or more.')
  expect(createTestRouteSession(ROUTE, { routing: { quality: 1 } }).route.limit).toBe(1)
})

test('its state survives storage and continuations, and is reset by a new task', () => {
  const session = createTestRouteSession(ROUTE)
  session.recordToolResults([FAILURE])
  expect(selectTier(session)).toBe('efficient')
  const restoredSession = createTestRouteSession(ROUTE, {}, JSON.parse(JSON.stringify(session.state)))
  restoredSession.startTurn(CONTINUATION_MESSAGE)
  restoredSession.recordToolResults([FAILURE])
  expect(selectTier(restoredSession)).toBe('capable')
  expect(selectTier(restoredSession, { pins: { tier: 'efficient' } })).toBe('efficient')
  restoredSession.startTurn(EASY_MESSAGE)
  expect(selectTier(restoredSession)).toBe('efficient')
})

test('its `upgradeState` converts a state with an older version', () => {
  const { state } = createTestRouteSession(ROUTE)
  state.task.strategy = { version: 1, state: { errorCount: 2 } }
  expect(selectTier(createTestRouteSession(ROUTE, {}, state))).toBe('capable')
})

test('its `reviewReply` supersedes a reply without a judge', async () => {
  const { runSteps, recordedReviews, getJudgeCalls } = createRoutingHarness({ ...ROUTE, limit: 1 }, [])
  expect(await runSteps(2)).toEqual(['quiet_signals escalate', 'struggling'])
  expect([recordedReviews, getJudgeCalls()]).toEqual([[{ discarded: true }], []])
})

test('an external client receives only the reply that was not superseded', async () => {
  const { state, runExternalCall, streamedTexts, sentCalls } = createRoutingHarness({ ...ROUTE, limit: 1 }, [])
  state.isFinal = true
  await runExternalCall()
  expect(streamedTexts).toEqual(['draft 2'])
  expect(sentCalls.at(-1)).toMatchObject({ target: { tier: 'capable' }, request: { messages: state.messages } })
})
