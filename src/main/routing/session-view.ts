import { hash } from 'node:crypto'
import type { Tier } from '../../shared/endpoints/models.ts'
import type { SessionView } from '../../shared/routing/route-strategy.ts'
import type { ToolSignals } from '../../shared/routing/routing.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import type { RouteState } from './route-state.ts'
import { computeSignals, createSignalHistory, type SignalHistory } from './signals/signal-history.ts'

/** Servers evict an idle prefix after a few minutes; Ollama unloads the model after 5. */
const PROMPT_CACHE_TTL_MS = 5 * 60_000
const EMPTY_SIGNAL_HISTORY = createSignalHistory()

/** Exposes a `RouteState` to a strategy. */
export class RouteStateView implements SessionView {
  readonly #state: RouteState
  readonly #tiers: Settings['tiers']
  /** A `SignalHistory` is immutable, so its identity is the cache key. */
  #signalCache: { history: SignalHistory; signals: ToolSignals } | null = null

  constructor(state: RouteState, tiers: Settings['tiers']) {
    this.#state = state
    this.#tiers = tiers
  }

  get task(): SessionView['task'] {
    return this.#state.task
  }

  get turn(): SessionView['turn'] {
    return this.#state.turn
  }

  get signals(): ToolSignals {
    const history = this.#state.smallTalk ? EMPTY_SIGNAL_HISTORY : this.#state.turn.signalHistory
    if (this.#signalCache?.history !== history) this.#signalCache = { history, signals: computeSignals(history) }
    return this.#signalCache.signals
  }

  get lastTier(): Tier | null {
    return this.#state.lastTier
  }

  get compacted(): boolean {
    return this.#state.compacted
  }

  isTierEnabled(tier: Tier): boolean {
    return this.#tiers[tier].enabled
  }

  getWarmTokenCount(tier: Tier): number {
    const cacheEntry = this.#state.promptCache[tier]
    return cacheEntry && Date.now() - cacheEntry.timestamp < PROMPT_CACHE_TTL_MS ? cacheEntry.tokenCount : 0
  }

  isCurrentState(strategyState: unknown): boolean {
    return this.#state.task.strategy.state === strategyState
  }

  resetRepeatCount(): void {
    this.#state.turn.repeatCount = 0
  }

  computeSha256(text: string, encoding: 'base64' | 'hex'): string {
    return hash('sha256', text, encoding)
  }
}
