import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { measureRequest } from '../../../src/main/llm/token-estimates.ts'
import {
  CONTINUATION_MESSAGE,
  createEditEvent,
  createMakeEvent,
  createReadEvent,
  createTestRouteSession,
  createToolEvent,
  EASY_MESSAGE,
  formatVerdict,
} from '../../support/routes.ts'
import { createRoutingHarness } from '../../support/routing-harness.ts'

const [ESCALATE_VERDICT, NO_ESCALATE_VERDICT] = [formatVerdict(true), formatVerdict(false)]
const REDO_VERDICT = '{"verdict":"REDO","fixes":"Add a test."}'

describe('escalation', () => {
  const alwaysJudgeRoute = { type: 'escalation', judge_when: 'always' }

  test.each([
    ['two votes with one category', [ESCALATE_VERDICT, ESCALATE_VERDICT], 2],
    [
      'another category restarts the streak',
      [ESCALATE_VERDICT, formatVerdict(true, { category: 'drift' }), ESCALATE_VERDICT, ESCALATE_VERDICT],
      4,
    ],
    [
      'a negative verdict clears the streak',
      [ESCALATE_VERDICT, NO_ESCALATE_VERDICT, ESCALATE_VERDICT, ESCALATE_VERDICT],
      4,
    ],
    [
      'old evidence clears the streak',
      [ESCALATE_VERDICT, formatVerdict(true, { new_evidence: false }), ESCALATE_VERDICT, ESCALATE_VERDICT],
      4,
    ],
    ['a missing verdict preserves the streak', [ESCALATE_VERDICT, 'hmm', ESCALATE_VERDICT], 3],
  ])('latches after consecutive matching verdicts: %s', async (_name, judgeResponses, callCount) => {
    const outcomes = await createRoutingHarness(alwaysJudgeRoute, judgeResponses).runSteps(callCount + 2)
    expect(outcomes.slice(callCount - 1)).toEqual(['not_escalated escalate', 'escalated', 'latched'])
  })

  test('de-escalates after `strong_min_calls` and two consecutive negative verdicts', async () => {
    const { runSteps, getJudgeCalls } = createRoutingHarness({ ...alwaysJudgeRoute, confirmations: 1 }, [
      ESCALATE_VERDICT,
      NO_ESCALATE_VERDICT,
      ESCALATE_VERDICT,
      NO_ESCALATE_VERDICT,
      NO_ESCALATE_VERDICT,
      NO_ESCALATE_VERDICT,
    ])
    expect((await runSteps(8)).slice(-2)).toEqual(['latched', 'not_escalated'])
    expect(getJudgeCalls().map(({ request }) => request.messages[1].content[0])).toEqual([...'ESSSSE'])
  })

  test('releases the latch at `strong_max_calls` and skips the judge for `weak_cooldown_calls`', async () => {
    const route = { ...alwaysJudgeRoute, confirmations: 1, strong_max_calls: 3, weak_cooldown_calls: 2 }
    expect((await createRoutingHarness(route, ESCALATE_VERDICT).runSteps(7)).slice(3)).toEqual([
      'latched',
      'capable_limit',
      'not_escalated',
      'not_escalated escalate',
    ])
  })

  test('resets the latch when a new task starts', async () => {
    const { routing, runStep } = createRoutingHarness({ ...alwaysJudgeRoute, confirmations: 1 }, [
      ESCALATE_VERDICT,
      NO_ESCALATE_VERDICT,
    ])
    await runStep()
    routing.startTurn(CONTINUATION_MESSAGE)
    expect(await runStep()).toBe('escalated')
    routing.startTurn(EASY_MESSAGE)
    expect(await runStep()).toBe('not_escalated')
  })

  test.each(['auto', 'escalation'])(
    'a run without anomalies on %s calls no judge and does not read the transcript',
    async (type) => {
      const { routing, runStep, getJudgeCalls, getTranscript } = createRoutingHarness({ type }, ESCALATE_VERDICT)
      for (const result of [
        createReadEvent(),
        createEditEvent('1'),
        createMakeEvent('AssertionError'),
        createEditEvent('2'),
        createMakeEvent('5 passed'),
      ]) {
        await runStep()
        routing.recordToolResults([result])
      }
      await runStep()
      expect([getJudgeCalls(), getTranscript.mock.calls]).toEqual([[], []])
    },
  )

  test('judges a final reply after a failure only if the turn made a change', async () => {
    const { routing, state, runStep } = createRoutingHarness(
      { type: 'auto' },
      formatVerdict(true, { category: 'false_progress' }),
    )
    state.isFinal = true
    routing.recordToolResults([createMakeEvent('ValueError: row')])
    expect(await runStep()).toBe('easy_turn')
    routing.recordToolResults([createEditEvent()])
    routing.recordToolResults([createMakeEvent('AssertionError')])
    expect([await runStep(), await runStep()]).toEqual(['easy_turn escalate', 'escalated'])
  })
})

