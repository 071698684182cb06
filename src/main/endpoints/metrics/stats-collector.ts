import type { EndpointStats } from '../../../shared/endpoints/endpoint-state.ts'
import type { TokenUsage } from '../../../shared/endpoints/models.ts'
import type { ServerMetrics } from './server-metrics.ts'

export interface ReplyTiming {
  firstTokenMs: number | null
  durationMs: number
  usage: TokenUsage | null
}

/** A sample is reused for `MIN_SCRAPE_INTERVAL_MS` and expires after `METRICS_TTL_MS`. */
const MIN_SCRAPE_INTERVAL_MS = 1000
const METRICS_TTL_MS = 5000
/** Background scraping continues for this long after `pollQueueLength` was last called. */
const SCRAPE_IDLE_TIMEOUT_MS = 60_000
/** Retry interval for a server without metrics, which can only enable them by restarting. */
const NO_METRICS_RETRY_MS = 30_000
/** With fewer completion tokens, network latency dominates the measured rate. */
const MIN_COMPLETION_TOKENS = 8
const REPLY_HISTORY_SIZE = 9

/** Computes the rate after the first token, which excludes model loading and prefill time. */
export function computeTokensPerSecond({ firstTokenMs, durationMs, usage }: ReplyTiming): number | null {
  if (firstTokenMs === null || !usage || usage.completionTokens < MIN_COMPLETION_TOKENS || durationMs <= firstTokenMs)
    return null
  return ((usage.completionTokens - 1) * 1000) / (durationMs - firstTokenMs)
}

function computeMedian(values: (number | null)[]): number | null {
  const sortedValues = values.filter((value) => value !== null).sort((a, b) => a - b)
  return sortedValues[Math.floor(sortedValues.length / 2)] ?? null
}

/** Collects latency, throughput and load statistics for one endpoint. Scrapes the server's metrics only on demand. */
export class EndpointStatsCollector {
  latencyMs: number | null = null
  readonly #fetchMetrics: () => Promise<ServerMetrics | null>
  readonly #getTime: () => number
  #replies: ReplyTiming[] = []
  #lastSample: { timestamp: number; metrics: ServerMetrics | null; throughput: number | null } | null = null
  #pendingScrape: Promise<void> | null = null
  #queriedAt = Number.NEGATIVE_INFINITY

  /** `fetchMetrics` resolves to null if the server exposes no metrics, and rejects if the request fails. */
  constructor(fetchMetrics: () => Promise<ServerMetrics | null>, getTime: () => number = Date.now) {
    this.#fetchMetrics = fetchMetrics
    this.#getTime = getTime
  }

  /** Returns the last known queue length, and starts a background scrape if the sample is stale. */
  pollQueueLength(): number | null {
    this.#queriedAt = this.#getTime()
    void this.#refreshMetrics()
    const metrics = this.#currentMetrics
    return metrics && metrics.running + metrics.waiting
  }

  recordReply({ firstTokenMs, durationMs, usage }: ReplyTiming): void {
    if (firstTokenMs === null) return
    this.#replies = [...this.#replies, { firstTokenMs, durationMs, usage }].slice(-REPLY_HISTORY_SIZE)
  }

  /** Called on each health check. Scrapes if `pollQueueLength` was called within `SCRAPE_IDLE_TIMEOUT_MS`. */
  refreshIfQueried(): void {
    if (this.#getTime() - this.#queriedAt < SCRAPE_IDLE_TIMEOUT_MS) void this.#refreshMetrics()
  }

  async getStats(): Promise<EndpointStats> {
    await this.#refreshMetrics()
    const metrics = this.#currentMetrics
    return {
      latencyMs: this.latencyMs,
      firstTokenMs: computeMedian(this.#replies.map(({ firstTokenMs }) => firstTokenMs)),
      tokensPerSecond: computeMedian(this.#replies.map(computeTokensPerSecond)),
      load: metrics && { running: metrics.running, waiting: metrics.waiting, cacheUse: metrics.cacheUse },
      throughput: metrics && (this.#lastSample?.throughput ?? null),
    }
  }

  get #currentMetrics(): ServerMetrics | null {
    return this.#lastSample && this.#getTime() - this.#lastSample.timestamp < METRICS_TTL_MS
      ? this.#lastSample.metrics
      : null
  }

  async #refreshMetrics(): Promise<void> {
    if (
      this.#lastSample &&
      this.#getTime() - this.#lastSample.timestamp <
        (this.#lastSample.metrics ? MIN_SCRAPE_INTERVAL_MS : NO_METRICS_RETRY_MS)
    )
      return
    this.#pendingScrape ??= this.#fetchMetrics()
      .then((metrics) => this.#recordSample(metrics))
      // Ignore scrape errors: the health check reports an unreachable server, and the last sample expires.
      .catch(() => {})
      .finally(() => {
        this.#pendingScrape = null
      })
    await this.#pendingScrape
  }

  #recordSample(metrics: ServerMetrics | null): void {
    const timestamp = this.#getTime()
    const tokenDelta =
      (metrics?.generatedTokenCount ?? Number.NaN) - (this.#currentMetrics?.generatedTokenCount ?? Number.NaN)
    // `tokenDelta` is negative after a server restart resets the counter.
    const throughput =
      this.#lastSample && tokenDelta >= 0 ? (tokenDelta * 1000) / (timestamp - this.#lastSample.timestamp) : null
    this.#lastSample = { timestamp, metrics, throughput }
  }
}
