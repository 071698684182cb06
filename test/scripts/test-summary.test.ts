import { expect, test } from 'vitest'
import { countVitestResults, summarizeResults } from '../../scripts/test-summary.js'

const createSuiteResult = (code, passed, failed = 0) => ({ name: 'unit', code, counts: { passed, failed, skipped: 1 } })

test('a test that belongs to the other Vitest suite is not counted as skipped', () => {
  const assertionResults = [
    { status: 'passed', tags: [] },
    { status: 'failed', tags: [] },
    { status: 'skipped', tags: [] },
    { status: 'skipped', tags: ['models'] },
  ]
  expect(countVitestResults({ testResults: [{ assertionResults }] }, false)).toEqual({
    passed: 1,
    failed: 1,
    skipped: 1,
  })
})

test('the total is the sum of all suites', () => {
  const { ok, text } = summarizeResults([createSuiteResult(0, 5), createSuiteResult(0, 2)])
  expect(ok).toBe(true)
  expect(text.split('\n').at(-1)).toBe('PASS: 7 passed, 0 failed, 2 skipped')
})

test.each([
  ['a test failed', createSuiteResult(1, 4, 1)],
  ['a file did not load', createSuiteResult(1, 4)],
  ['nothing ran', createSuiteResult(0, 0)],
  ['a runner left no report', { name: 'window', code: 1 }],
])('a run fails when %s', (_, result) => {
  const { ok, text } = summarizeResults([createSuiteResult(0, 5), result])
  expect(ok).toBe(false)
  expect(text).toContain('FAIL: ')
})
