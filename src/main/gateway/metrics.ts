import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { GatewayCall } from '../../shared/gateway/gateway-call.ts'

const DURATION_BUCKETS_SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300]
/** Bounds each counter's label cardinality, because clients control the names of pinned models. */
const MAX_SERIES = 2000

/** A counter that adds to its unlabelled series for any label set beyond the first `MAX_SERIES`. */
class BoundedCounter<LabelName extends string> {
  readonly #counter: Counter
  readonly #seriesKeys = new Set<string>()

  constructor(registry: Registry, name: string, help: string, labelNames: LabelName[]) {
    this.#counter = new Counter({ name, help, labelNames, registers: [registry] })
  }

  add(labels: Record<LabelName, string>, amount: number): void {
    const key = Object.values(labels).join('\n')
    if (this.#seriesKeys.size < MAX_SERIES) this.#seriesKeys.add(key)
    this.#counter.inc(this.#seriesKeys.has(key) ? labels : {}, amount)
  }
}

/** Aggregates the calls of one gateway into Prometheus metrics. */
export class GatewayMetrics {
  readonly registry = new Registry()
  readonly #runningCallIds = new Set<string>()
  readonly #callCounter = new BoundedCounter(this.registry, 'turnout_calls_total', 'Number of finished calls.', [
    'api',
    'route',
    'tier',
    'model',
    'status',
    'error',
  ])
  readonly #tokenCounter = new BoundedCounter(
    this.registry,
    'turnout_tokens_total',
    'Number of tokens, as reported by the model servers.',
    ['tier', 'model', 'kind'],
  )
  readonly #durationHistogram = new Histogram({
    name: 'turnout_call_seconds',
    help: 'Time from receiving a request to the end of its reply, in seconds.',
    buckets: DURATION_BUCKETS_SECONDS,
    registers: [this.registry],
  })

  constructor() {
    this.#registerGauge('turnout_calls_running', 'Number of calls in progress.', () => this.#runningCallIds.size)
    this.#registerGauge('process_resident_memory_bytes', 'Resident memory size in bytes.', process.memoryUsage.rss)
  }

  recordCall(call: GatewayCall): void {
    const { id, api, status } = call
    if (status === 'running') {
      this.#runningCallIds.add(id)
      return
    }
    this.#runningCallIds.delete(id)
    const [tier, model, error] = [call.tier ?? '', call.model ?? '', call.error ?? '']
    // A refused call's `route` is unvalidated client input.
    this.#callCounter.add({ api, route: error === 'refused' ? '' : call.route, tier, model, status, error }, 1)
    this.#recordTokens({ tier, model, kind: 'prompt' }, call.promptTokens ?? 0)
    this.#recordTokens({ tier, model, kind: 'completion' }, call.completionTokens ?? 0)
    this.#durationHistogram.observe((call.durationMs ?? 0) / 1000)
  }

  /** `tokenCount` comes from the model server, and `Counter.inc` throws if it is negative or not finite. */
  #recordTokens(labels: Record<'tier' | 'model' | 'kind', string>, tokenCount: number): void {
    if (Number.isFinite(tokenCount) && tokenCount > 0) this.#tokenCounter.add(labels, tokenCount)
  }

  /** `getValue` is called once per scrape. */
  #registerGauge(name: string, help: string, getValue: () => number): void {
    const gauge: Gauge = new Gauge({ name, help, registers: [this.registry], collect: () => gauge.set(getValue()) })
  }
}
