import { LRUCache } from 'lru-cache'
import type { ModelId } from '../../shared/endpoints/models.ts'
import type { RequestSize } from '../llm/token-estimates.ts'
import type { Call } from './types.ts'

const MAX_RATIOS = 10_000
/** In shorter prompts, chat template overhead would distort the ratio. */
const MIN_SAMPLE_TOKENS = 200
/** Reported-to-estimated ratios outside this range are ignored, because some servers exclude cached tokens. */
const PLAUSIBLE_RATIO = { min: 0.5, max: 4 }
/** Weight of the newest sample in a model's exponential moving average. */
const SMOOTHING_FACTOR = 0.3

export interface TokenEstimate {
  expected: number
  /** Used to reject oversized requests. Ignores ratios above 1, because they were measured on different text. */
  lowerBound: number
}

type Caller = Pick<Call, 'conversationId' | 'sessionId'>

/**
 * Token ratios vary little for ASCII but severalfold for other scripts, so keys include a bucket of
 * `size.nonAsciiRatio`.
 */
function getRatioKeys(
  model: ModelId,
  { conversationId, sessionId }: Caller,
  size: RequestSize,
): { modelKey: string; sessionKey: string } {
  const modelKey = `${Math.round(size.nonAsciiRatio * 4)} ${model}`
  return { modelKey, sessionKey: `${conversationId} ${sessionId} ${modelKey}` }
}

/**
 * Scales token estimates by each model's reported usage: the session's ratio if known, else the model's average for the
 * same non-ASCII bucket.
 */
export class TokenCalibration {
  readonly #ratios = new LRUCache<string, number>({ max: MAX_RATIOS })

  estimateTokens(model: ModelId, caller: Caller, size: RequestSize): TokenEstimate {
    const { modelKey, sessionKey } = getRatioKeys(model, caller, size)
    const ratio = this.#ratios.get(sessionKey) ?? this.#ratios.get(modelKey) ?? 1
    return { expected: Math.ceil(size.tokenCount * ratio), lowerBound: Math.ceil(size.tokenCount * Math.min(ratio, 1)) }
  }

  recordUsage(model: ModelId, caller: Caller, size: RequestSize, reportedTokens: number): void {
    const ratio = reportedTokens / size.tokenCount
    if (
      size.imageCount > 0 ||
      size.tokenCount < MIN_SAMPLE_TOKENS ||
      ratio < PLAUSIBLE_RATIO.min ||
      ratio > PLAUSIBLE_RATIO.max
    )
      return
    const { modelKey, sessionKey } = getRatioKeys(model, caller, size)
    const averageRatio = this.#ratios.get(modelKey) ?? 1
    this.#ratios.set(modelKey, averageRatio + SMOOTHING_FACTOR * (ratio - averageRatio))
    if (caller.sessionId !== null) this.#ratios.set(sessionKey, ratio)
  }
}
