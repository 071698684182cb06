import type { SpeedTestResult } from '../../shared/endpoints/endpoint-state.ts'
import type { ModelId } from '../../shared/endpoints/models.ts'
import { computeTokensPerSecond } from '../endpoints/metrics/stats-collector.ts'
import type { Dispatch } from './types.ts'

/** Enough tokens for a stable rate, and under 30 seconds on a slow laptop. */
const MAX_REPLY_TOKENS = 96
/** A large model may take minutes to load. */
const TIMEOUT_MINUTES = 10

/** Measures first-token latency and throughput of `model` with one short reply, without failover. */
export async function testSpeed(dispatch: Dispatch, model: ModelId): Promise<SpeedTestResult> {
  const content = 'Write a long story about a railway junction.'
  const reply = await dispatch.send({
    purpose: 'speed_test',
    target: { model },
    request: { messages: [{ role: 'user', content }], maxTokens: MAX_REPLY_TOKENS, thinking: false },
    maxZone: 'cloud',
    conversationId: null,
    sessionId: null,
    signal: AbortSignal.timeout(TIMEOUT_MINUTES * 60_000),
  })
  // A reasoning-only reply has `error` set, but its `usage` is still valid for timing.
  if (reply.error && !reply.usage) throw new Error(reply.error.message)
  if (reply.firstTokenMs === null) throw new Error(`${model} did not reply in ${TIMEOUT_MINUTES} minutes.`)
  return { firstTokenMs: reply.firstTokenMs, tokensPerSecond: computeTokensPerSecond(reply) }
}
