import type { ServerLoad } from '../../../shared/endpoints/endpoint-state.ts'
import { type EndpointConnection, fetchOrThrow } from '../http-client.ts'
import { parsePrometheusSamples } from './prometheus.ts'

/** Metric names for vLLM, NIM (no `vllm:` prefix before 2.0), SGLang and llama.cpp. The first name present is used. */
const METRIC_NAMES = {
  running: [
    'vllm:num_requests_running',
    'num_requests_running',
    'sglang:num_running_reqs',
    'llamacpp:requests_processing',
  ],
  waiting: ['vllm:num_requests_waiting', 'num_requests_waiting', 'sglang:num_queue_reqs', 'llamacpp:requests_deferred'],
  /** Values are fractions from 0 to 1, including those named `_perc`. */
  cacheUse: [
    'vllm:kv_cache_usage_perc',
    'vllm:gpu_cache_usage_perc',
    'gpu_cache_usage_perc',
    'sglang:token_usage',
    'llamacpp:kv_cache_usage_ratio',
  ],
  generated: [
    'vllm:generation_tokens_total',
    'generation_tokens_total',
    'sglang:generation_tokens_total',
    'llamacpp:tokens_predicted_total',
  ],
}
const ALL_METRIC_NAMES = new Set(Object.values(METRIC_NAMES).flat())

export interface ServerMetrics extends ServerLoad {
  /** Tokens generated since the server started. */
  generatedTokenCount: number | null
}

/** Aggregates the samples of all engines of a server. Returns null if `text` has no running-requests metric. */
export function parseMetrics(text: string): ServerMetrics | null {
  const samples = parsePrometheusSamples(text, ALL_METRIC_NAMES)
  const reduceSamples = (names: string[], combine: (a: number, b: number) => number): number | null =>
    names
      .map((name) => samples.get(name))
      .find(Boolean)
      ?.reduce((a, b) => combine(a, b)) ?? null
  const sumSamples = (names: string[]): number | null => reduceSamples(names, (a, b) => a + b)
  const running = sumSamples(METRIC_NAMES.running)
  if (running === null) return null
  return {
    running,
    waiting: sumSamples(METRIC_NAMES.waiting) ?? 0,
    cacheUse: reduceSamples(METRIC_NAMES.cacheUse, Math.max),
    generatedTokenCount: sumSamples(METRIC_NAMES.generated),
  }
}

export async function fetchMetrics(
  { url: _, ...init }: EndpointConnection,
  metricsUrl: string,
): Promise<ServerMetrics | null> {
  return parseMetrics(await (await fetchOrThrow(metricsUrl, init)).text())
}
