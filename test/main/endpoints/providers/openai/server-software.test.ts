/** Software detection, metrics and error mapping for OpenAI-compatible servers. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fetchOrThrow } from '../../../../../src/main/endpoints/http-client.ts'
import { parseMetrics } from '../../../../../src/main/endpoints/metrics/server-metrics.ts'
import { EndpointStatsCollector } from '../../../../../src/main/endpoints/metrics/stats-collector.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../../../support/endpoint-registry.ts'
import { startHttpServer } from '../../../../support/http.ts'

const createModelListRoute = (fields) => ({ '/v1/models': { data: [{ id: 'model', ...fields }] } })
const formatMetrics = (running, waiting, cache) =>
  `# HELP ${running} Requests\n${running}{model="a } b"} 2.0\n${waiting} 3\n${cache}{engine="0"} 0.25\n`
const vllmMetrics = formatMetrics('vllm:num_requests_running', 'vllm:num_requests_waiting', 'vllm:kv_cache_usage_perc')

async function createHarness(options) {
  const server = await startTestServer({ kind: 'openai', ...options })
  const app = openTestRegistry({
    endpoints: { dgx: toEndpointSettings(server) },
    tiers: { efficient: { models: ['dgx/model'] } },
  })
  await app.registry.refreshEndpoints()
  return { ...app, server, endpoint: app.registry.getEndpoint('dgx') }
}

test.each(
  Object.entries({
    vLLM: { ...createModelListRoute({ owned_by: 'vllm', max_model_len: 4096 }), '/metrics': vllmMetrics },
    NIM: {
      ...createModelListRoute({ owned_by: 'vllm', max_model_len: 4096 }),
      '/v1/health/ready': {},
      '/v1/metrics': vllmMetrics,
    },
    SGLang: {
      ...createModelListRoute({ owned_by: 'sglang', max_model_len: 4096 }),
      '/metrics': formatMetrics('sglang:num_running_reqs', 'sglang:num_queue_reqs', 'sglang:token_usage'),
    },
    'llama.cpp': {
      ...createModelListRoute({ owned_by: 'llamacpp', meta: { n_ctx: 4096, n_ctx_train: 8192 } }),
      '/metrics': formatMetrics(
        'llamacpp:requests_processing',
        'llamacpp:requests_deferred',
        'llamacpp:kv_cache_usage_ratio',
      ),
    },
  }),
)('detects %s and reads its context window and load', async (software, pages) => {
  const { endpoint } = await createHarness({ pages })
  expect(endpoint.state).toMatchObject({ software, models: [{ name: 'model', window: 4096 }] })
  expect((await endpoint.getStats()).load).toEqual({ running: 2, waiting: 3, cacheUse: 0.25 })
})

test('requests only `/v1/models` from an unidentified server', async () => {
  const { endpoint, server } = await createHarness({})
  expect((await endpoint.getStats()).load).toBeNull()
  expect(server.hits.map(({ path }) => path)).toEqual(['/v1/models'])
})

test('omits tools when the llama.cpp template does not support them', async () => {
  const pages = {
    ...createModelListRoute({ owned_by: 'llamacpp' }),
    '/props': { chat_template_caps: { supports_tools: false } },
  }
  const { sendRequest, server } = await createHarness({ pages })
  const tools = [{ name: 'read', description: 'Reads', parameters: {} }]
  expect((await sendRequest({ request: { messages: [{ role: 'user', content: 'Hi' }], tools } })).finish).toBe('stop')
  expect(server.requests[0].body.tools).toBeUndefined()
})

test.each([
  "This model's maximum context length is 512 tokens. However, your request has 900 input tokens.",
  'max_tokens=900 cannot be greater than max_model_len=512',
  "The input (900 tokens) is longer than the model's context length (512 tokens).",
  "Requested token count exceeds the model's maximum context length of 512 tokens.",
  'Input length (900 tokens) exceeds the maximum allowed length (506 tokens).',
  'request (900 tokens) exceeds the available context size (512 tokens)',
  'Your input exceeds the context window of this model.',
])('maps “%s” to `overflow`', async (error) => {
  const { sendRequest } = await createHarness({ reply: () => ({ status: 400, error }) })
  expect((await sendRequest()).error?.code).toBe('overflow')
})

test('retries without `max_tokens` when it exceeds the context window', async () => {
  const errorResponse = { status: 400, error: "'max_tokens' or 'max_completion_tokens' is too large: 500." }
  const { sendRequest } = await createHarness({ reply: ({ body }) => (body.max_tokens ? errorResponse : 'Fits') })
  expect((await sendRequest({ request: { messages: [{ role: 'user', content: 'Hi' }], maxTokens: 500 } })).text).toBe(
    'Fits',
  )
})

test.each([
  [{ 'retry-after': '120' }, 120_000],
  [{ 'retry-after': 'Mon, 01 Jan 2024 00:00:30 GMT', date: 'Mon, 01 Jan 2024 00:00:00 GMT' }, 30_000],
  [{ 'retry-after': 'soon' }, undefined],
])('parses %o as a retry delay of %s ms', async (headers, retryAfterMs) => {
  const url = await startHttpServer((_, response) => response.writeHead(503, headers).end('The request queue is full.'))
  await expect(fetchOrThrow(url, {})).rejects.toMatchObject({ retryAfterMs })
})

test('sums the samples of all engines for arbitrary label values', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.string(), fc.nat(999)), { minLength: 1 }), (engines) => {
      const lines = engines.map(([label, count]) => `vllm:num_requests_running{m=${JSON.stringify(label)}} ${count}.0`)
      expect(parseMetrics(lines.join('\r\n'))?.running).toBe(engines.reduce((sum, [, count]) => sum + count, 0))
    }),
    { seed: 1 },
  )
})

test('computes throughput from the token counter, and returns null after a counter reset', async () => {
  let now = 0
  const tokenCounts = [100, 300, 5]
  const collector = new EndpointStatsCollector(
    async () => ({ running: 1, waiting: 0, cacheUse: null, generatedTokenCount: tokenCounts.shift() }),
    () => now,
  )
  for (const expectedRate of [null, 100, null]) {
    expect((await collector.getStats()).throughput).toBe(expectedRate)
    now += 2000
  }
})
