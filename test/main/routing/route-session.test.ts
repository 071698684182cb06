import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { RouteSession } from '../../../src/main/routing/route-session.ts'
import { BUILT_IN_ROUTES, routeSchema } from '../../../src/shared/routing/routes.ts'
import { settingsSchema } from '../../../src/shared/settings/settings.ts'
import {
  CONTINUATION_MESSAGE,
  createEditEvent,
  createMakeEvent,
  createReadEvent,
  createTestRouteSession,
  createToolEvent,
  EASY_MESSAGE,
} from '../../support/routes.ts'

const HARD_FAILURE = createMakeEvent('AssertionError')
const PASS = createMakeEvent('5 passed')
const selectTierReason = (session, input) => session.selectTier(input).decision.reason

/** Returns the decision reason before each of `steps` and after the last one. */
function runSteps(session, steps) {
  const reasons = steps.map((step) => {
    const reason = selectTierReason(session)
    session.recordToolResults([step])
    return reason
  })
  return [...reasons, selectTierReason(session)]
}

describe('settings', () => {
  test.each([
    [{ type: 'stage', picker: 'capable_first', confidence_threshold: 0.5 }, 'confidence_threshold'],
    [{ type: 'auto', confidence_threshold: 0.9 }, 'confidence_threshold'],
    [{ type: 'classifier', base_threshold: 0.9, threshold_step: 0.1 }, 'threshold_step'],
    [{ type: 'escalation', strong_max_calls: 2 }, 'strong_max_calls'],
    [{ type: 'advisor', trigger: 'pattern' }, 'pattern'],
    [{ type: 'advisor', trigger: 'pattern', pattern: '(' }, 'pattern'],
    [{ type: 'advisor', max_reviews: 0 }, 'max_reviews'],
    [{ type: 'advisor', judge: 'coding' }, 'judge'],
    [{ type: 'random', efficient_weight: 0, capable_weight: 0 }, 'capable_weight'],
  ])('rejects %j with an issue at %s', (route, key) => {
    expect(routeSchema.safeParse(route).error.issues.map(({ path }) => path)).toEqual([[key]])
  })

  test('every route option has `title` and `description` metadata', () => {
    for (const { shape } of routeSchema.options) {
      const { type: _, ...options } = shape
      for (const option of Object.values(options)) expect(Object.keys(option.meta())).toEqual(['title', 'description'])
    }
  })
})

describe('auto', () => {
  test('escalates on a repeated failure and de-escalates when tests pass', () => {
    const reasons = runSteps(createTestRouteSession({ type: 'auto' }), [
      HARD_FAILURE,
      createEditEvent(),
      HARD_FAILURE,
      createEditEvent('c'),
      PASS,
    ])
    expect(reasons).toEqual(['easy_turn', 'easy_turn', 'easy_turn', 'repeated_failure', 'hold', 'tests_passed'])
  })

  test('a hard turn stays on the capable tier through passing tests and continuations until the next task', () => {
    const session = createTestRouteSession({ type: 'auto' })
    session.startTurn({ difficulty: 0.9, continuation: false })
    expect(new Set(runSteps(session, [createEditEvent(), PASS]))).toEqual(new Set(['hard_turn']))
    session.startTurn(CONTINUATION_MESSAGE)
    expect(session.selectTier().decision).toMatchObject({ tier: 'capable', reason: 'continuation', difficulty: 0.9 })
    session.startTurn(EASY_MESSAGE)
    expect(selectTierReason(session)).toBe('easy_turn')
  })

  test('a compaction overrides the tier for one call', () => {
    const session = createTestRouteSession({ type: 'auto', hold_turns: 0 })
    session.recordCompaction()
    expect([selectTierReason(session), selectTierReason(session)]).toEqual(['compacted', 'easy_turn'])
  })

  test('a large prompt cache blocks a tier switch until an override or its expiry', () => {
    vi.useFakeTimers()
    onTestFinished(() => vi.useRealTimers())
    const largeInput = { inputTokens: 50_000 }
    const session = createTestRouteSession({ type: 'auto', hold_turns: 0 })
    session.recordServedTier('efficient', 49_000)
    for (const step of [createReadEvent('a'), createReadEvent('b'), createReadEvent('c'), HARD_FAILURE])
      session.recordToolResults([step])
    expect(session.selectTier(largeInput).decision).toMatchObject({ tier: 'efficient', reason: 'warm_cache' })
    session.recordToolResults([HARD_FAILURE])
    expect(selectTierReason(session, largeInput)).toBe('repeated_failure')

    vi.advanceTimersByTime(6 * 60_000)
    session.recordServedTier('capable', 50_000)
    session.startTurn(EASY_MESSAGE)
    expect(session.selectTier(largeInput).decision).toMatchObject({ tier: 'capable', reason: 'warm_cache' })
    vi.advanceTimersByTime(6 * 60_000)
    expect(selectTierReason(session, largeInput)).toBe('easy_turn')
  })

  test('allows a switch to a tier that has most of the prompt cached', () => {
    const session = createTestRouteSession({ type: 'auto' })
    session.recordServedTier('efficient', 48_000)
    session.recordServedTier('capable', 49_000)
    expect(selectTierReason(session, { inputTokens: 50_000 })).toBe('easy_turn')
  })
})

