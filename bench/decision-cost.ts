/**
 * Measures routing decision latency over a 1,000-step run and on 10 MB tool events. Usage: `node
 * bench/decision-cost.ts`.
 */

import { RouteSession } from '../src/main/routing/route-session.ts'
import { classifyToolResult } from '../src/main/routing/signals/classify-tool-result.ts'
import type { ToolEvent } from '../src/main/routing/signals/types.ts'
import { parseSettings } from '../src/main/settings/settings-file.ts'
import { computePercentile } from './support/statistics.ts'

const STEP_COUNT = 1000
const RUN_COUNT = 100
const WARM_UP_RUN_COUNT = 3
const settings = parseSettings('')

function createBashEvent(command: string, content: string): ToolEvent {
  return { name: 'bash', arguments: JSON.stringify({ command }), content }
}

/** Cycles through five tool events with unique results of up to 5 kB, so steps 10 and 1,000 have the same workload. */
function createStepEvent(step: number): ToolEvent {
  const name = step.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)))
  const source = `def ${name}(rows):\n    raise ValueError("no rows")\n`.repeat(100)
  const log = `tests/test_${name}.py::test_rows PASSED [ 50%]\n`.repeat(100)
  return [
    createBashEvent(
      'python -m pytest -v | tail -200',
      `${log}E   AssertionError: ${name}\n1 failed, 100 passed in 2.1s`,
    ),
    { name: 'read', arguments: JSON.stringify({ path: `${name}.py` }), content: source },
    createBashEvent(`cd src && grep -rn ${name} .`, source),
    { name: 'edit', arguments: JSON.stringify({ path: `${name}.py`, old: source, new: '' }), content: 'Edited.' },
    createBashEvent(`python ${name}.py`, `${name}: done\n[Exit code 0]`),
  ][step % 5] as ToolEvent
}

function measureDuration(operation: () => unknown): number {
  const start = performance.now()
  operation()
  return performance.now() - start
}

const events = Array.from({ length: STEP_COUNT }, (_, index) => createStepEvent(index + 1))
const roundMs = (ms: number): number => Number(ms.toFixed(3))
const results: Record<string, object> = {}
for (const route of ['auto', 'stage']) {
  const runs = Array.from({ length: WARM_UP_RUN_COUNT + RUN_COUNT }, () => {
    const session = new RouteSession(settings, route)
    session.startTurn({ difficulty: 0.2, continuation: false })
    return events.map((event) => measureDuration(() => [session.recordToolResults([event]), session.selectTier()]))
  }).slice(WARM_UP_RUN_COUNT)
  const getStepMedian = (step: number): number =>
    computePercentile(
      runs.flatMap((run) => run[step - 1] ?? []),
      0.5,
    )
  results[route] = {
    'p50 ms': roundMs(computePercentile(runs.flat(), 0.5)),
    'p99 ms': roundMs(computePercentile(runs.flat(), 0.99)),
    'step 10 ms': roundMs(getStepMedian(10)),
    'step 1,000 ms': roundMs(getStepMedian(STEP_COUNT)),
  }
}
console.table(results)

const REPEATED_PATTERNS = [
  'a',
  ' ',
  '1',
  'error',
  'error\n',
  'exit code ',
  '1 failed ',
  '/a',
  '"',
  '\\',
  'a|',
  '<<a\n',
  '\u001b[',
]
const largeInputResults = REPEATED_PATTERNS.map((pattern) => {
  const text = pattern.repeat(10_000_000 / pattern.length)
  const [outputMs, commandMs] = [createBashEvent('make', text), createBashEvent(text, 'done')].map((event) =>
    measureDuration(() => classifyToolResult(event)),
  )
  return {
    '10 MB of': pattern,
    'as output, ms': Math.round(outputMs ?? 0),
    'as command, ms': Math.round(commandMs ?? 0),
  }
})
console.table(largeInputResults)
