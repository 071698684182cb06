import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { LabelBlockCache, listUnpackedBlocks } from '../../../src/main/labels/analytics/label-block-cache.ts'
import { getLabelPage } from '../../../src/main/labels/analytics/label-page.ts'
import { summarizeLabels } from '../../../src/main/labels/analytics/summary.ts'
import { buildFilterCondition } from '../../../src/main/labels/filter-condition.ts'
import { LabelRecorder } from '../../../src/main/labels/label-recorder.ts'
import { LabelReportClient } from '../../../src/main/labels/report-client.ts'
import { Database } from '../../../src/main/store/database.ts'
import { simulateThreshold } from '../../../src/shared/labels/threshold-simulation.ts'
import { populateLabels } from '../../support/fixtures/synthetic-labels.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const PRICING = {
  prices: { 'lab/small': { input: 1, output: 2 }, 'lab/large': { input: 10, output: 20 } },
  primaryModels: { efficient: 'lab/small', capable: 'lab/large' },
}

function openAnalytics(labelCount = 0) {
  const path = join(createTempDirectory(), 'turnout.db')
  const [writer, reader] = [new Database(path), new Database(path)]
  onTestFinished(() => [writer, reader].forEach((database) => void database.close()))
  populateLabels(writer, labelCount, { days: 20 })
  const blockCache = new LabelBlockCache(reader)
  const recorder = new LabelRecorder(writer, { warn: (text) => expect.fail(text) })
  const createReply = (tier) => ({
    served: { tier, endpoint: 'lab', model: tier === 'capable' ? 'large' : 'small', zone: 'device' },
    usage: { promptTokens: 1_000_000, completionTokens: 500_000 },
    durationMs: tier === 'capable' ? 5000 : 1000,
    firstTokenMs: 100,
    attempts: [],
    pii: false,
  })
  const recordCall = (id, difficulty, overrides = {}) => {
    const tier = difficulty > 0.5 ? 'capable' : 'efficient'
    const dimensions = { severity: 0, spinning: 0, exploring: 0, production: 0 }
    const reason = tier === 'capable' ? 'hard_turn' : 'easy_turn'
    const decision = {
      id,
      route: 'auto',
      tier,
      source: 'difficulty',
      reason,
      difficulty,
      threshold: 0.5,
      score: 0,
      dimensions,
      ms: 1,
    }
    recorder.recordDecision({ ...decision, ...overrides }, { conversationId: 'c', turnId: id })
    recorder.recordReply(id, createReply(tier))
  }
  const recordJudgeCall = (turnId = 'judged') =>
    recorder.recordUsage({
      ...createReply('efficient'),
      purpose: 'judge',
      conversationId: 'c',
      sessionId: null,
      turnId,
    })
  return {
    writer,
    blockCache,
    recorder,
    recordCall,
    recordJudgeCall,
    getSummary: (filter = {}, pricing = PRICING) => summarizeLabels(blockCache, filter, pricing),
  }
}

test('matches the SQL filter’s rows in totals and pages, for any filter', () => {
  const { writer, blockCache, getSummary } = openAnalytics(5000)
  const timestampArbitrary = fc.constantFrom(...writer.all('SELECT at FROM labels').map(({ at }) => at))
  const { choices } = getSummary()
  const filters = fc.record(
    {
      from: timestampArbitrary,
      to: timestampArbitrary,
      role: fc.constantFrom('nobody', ...choices.role),
      route: fc.constantFrom(...choices.route),
      model: fc.constantFrom(...choices.model),
      origin: fc.constantFrom('chat', 'gateway'),
    },
    { requiredKeys: [] },
  )
  const checkReportMatchesSql = (filter) => {
    const rows = writer.all(`SELECT * FROM labels WHERE ${buildFilterCondition(filter)} ORDER BY seq DESC`, filter)
    const capable = rows.filter((row) => row.served_tier === 'capable')
    const { decisions, facts, periods, cache } = getSummary(filter)
    expect(decisions).toBe(rows.length)
    expect(facts.capable).toBe(capable.length)
    expect(facts.discarded).toBe(rows.filter((row) => row.discarded).length)
    expect(cache.cached).toBe(rows.reduce((sum, row) => sum + row.cached_tokens, 0))
    for (const { from, to, decisions } of periods)
      expect(decisions).toBe(rows.filter(({ at }) => at >= from && at < to).length)
    const query = { filter, slice: { fact: 'capable' }, limit: 5 }
    const first = getLabelPage(blockCache, query)
    const second = first.next ? getLabelPage(blockCache, { ...query, before: first.next }).labels : []
    expect(first.total).toBe(capable.length)
    expect([...first.labels, ...second].map(({ decision }) => decision)).toEqual(
      capable.slice(0, 10).map(({ decision }) => decision),
    )
  }
  fc.assert(fc.property(filters, checkReportMatchesSql), { seed: 6, numRuns: 80, examples: [[{}]] })
})