describe('loop detection on the `auto` route', () => {
  const createShellEvent = (command, output) => createToolEvent('execute_bash', { command }, output)
  const LOOPS = {
    'one failing command': () => [
      createShellEvent('python a.py', 'Traceback (most recent call last):\nValueError: bad'),
    ],
    'edits that never fix the test': (n) => [
      createEditEvent(`${n}`),
      createShellEvent('pytest', `AssertionError: 3 != 4\n1 failed in 0.${n}s`),
    ],
    'repeated reads of one file': () => [createReadEvent()],
    'a search that finds nothing': () => [createShellEvent('grep -r parse src', '')],
    'an edit and its revert': () => [createEditEvent('on'), createEditEvent('off')],
    'an edit that never applies': () => [
      { ...createEditEvent(), content: 'Error: the text was not found', isError: true },
    ],
    'a cycle of four reads': () => [
      createReadEvent('a'),
      createReadEvent('b'),
      createShellEvent('ls', 'a b'),
      createShellEvent('git status', 'clean'),
    ],
  }

  describe.each([
    ['a judge', ESCALATE_VERDICT],
    ['a judge that fails', 'hmm'],
  ])('with %s', (_name, judgeResponse) => {
    test.each(Object.keys(LOOPS))('escalates %s within 3 repetitions', async (name) => {
      const { routing, runStep } = createRoutingHarness({ type: 'auto' }, judgeResponse)
      for (const result of [0, 1, 2, 3].flatMap(LOOPS[name])) {
        if (!(await runStep()).endsWith('easy_turn')) break
        routing.recordToolResults([result])
      }
      expect(routing.selectTier().decision.tier).toBe('capable')
    })
  })

  test('polling stays on the efficient tier if the judge does not escalate', async () => {
    const { routing, runStep } = createRoutingHarness({ type: 'auto' }, NO_ESCALATE_VERDICT)
    for (let n = 0; n < 8; n++) {
      expect(await runStep()).toBe('easy_turn')
      routing.recordToolResults([createShellEvent('sleep 5; cat status', 'running')])
    }
  })
})

