import { LRUCache } from 'lru-cache'
import { type ModelId, splitModelId } from '../../shared/endpoints/models.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import type { Candidate } from './candidates.ts'
import type { Call } from './types.ts'

/** After this interval, the server has probably evicted the session's prompt cache. */
const AFFINITY_TTL_MS = 60 * 60_000
const MAX_AFFINITY_ENTRIES = 10_000

type Caller = Pick<Call, 'conversationId' | 'sessionId' | 'externalCaller'>

/** The sessions of a stored conversation share a prompt prefix, so they also share a replica. */
function getAffinityKey({ conversationId, sessionId, externalCaller }: Caller, id: ModelId): string | null {
  if (sessionId === null) return null
  const isStoredConversation = conversationId !== null && !externalCaller
  return JSON.stringify([conversationId, isStoredConversation ? null : sessionId, splitModelId(id).model])
}

/**
 * Balances calls across replicas: adjacent candidates with the same tier, zone and model name. Tracks load and
 * `Retry-After` deadlines per model in this process.
 */
export class ReplicaBalancer {
  readonly #registry: EndpointRegistry
  readonly #activeCallCounts = new Map<ModelId, number>()
  readonly #busyUntil = new Map<ModelId, number>()
  readonly #affinity = new LRUCache<string, ModelId>({ max: MAX_AFFINITY_ENTRIES, ttl: AFFINITY_TTL_MS })

  constructor(registry: EndpointRegistry) {
    this.#registry = registry
  }

  /** Sorts each replica set by session affinity, then by load, then by settings order. */
  orderCandidates(candidates: readonly Candidate[], caller: Caller): Candidate[] {
    const replicaSets: Candidate[][] = []
    for (const candidate of candidates) {
      const currentSet = replicaSets.at(-1)
      if (currentSet?.[0] && this.#getReplicaKey(currentSet[0]) === this.#getReplicaKey(candidate))
        currentSet.push(candidate)
      else replicaSets.push([candidate])
    }
    const getCost = ({ id }: Candidate): number =>
      this.#affinity.get(getAffinityKey(caller, id) ?? '') === id ? -1 : this.#getLoad(id)
    return replicaSets.flatMap((replicaSet) => replicaSet.sort((a, b) => getCost(a) - getCost(b)))
  }

  /**
   * Counts `operation` as an active call on `id` before the first await, so concurrent calls are spread across
   * replicas.
   */
  async trackCall<Result>(id: ModelId, operation: () => Promise<Result>): Promise<Result> {
    this.#activeCallCounts.set(id, (this.#activeCallCounts.get(id) ?? 0) + 1)
    try {
      return await operation()
    } finally {
      const remainingCount = (this.#activeCallCounts.get(id) ?? 1) - 1
      if (remainingCount > 0) this.#activeCallCounts.set(id, remainingCount)
      else this.#activeCallCounts.delete(id)
    }
  }

  /** Counts only calls from this process. */
  hasActiveCall(id: ModelId): boolean {
    return this.#activeCallCounts.has(id)
  }

  recordAffinity(id: ModelId, caller: Caller): void {
    const key = getAffinityKey(caller, id)
    if (key) this.#affinity.set(key, id)
  }

  recordRetryAfter(id: ModelId, delayMs: number): void {
    this.#busyUntil.set(id, performance.now() + delayMs)
  }

  /** Returns the remaining `Retry-After` delay for `id`, or 0 if there is none. */
  getRetryDelayMs(id: ModelId): number {
    const remainingMs = Math.ceil((this.#busyUntil.get(id) ?? 0) - performance.now())
    if (remainingMs <= 0) this.#busyUntil.delete(id)
    return Math.max(0, remainingMs)
  }

  #getReplicaKey({ id, tier }: Candidate): string {
    const { endpoint, model } = splitModelId(id)
    return `${tier} ${this.#registry.getEndpoint(endpoint)?.state.zone} ${model}`
  }

  /** The server's queue length includes other clients' requests but may be stale, so use the larger count. */
  #getLoad(id: ModelId): number {
    return Math.max(
      this.#activeCallCounts.get(id) ?? 0,
      this.#registry.getEndpoint(splitModelId(id).endpoint)?.pollQueueLength() ?? 0,
    )
  }
}
