/** Summarizes a test run from the JSON reports of Vitest and Playwright. */

/** Counts the tests with the `models` tag, or those without it. Vitest reports the filtered-out tests as skipped. */
export function countVitestResults({ testResults }, hasModelsTag) {
  const tests = testResults.flatMap(({ assertionResults }) => assertionResults)
  const countTests = (status) => tests.filter((test) => test.status === status).length
  const skippedTests = tests.filter(
    ({ status, tags }) => !['passed', 'failed'].includes(status) && tags.includes('models') === hasModelsTag,
  )
  return { passed: countTests('passed'), failed: countTests('failed'), skipped: skippedTests.length }
}

export function countPlaywrightResults({ stats }) {
  return { passed: stats.expected, failed: stats.unexpected + stats.flaky, skipped: stats.skipped }
}

/** `ok` requires each suite to exit with code 0 and pass at least one test, since a load error fails no test. */
export function summarizeResults(results) {
  const total = { passed: 0, failed: 0, skipped: 0 }
  const formatCounts = ({ passed, failed, skipped }) => `${passed} passed, ${failed} failed, ${skipped} skipped`
  let ok = true
  const lines = results.map(({ name, code, counts }) => {
    ok &&= code === 0 && counts?.passed > 0 && counts.failed === 0
    if (!counts) return `${name} tests: did not run (exit code ${code})`
    for (const key of Object.keys(total)) total[key] += counts[key]
    const note = code !== 0 && counts.failed === 0 ? ', with an error outside the tests (see above)' : ''
    return `${name} tests: ${formatCounts(counts)}${note}`
  })
  return { ok, text: [...lines, `${ok ? 'PASS' : 'FAIL'}: ${formatCounts(total)}`].join('\n') }
}