describe('advisor', () => {
  test('reviews at most `max_reviews` final replies per task', async () => {
    const { routing, state, runSteps, runStep } = createRoutingHarness(
      { type: 'advisor', max_reviews: 2 },
      REDO_VERDICT,
    )
    expect(await runStep()).toBe('advised')
    state.isFinal = true
    expect(await runSteps(3)).toEqual(['advised redo', 'redo redo', 'redo'])
    routing.startTurn(EASY_MESSAGE)
    expect(await runStep()).toBe('advised redo')
  })

  test('`gate_stall_turns` triggers one review, and `pattern` also matches non-final replies', async () => {
    expect(await createRoutingHarness({ type: 'advisor', gate_stall_turns: 2 }, REDO_VERDICT).runSteps(4)).toEqual([
      'advised',
      'advised redo',
      'redo',
      'advised',
    ])
    const route = { type: 'advisor', trigger: 'pattern', pattern: 'draft 2$' }
    expect(await createRoutingHarness(route, 'APPROVE').runSteps(2)).toEqual(['advised', 'advised approve'])
  })

  test('a `pattern` prone to catastrophic backtracking terminates', () => {
    const session = createTestRouteSession({ type: 'advisor', trigger: 'pattern', pattern: '^(\\w+\\s?)+ done$' })
    const text = 'I have changed the parser and its tests as you asked but one of them still fails'
    expect(session.reviewReply({ text, isFinal: true, isReplaceable: true })).toBeNull()
  })

  test('includes a rejected draft in the size of the next request', async () => {
    const { call, state, sentCalls, runExternalCall } = createRoutingHarness({ type: 'advisor' }, REDO_VERDICT)
    state.isFinal = true
    call.size = measureRequest({ messages: state.messages })
    await runExternalCall()
    expect(sentCalls.at(-1).request.messages).toHaveLength(3)
    expect(sentCalls.at(-1).size.tokenCount).toBe(measureRequest(sentCalls.at(-1).request).tokenCount)
  })

  test('skips the review until `gate_min_tool_results` is reached', async () => {
    const { routing, state, runStep } = createRoutingHarness({ type: 'advisor', gate_min_tool_results: 1 }, 'APPROVE')
    state.isFinal = true
    expect(await runStep()).toBe('advised')
    routing.recordToolResults([createReadEvent()])
    expect(await runStep()).toBe('advised approve')
  })

  test('failed reviews are refunded, open the circuit breaker, and disable reviews after 3 failures', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => vi.useRealTimers())
    const { state, runSteps } = createRoutingHarness({ type: 'advisor' }, 'hmm')
    state.isFinal = true
    expect(await runSteps(3)).toEqual(['advised failed', 'advised failed', 'advised'])
    vi.advanceTimersByTime(31_000)
    expect(await runSteps(1)).toEqual(['advised failed'])
    vi.advanceTimersByTime(600_000)
    expect(await runSteps(1)).toEqual(['advised'])
  })

  test('skips a judge in a disallowed zone without counting a failure', async () => {
    const zoneFailure = { finish: 'failed', error: { code: 'zone', message: 'Too far.' }, attempts: [{ code: 'zone' }] }
    const { state, runSteps } = createRoutingHarness({ type: 'advisor' }, [
      zoneFailure,
      zoneFailure,
      zoneFailure,
      zoneFailure,
      'APPROVE',
    ])
    state.isFinal = true
    expect(await runSteps(5)).toEqual([...Array(4).fill('advised'), 'advised approve'])
  })

  test('calls no judge if the tier is pinned or the judge tier is disabled', async () => {
    const pinnedHarness = createRoutingHarness({ type: 'advisor' }, REDO_VERDICT)
    pinnedHarness.call.routingInput.pins = { tier: 'efficient' }
    const disabledHarness = createRoutingHarness({ type: 'advisor' }, REDO_VERDICT, {
      settings: { tiers: { capable: { enabled: false } } },
    })
    for (const { state, runStep, getJudgeCalls } of [pinnedHarness, disabledHarness]) {
      state.isFinal = true
      await runStep()
      expect(getJudgeCalls()).toEqual([])
    }
  })

  test("truncates Korean input to fit the judge's context window", async () => {
    const { state, runStep, getJudgeCalls } = createRoutingHarness({ type: 'advisor' }, 'APPROVE', { window: 4096 })
    Object.assign(state, { isFinal: true, messages: [{ role: 'user', content: '안녕하세요 '.repeat(20_000) }] })
    await runStep()
    const { request } = getJudgeCalls()[0]
    expect(request).toMatchObject({ thinking: false, schema: { type: 'object' } })
    expect(Buffer.byteLength(JSON.stringify(request.messages)) / 3.5 + request.maxTokens).toBeLessThan(4096)
  })

  test('sends a separate prompt if the query does not fit after the cached prefix', async () => {
    const { state, runStep, getJudgeCalls } = createRoutingHarness({ type: 'advisor', judge: 'efficient' }, 'APPROVE', {
      window: 4096,
    })
    Object.assign(state, { isFinal: true, messages: [{ role: 'user', content: 'rules '.repeat(2000) }] })
    await runStep()
    expect(getJudgeCalls()[0].request.messages.map(({ role }) => role)).toEqual(['system', 'user'])
  })

  test('appends the query to the cached prefix if the judge is the serving model', async () => {
    const { state, runStep, getJudgeCalls } = createRoutingHarness({ type: 'advisor', judge: 'efficient' }, 'APPROVE')
    const messages = [{ role: 'system', content: 'rules '.repeat(2000) }, ...state.messages]
    Object.assign(state, { isFinal: true, messages })
    expect(await runStep()).toBe('advised approve')
    expect(getJudgeCalls()[0].request.messages).toEqual([
      messages[0],
      { role: 'user', content: expect.stringMatching(/^Fix it.*draft 1/s) },
    ])
  })
})

