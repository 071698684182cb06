// Usage: npm run build, then xvfb-run -a node bench/analytics.ts [DAYS] [LABELS]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import type { Reply } from '../src/main/dispatch/types.ts'
import { LabelBlockCache } from '../src/main/labels/analytics/label-block-cache.ts'
import { LabelRecorder } from '../src/main/labels/label-recorder.ts'
import { Database } from '../src/main/store/database.ts'
import type { Decision } from '../src/shared/routing/routing.ts'
import { launchApp } from '../test/support/electron.ts'
import { populateLabels } from '../test/support/fixtures/synthetic-labels.ts'
import { computePercentile } from './support/statistics.ts'

const [dayCount = 365, labelCount = 1_000_000] = process.argv.slice(2).map(Number)
const results: Record<string, { p50: number; p95: number }> = {}

function recordTimings(name: string, durationsMs: number[]): void {
  const getPercentile = (fraction: number): number => Number(computePercentile(durationsMs, fraction).toPrecision(3))
  results[name] = { p50: getPercentile(0.5), p95: getPercentile(0.95) }
}

function measureDuration(operation: () => void): number {
  const start = performance.now()
  operation()
  return performance.now() - start
}

/** Performs the label writes of one gateway request. */
function writeLabel(recorder: LabelRecorder): void {
  const id = crypto.randomUUID()
  const dimensions = { severity: 0, spinning: 0, exploring: 0, production: 0 } as const
  const choice = { route: 'auto', tier: 'efficient', source: 'difficulty', reason: 'easy_turn' } as const
  const decision: Decision = { id, ...choice, difficulty: 0.2, threshold: 0.5, score: 0, dimensions, ms: 0.1 }
  recorder.recordDecision(decision, { conversationId: id, turnId: id })
  recorder.recordReply(id, { pii: false, attempts: [], firstTokenMs: 100, durationMs: 900 } as unknown as Reply)
  recorder.recordToolSignals(id, { severity: 0, tests: 'none', repeat: false })
  recorder.recordTurnOutcome(id, 'completed')
}

/** Opens the Analytics page. Returns the ms from the click to the first frame that matches each selector. */
function measurePageOpen(page: Page): Promise<number[]> {
  return page.evaluate<number[]>(`(async () => {
    const openPage = (name) => [...document.querySelectorAll('nav[aria-label=Pages] button')].find((button) => button.textContent.includes(name)).click()
    const start = performance.now()
    openPage('Analytics')
    const durationsMs = []
    for (const selector of ['[aria-label=Rates]', '.recharts-bar-rectangle']) {
      do await new Promise(requestAnimationFrame)
      while (!document.querySelector(selector))
      durationsMs.push(performance.now() - start)
    }
    await new Promise((resolve) => setTimeout(resolve, 200))
    openPage('Chat')
    await new Promise((resolve) => setTimeout(resolve, 200))
    return durationsMs
  })()`)
}

const dataDirectory = mkdtempSync(join(tmpdir(), 'turnout-bench-'))
try {
  writeFileSync(join(dataDirectory, 'settings.yaml'), 'endpoints: {}\n')
  const database = new Database(join(dataDirectory, 'turnout.db'))
  populateLabels(database, labelCount, { days: dayCount })
  database.run(`UPDATE usage SET label = seq FROM labels WHERE purpose = 'judge' AND labels.at = usage.at`)
  recordTimings('packing every label, once', [measureDuration(() => new LabelBlockCache(database).getBlocks())])
  const recorder = new LabelRecorder(database, { ...console })
  recordTimings(
    'writing a label',
    Array.from({ length: 2000 }, () => measureDuration(() => writeLabel(recorder))),
  )
  new LabelBlockCache(database).getBlocks()
  database.close()

  const { app, page } = await launchApp({ dataDirectory })
  try {
    await page.waitForTimeout(8000)
    await app.evaluate(() => {
      const delay = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 })
      delay.enable()
      Object.assign(globalThis, { delay })
    })
    const openTimings: number[][] = []
    for (let round = 0; round < 7; round++) openTimings.push(await measurePageOpen(page))
    for (const [index, section] of ['figures', 'charts'].entries()) {
      const durationsMs = openTimings.map((timings) => timings[index] as number)
      recordTimings(`first opening: ${section}`, durationsMs.slice(0, 1))
      recordTimings(`later openings: ${section}`, durationsMs.slice(1))
    }
    const from = Date.now() - 6.5 * 86_400_000
    const filters = [
      {},
      { from },
      { role: 'code-worker' },
      { route: 'auto', origin: 'chat' },
      { from, model: 'dgx/coding' },
    ]
    const durationsMs: number[] = []
    for (const filter of [...filters, ...filters, ...filters]) {
      const start = performance.now()
      await page.evaluate(`turnout.call('labels.getSummary', ${JSON.stringify(filter)}).then(() => null)`)
      durationsMs.push(performance.now() - start)
    }
    recordTimings('a summary, over five filters', durationsMs)
    recordTimings('longest event loop delay of the main process', [await app.evaluate<number>('delay.max / 1e6')])
  } finally {
    await app.close()
  }
  console.log(`${labelCount} labels over ${dayCount} days, in ms`)
  console.table(results)
} finally {
  rmSync(dataDirectory, { recursive: true })
}