test('`pin_tool_loop` allows a mid-turn switch only for an override', () => {
  const reasons = runSteps(createTestRouteSession({ type: 'stage', pin_tool_loop: true }), [
    createReadEvent('a'),
    createReadEvent('b'),
    createReadEvent('c'),
    HARD_FAILURE,
    HARD_FAILURE,
  ])
  expect(reasons.slice(-2)).toEqual(['tool_loop', 'repeated_failure'])
})

test('`plan_execute` hands off after the first successful edit and plans again for each task', () => {
  const session = createTestRouteSession({ type: 'plan_execute' })
  const readOnlyCommand = createToolEvent('bash', { command: 'ls x 2>/dev/null' }, '')
  const failed = { ...createEditEvent(), content: 'Error: no such text', isError: true }
  expect(runSteps(session, [readOnlyCommand, failed, createEditEvent(), HARD_FAILURE])).toEqual([
    'planning',
    'planning',
    'planning',
    'handoff',
    'executing',
  ])
  session.startTurn(CONTINUATION_MESSAGE)
  expect(selectTierReason(session)).toBe('executing')
  session.startTurn(EASY_MESSAGE)
  expect(session.selectTier().decision).toMatchObject({ tier: 'capable', reason: 'planning' })
})

test('`random` samples tiers by weight and is deterministic with `seed`', () => {
  const sampleTiers = (options) => {
    const session = createTestRouteSession({ type: 'random', ...options })
    return Array.from({ length: 1000 }, () => session.selectTier().decision.tier)
  }
  const seeded = sampleTiers({ seed: 1, efficient_weight: 3 })
  expect(seeded.filter((tier) => tier === 'efficient').length / 1000).toBeCloseTo(0.75, 1)
  expect(sampleTiers({ seed: 1, efficient_weight: 3 })).toEqual(seeded)
  expect(sampleTiers({ seed: 2, efficient_weight: 3 })).not.toEqual(seeded)
  expect(new Set(sampleTiers({ efficient_weight: 0 }))).toEqual(new Set(['capable']))
  expect(new Set(sampleTiers({ capable_weight: 0 }))).toEqual(new Set(['efficient']))
})

test('`getCachedTokenCount` returns the largest count over the tiers until the cache is invalidated', () => {
  const session = createTestRouteSession({ type: 'auto' })
  session.recordServedTier('capable', 900)
  session.recordServedTier('efficient', 400)
  expect(session.getCachedTokenCount()).toBe(900)
  session.invalidatePromptCache()
  expect(session.getCachedTokenCount()).toBe(0)
})

test('changed route settings reset the task', () => {
  const session = createTestRouteSession({ type: 'plan_execute' })
  runSteps(session, [createEditEvent()])
  const changedSettings = settingsSchema.parse({ routes: { mine: { type: 'plan_execute', handoff_notes: false } } })
  expect(selectTierReason(new RouteSession(changedSettings, 'mine', session.state))).toBe('planning')
})

test('on every route, state is bounded and round-trips through JSON, `predictTarget` is pure, and a disabled tier is never selected', () => {
  const step = fc
    .nat(50)
    .chain((n) =>
      fc.constantFrom(
        HARD_FAILURE,
        PASS,
        createReadEvent(`f${n}`),
        createEditEvent(`${n}`),
        createMakeEvent(`ValueError: ${'x'.repeat(n)}`),
      ),
    )
  const sessionEvent = fc.oneof(
    { weight: 8, arbitrary: step },
    fc.constantFrom(EASY_MESSAGE, CONTINUATION_MESSAGE, 'compaction'),
  )
  const type = fc.constantFrom(...Object.keys(BUILT_IN_ROUTES))
  const disabledTier = fc.constantFrom(null, null, 'efficient', 'capable')
  const property = fc.property(
    type,
    disabledTier,
    fc.array(sessionEvent, { maxLength: 80, size: 'max' }),
    (type, disabledTier, sessionEvents) => {
      const liveSession = createTestRouteSession(
        { type, ...(type === 'random' && { seed: 1 }) },
        disabledTier && { tiers: { [disabledTier]: { enabled: false } } },
      )
      let serializedState = JSON.stringify(liveSession.state)
      for (const sessionEvent of sessionEvents) {
        const restoredSession = new RouteSession(liveSession.settings, 'mine', JSON.parse(serializedState))
        for (const session of [liveSession, restoredSession]) {
          if (sessionEvent === 'compaction') session.recordCompaction()
          else if ('name' in sessionEvent) session.recordToolResults([sessionEvent])
          else session.startTurn(sessionEvent)
        }
        const predictedTarget = liveSession.predictTarget()
        const { decision, target } = liveSession.selectTier()
        expect([target, restoredSession.selectTier().decision.reason]).toEqual([predictedTarget, decision.reason])
        expect(decision.tier).not.toBe(disabledTier)
        serializedState = JSON.stringify(restoredSession.state)
        expect(serializedState.length).toBeLessThan(5000)
      }
    },
  )
  fc.assert(property, { seed: 5, numRuns: 60 })
})
