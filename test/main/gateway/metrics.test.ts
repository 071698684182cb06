import { expect, it } from 'vitest'
import { GatewayMetrics } from '../../../src/main/gateway/metrics.ts'

const COMPLETED_CALL = {
  id: 'a',
  api: 'chat',
  route: 'auto',
  status: 'completed',
  error: null,
  tier: 'efficient',
  model: 'box/small',
  promptTokens: 9,
  completionTokens: 2,
  durationMs: 250,
}

function createMetrics(callOverrides) {
  const metrics = new GatewayMetrics()
  for (const overrides of callOverrides) metrics.recordCall({ ...COMPLETED_CALL, ...overrides })
  return metrics
}

async function scrapeSamples({ registry }, namePrefix) {
  return (await registry.metrics()).split('\n').filter((line) => line.startsWith(namePrefix))
}

it('counts a call as running until it finishes, then records its tokens and duration', async () => {
  const metrics = createMetrics([{ status: 'running' }, { status: 'running' }])
  expect(await scrapeSamples(metrics, 'turnout_calls_')).toEqual(['turnout_calls_running 1'])
  metrics.recordCall(COMPLETED_CALL)
  expect(await scrapeSamples(metrics, 'turnout_')).toEqual(
    expect.arrayContaining([
      'turnout_calls_running 0',
      'turnout_tokens_total{tier="efficient",model="box/small",kind="prompt"} 9',
      'turnout_tokens_total{tier="efficient",model="box/small",kind="completion"} 2',
      'turnout_call_seconds_bucket{le="0.1"} 0',
      'turnout_call_seconds_bucket{le="0.25"} 1',
      'turnout_call_seconds_sum 0.25',
    ]),
  )
})

it('does not share series between gateways', async () => {
  const [usedMetrics, unusedMetrics] = [createMetrics([{}]), createMetrics([])]
  expect(await scrapeSamples(usedMetrics, 'turnout_calls_total')).toHaveLength(1)
  expect(await scrapeSamples(unusedMetrics, 'turnout_calls_total')).toEqual([])
})

it('adds label sets beyond the first 2,000 to one unlabelled series', async () => {
  const calls = Array.from({ length: 2005 }, (_, index) => ({ model: `box/${index}` }))
  const samples = await scrapeSamples(createMetrics([...calls, calls[0]]), 'turnout_calls_total')
  expect(samples).toHaveLength(2001)
  expect(samples[0]).toMatch(/model="box\/0".* 2$/)
  expect(samples.at(-1)).toBe('turnout_calls_total 5')
})

it('escapes label values, and omits the route of a refused call', async () => {
  const metrics = createMetrics([{ route: 'secret', status: 'failed', error: 'refused', tier: null, model: 'a"\\\nb' }])
  expect(await scrapeSamples(metrics, 'turnout_calls_total')).toEqual([
    String.raw`turnout_calls_total{api="chat",route="",tier="",model="a\"\\\nb",status="failed",error="refused"} 1`,
  ])
})

it('ignores a negative or infinite token count', async () => {
  const metrics = createMetrics([{ promptTokens: -1, completionTokens: Infinity }])
  expect(await scrapeSamples(metrics, 'turnout_tokens_total')).toEqual([])
  expect(await scrapeSamples(metrics, 'turnout_calls_total')).toHaveLength(1)
})