test('reflects updates to packed labels in both existing and new block caches', () => {
  const { writer, blockCache, recorder, getSummary } = openAnalytics(4200)
  const { liked } = getSummary().facts
  expect(listUnpackedBlocks(writer)).toEqual([])
  const { turnId, labelCount } = writer.get(
    'SELECT turn AS turnId, count(*) AS labelCount FROM labels WHERE feedback IS NULL GROUP BY turn ORDER BY min(seq)',
  )
  recorder.recordUserFeedback(turnId, { feedback: 'up' })
  expect(listUnpackedBlocks(writer)).toEqual([0])
  expect(getSummary().facts.liked).toBe(liked + labelCount)
  expect(summarizeLabels(new LabelBlockCache(blockCache.database), {}, PRICING)).toEqual(getSummary())
  writer.run('DELETE FROM labels WHERE seq <= 10')
  expect(getSummary().decisions).toBe(4190)
})

test('attributes judge usage to its own turn when turns of one conversation overlap', () => {
  const { recordCall, recordJudgeCall, getSummary } = openAnalytics()
  recordJudgeCall('judged')
  recordCall('concurrent', 0.2)
  recordCall('judged', 0.2, { route: 'advisor' })
  expect(getSummary({ route: 'auto' }).savings.cost.judges).toBe(0)
  expect(getSummary({ route: 'advisor' }).savings.cost.judges).toBe(2)
})

test('attributes judge usage that is recorded after its turn has ended', () => {
  const { recordCall, recordJudgeCall, recorder, getSummary } = openAnalytics()
  recordCall('judged', 0.2, { route: 'advisor' })
  recorder.recordTurnOutcome('judged', 'stopped')
  recordJudgeCall('judged')
  expect(getSummary({ route: 'advisor' }).savings.cost.judges).toBe(2)
})

test('subtracts judge calls and discarded replies from savings, and filters judge usage by its label', () => {
  const { recordCall, recordJudgeCall, recorder, getSummary } = openAnalytics()
  recordCall('easy', 0.2)
  recordCall('hard', 0.9)
  expect(getSummary().savings).toMatchObject({
    cost: { baseline: 40, saved: 18 },
    ms: { baseline: 10_000, saved: 4000 },
  })
  recordJudgeCall()
  recordCall('judged', 0.2, { route: 'advisor' })
  recorder.recordReview('judged', { discarded: true })
  recordJudgeCall()
  recorder.recordTurnOutcome('judged', 'completed')
  expect(getSummary().savings.cost).toEqual({ baseline: 40, saved: 12, judges: 4 })
  expect(getSummary({ route: 'auto' }).savings.cost.judges).toBe(0)
  expect(getSummary({ route: 'advisor' }).savings.cost).toEqual({ baseline: 0, saved: -6, judges: 4 })
  recordJudgeCall()
  expect(getSummary().savings.cost.judges).toBe(6)
})

test('returns null savings when a price or speed measurement is missing', () => {
  const { recordCall, getSummary } = openAnalytics()
  recordCall('easy', 0.2)
  const { savings } = getSummary({}, { ...PRICING, prices: { 'lab/large': PRICING.prices['lab/large'] } })
  expect(savings).toMatchObject({ cost: null, ms: null, unpriced: ['lab/small'], tokens: { saved: 1_500_000 } })
})

test('reassigns only threshold-routed calls when simulating another threshold', () => {
  const { recordCall, getSummary } = openAnalytics()
  recordCall('easy', 0.2)
  recordCall('edge', 0.55)
  recordCall('pinned', 0.52, { reason: 'pinned_tier', source: 'override' })
  expect(simulateThreshold(getSummary(), 0.5)).toMatchObject({ served: { efficient: 1, capable: 2 }, cost: 42 })
  expect(simulateThreshold(getSummary(), 0.54).moved.efficient).toBe(0)
  expect(simulateThreshold(getSummary(), 0.55)).toMatchObject({ served: { efficient: 2, capable: 1 }, cost: 24 })
  expect(simulateThreshold(getSummary(), 0.1)).toMatchObject({ served: { efficient: 0, capable: 3 }, cost: 60 })
})

test('summarizes an empty database in the worker, and includes later writes', async () => {
  const { writer, recordCall } = openAnalytics()
  const reportClient = new LabelReportClient(writer)
  onTestFinished(() => reportClient.close())
  const getSummary = () => reportClient.runQuery((worker) => worker.getSummary({}, PRICING))
  expect(await getSummary()).toMatchObject({ stored: 0, periods: [] })
  recordCall('easy', 0.2)
  expect(await getSummary()).toMatchObject({ stored: 1, facts: { efficient: 1 } })
})
