import { expect, test } from 'vitest'
import { inferTierOutcomes } from '../../../src/main/learning/turn-outcome.ts'

const capableLabel = { served_tier: 'capable' }

test.each([
  ['an unrated turn', [{}], undefined],
  ['a failed call', [{ error: 'timeout', feedback: 'down' }], undefined],
  ['tests that fail and then pass', [{ next_tests: 'fail' }, { next_tests: 'pass' }, {}], [true, null]],
  ['a failing last test run', [{ next_tests: 'fail' }, {}], [false, null]],
  ['failing tests in a stopped turn', [{ next_tests: 'fail', outcome: 'stopped' }], undefined],
  ['negative feedback despite passing tests', [{ next_tests: 'pass', feedback: 'down' }], [false, null]],
  ['a complaint despite passing tests', [{ next_tests: 'pass', feedback: 'rejected' }], [false, null]],
  ['a complaint about the capable tier', [{ ...capableLabel, feedback: 'rejected' }], [null, false]],
  ['an approval', [{ advisor: 'approve' }], [true, null]],
  ['a redo', [{ advisor: 'redo' }, {}], [false, null]],
  ['a successful escalation', [{ latched: true }, { ...capableLabel, feedback: 'up' }], [false, true]],
  ['a turn that moved from the capable to the efficient tier', [capableLabel, { feedback: 'up' }], [null, true]],
  ['a retry on the efficient tier', [{ ...capableLabel, retried_on: 'efficient' }], [true, null]],
])('infers the tier outcomes of %s', (_, labels, expected) => {
  const observed = inferTierOutcomes(
    labels.map((label) => ({ served_tier: 'efficient', outcome: 'completed', ...label })),
  )
  expect(observed ? Object.values(observed.outcome) : undefined).toEqual(expected)
})