describe('classifier', () => {
  const createForecastJson = (p_solve) =>
    JSON.stringify({ crux: 'x', primary_rule: 'SUP-1', capability_boundary: 'supported', p_solve })

  test.each([
    ['every_request', 4],
    ['user_turn', 2],
    ['new_session', 1],
  ])('`classify_trigger` %s makes %i judge calls in two turns of two calls', async (classify_trigger, count) => {
    const { routing, runSteps, getJudgeCalls } = createRoutingHarness(
      { type: 'classifier', classify_trigger },
      createForecastJson(0.8),
    )
    await runSteps(2)
    routing.startTurn(CONTINUATION_MESSAGE)
    expect([await runSteps(2), getJudgeCalls().length]).toEqual([['likely_solved', 'likely_solved'], count])
  })

  test.each([
    [{ type: 'classifier' }, createForecastJson(0.2), 'capable'],
    [{ type: 'classifier' }, 'hmm', 'capable'],
    [{ type: 'stage', classifier: true }, createForecastJson(0.2), 'capable'],
    [{ type: 'stage', classifier: true }, 'hmm', 'efficient'],
  ])('route %j with judge response %s selects %s', async (route, judgeResponse, tier) => {
    const { runStep, sentCalls } = createRoutingHarness(route, judgeResponse)
    await runStep()
    expect(sentCalls.at(-1).target.tier).toBe(tier)
  })
})

describe('routeExternalCall', () => {
  test('does not wait for the escalation judge and applies its verdict to the next call', async () => {
    const deferredVerdict = Promise.withResolvers()
    const { runExternalCall, streamedTexts, recordedReviews } = createRoutingHarness(
      { type: 'escalation', judge_when: 'always', confirmations: 1 },
      [deferredVerdict.promise],
    )
    const { pendingReview } = await runExternalCall()
    expect(streamedTexts).toHaveLength(1)
    deferredVerdict.resolve(ESCALATE_VERDICT)
    await pendingReview
    expect([(await runExternalCall()).decision.reason, recordedReviews]).toEqual(['escalated', [{ latched: true }]])
  })

  test('discards a verdict that arrives after its task ended', async () => {
    const deferredVerdict = Promise.withResolvers()
    const { routing, runExternalCall } = createRoutingHarness(
      { type: 'escalation', judge_when: 'always', confirmations: 1 },
      [deferredVerdict.promise],
    )
    const { pendingReview } = await runExternalCall()
    routing.startTurn(EASY_MESSAGE)
    deferredVerdict.resolve(ESCALATE_VERDICT)
    await pendingReview
    expect(routing.selectTier().decision.tier).toBe('efficient')
  })

  test('streams only the reply that the advisor approved', async () => {
    const { state, runExternalCall, streamedTexts, sentCalls } = createRoutingHarness(
      { type: 'advisor', max_reviews: 2 },
      [REDO_VERDICT, 'APPROVE'],
    )
    state.isFinal = true
    expect([(await runExternalCall()).reply.text, streamedTexts]).toEqual(['draft 3', ['draft 3']])
    expect(sentCalls[2].request.messages.map(({ content }) => content)).toEqual([
      'Fix it',
      'draft 1',
      expect.stringContaining('Add a test.'),
    ])
    expect(state.messages).toHaveLength(1)
  })

  test('streams tool calls immediately and adds the advice to the next request only', async () => {
    const { runExternalCall, streamedTexts, sentCalls } = createRoutingHarness(
      { type: 'advisor', gate_stall_turns: 1 },
      REDO_VERDICT,
    )
    const { pendingReview } = await runExternalCall()
    expect(streamedTexts).toEqual(['draft 1'])
    await pendingReview
    await runExternalCall()
    await runExternalCall()
    expect(sentCalls.slice(-2).map(({ request }) => request.messages[0].content.includes('Add a test.'))).toEqual([
      true,
      false,
    ])
  })
})
