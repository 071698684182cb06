import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { classifyToolResult } from '../../../../src/main/routing/signals/classify-tool-result.ts'
import { iterateRunEvents } from '../../../../src/main/routing/signals/openai-messages.ts'
import {
  appendToolStep,
  computeNextSignals,
  computeSignals,
  createSignalHistory,
} from '../../../../src/main/routing/signals/signal-history.ts'

const classifyMakeOutput = (content) => classifyToolResult({ name: 'bash', arguments: '{"command":"make"}', content })
const classifySuccessfulCall = (name) => classifyToolResult({ name, arguments: '{}', content: 'done' })
const [READ, EDIT, PLAN] = ['read', 'edit', 'todo'].map(classifySuccessfulCall)
const [NO_OUTPUT, HARD_FAILURE, SOFT_FAILURE, PASS] = ['', 'AssertionError', 'exit code 2', '5 passed, 0 failed'].map(
  classifyMakeOutput,
)
const buildHistory = (...steps) =>
  steps.reduce((history, step) => appendToolStep(history, [step].flat()), createSignalHistory())

test.each([
  [[], 0, {}],
  [[READ, READ, READ], 0, {}],
  [[READ, READ, READ, READ], 0.462, { exploring: 1 }],
  [[NO_OUTPUT, NO_OUTPUT, NO_OUTPUT, PLAN], 0.462, { exploring: 1 }],
  [[EDIT, EDIT, EDIT, EDIT], -0.462, { production: 1 }],
  [[READ, READ, READ, EDIT], -0.165, { production: 1 / 3 }],
  [[SOFT_FAILURE, SOFT_FAILURE], 0.211, { severity: 0.3, repeatedFailure: false }],
  [[NO_OUTPUT, NO_OUTPUT, NO_OUTPUT, SOFT_FAILURE], 0.613, { spinning: 1 }],
  [[READ, READ, READ, HARD_FAILURE], 0.762, { severity: 0.7, exploring: 1 }],
  [[READ, READ, EDIT, HARD_FAILURE], 0.245, { production: 0.5 }],
  [[HARD_FAILURE, NO_OUTPUT, NO_OUTPUT, NO_OUTPUT], 0.462, { severity: 0, spinning: 1 }],
  [[classifyMakeOutput('out of memory')], 0.613, { severity: 1, anomaly: 'critical' }],
  [
    [classifyMakeOutput('ValueError: row 12'), EDIT, classifyMakeOutput('ValueError: row 97')],
    0,
    { repeatedFailure: true },
  ],
  [[HARD_FAILURE, EDIT, PASS], 0, { testsPassed: true }],
  [[HARD_FAILURE, HARD_FAILURE, PASS], 0.462, { testsPassed: true, repeatedFailure: false }],
  [[PASS, HARD_FAILURE], 0.462, { testsPassed: false }],
  [[PASS, classifyMakeOutput('3 passed, 1 failed')], 0, { testsPassed: false }],
  [[[HARD_FAILURE, HARD_FAILURE]], 0.462, { repeatedFailure: false, anomaly: null }],
  [[HARD_FAILURE, HARD_FAILURE, READ], 0.462, { repeatedFailure: true, anomaly: null }],
])('computes the expected signals for step sequence %#', (steps, score, signals) => {
  expect(computeSignals(buildHistory(...steps))).toMatchObject({ score: expect.closeTo(score, 3), ...signals })
})

test('`computeNextSignals` summarizes exactly the results of one reply', () => {
  expect(computeNextSignals(buildHistory(HARD_FAILURE, READ, READ, READ), [HARD_FAILURE, READ, READ, READ])).toEqual({
    severity: 0.7,
    tests: 'none',
    repeat: true,
  })
  expect(computeNextSignals(buildHistory(HARD_FAILURE), [PASS])).toEqual({ severity: 0, tests: 'pass', repeat: false })
  expect(computeNextSignals(buildHistory(PASS), [classifyMakeOutput('1 failed')]).tests).toBe('fail')
})

test('the history is bounded in size, round-trips through JSON and is never mutated', () => {
  const result = fc.oneof(
    fc.constantFrom(READ, EDIT, HARD_FAILURE, PASS),
    fc.string().map((text) => classifyMakeOutput(`ValueError: ${text}`)),
    fc.string().map((content) => classifyToolResult({ name: 'edit', arguments: '{}', content })),
  )
  fc.assert(
    fc.property(fc.array(fc.array(result), { minLength: 40, maxLength: 80 }), (steps) => {
      let history = createSignalHistory()
      for (const step of steps) {
        const serialized = JSON.stringify(history)
        const next = appendToolStep(history, step)
        expect(appendToolStep(JSON.parse(serialized), step)).toEqual(next)
        expect(JSON.stringify(history)).toBe(serialized)
        expect(serialized.length).toBeLessThan(2000)
        history = next
      }
    }),
    { seed: 1, numRuns: 20 },
  )
})

describe('model-generated trajectories', () => {
  const loadTrajectories = (name) =>
    readFileSync(new URL(`../../../fixtures/trajectories/${name}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  const detectAnomalies = (messages) => {
    const steps = [...iterateRunEvents(messages)].flatMap((event) =>
      event.type === 'step' ? [event.events.map(classifyToolResult)] : [],
    )
    return steps.map((_, index) => computeSignals(buildHistory(...steps.slice(0, index + 1))).anomaly)
  }

  // `stepsPerIteration` is the number of steps in one loop iteration.
  test.each(loadTrajectories('looping'))(
    'detects the loop in $id within 3 iterations and again afterward',
    ({ messages, round: stepsPerIteration, trouble: expectedAnomaly }) => {
      const anomalies = detectAnomalies(messages)
      expect(anomalies.slice(0, stepsPerIteration).filter(Boolean)).toEqual([])
      expect(anomalies.slice(0, 3 * stepsPerIteration)).toContain(expectedAnomaly)
      expect(anomalies.slice(3 * stepsPerIteration)).toContain(expectedAnomaly)
    },
  )

  test.each(loadTrajectories('healthy'))('detects no anomaly in $id', ({ messages }) => {
    expect(new Set(detectAnomalies(messages))).toEqual(new Set([null]))
  })
})
