import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import type { Attachment, QueuedMessage } from '../../shared/chat/conversation.ts'
import { isProcessAlive } from '../platform/processes/process-alive.ts'
import type { Database } from './database.ts'

const HEARTBEAT_INTERVAL_MS = 2000
/** Measured with the observer's monotonic clock, because all wall-clock heartbeats appear stale after system sleep. */
const HEARTBEAT_TIMEOUT_MS = 30_000

interface Lease {
  turnId: string
  conversationId: string
  /** Text of the queued user message, or null once it has been added to the timeline. */
  text: string | null
}

interface LeaseRow extends Lease {
  owner: string
  host: string
  pid: number
  heartbeat: number
}

/**
 * Serializes the turns of a conversation across processes: the turn with the oldest lease runs and the others are
 * queued.
 */
export class LeaseStore {
  readonly #database: Database
  readonly #ownerId = randomUUID()
  #observedHeartbeats = new Map<string, { heartbeat: number; observedAt: number }>()

  constructor(database: Database) {
    this.#database = database
  }

  requestLease({ turnId, conversationId, text }: Lease, attachments: readonly Attachment[] = []): void {
    this.#database.run(
      `INSERT INTO leases (turn_id, conversation_id, owner, host, pid, heartbeat_at, text, attachments)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      turnId,
      conversationId,
      this.#ownerId,
      hostname(),
      process.pid,
      Date.now(),
      text,
      JSON.stringify(attachments),
    )
  }

  /** Returns the id of the turn with the oldest lease in the conversation, or null if there is no lease. */
  getHolderTurnId(conversationId: string): string | null {
    const sql = 'SELECT turn_id AS turnId FROM leases WHERE conversation_id = ? ORDER BY seq LIMIT 1'
    return this.#database.get<{ turnId: string }>(sql, conversationId)?.turnId ?? null
  }

  listQueuedMessages(conversationId: string): QueuedMessage[] {
    const sql = `SELECT turn_id AS turn, text, attachments FROM leases
      WHERE conversation_id = ? AND text IS NOT NULL ORDER BY seq`
    return this.#database
      .all<Record<keyof QueuedMessage, string>>(sql, conversationId)
      .map((row) => ({ ...row, attachments: JSON.parse(row.attachments) }))
  }

  markStarted(turnId: string): void {
    this.#database.run('UPDATE leases SET text = NULL WHERE turn_id = ?', turnId)
  }

  releaseLease(turnId: string): void {
    this.#database.run('DELETE FROM leases WHERE turn_id = ?', turnId)
  }

  /** Asks the owners of the conversation's running and queued turns to stop them. */
  requestStop(conversationId: string): void {
    this.#database.run('UPDATE leases SET stop_asked = 1 WHERE conversation_id = ?', conversationId)
  }

  /**
   * Updates the heartbeat. Returns false if another process has requested a stop or released the lease as abandoned.
   */
  renewLease(turnId: string): boolean {
    const sql = 'SELECT heartbeat_at AS heartbeatAt FROM leases WHERE turn_id = ? AND NOT stop_asked'
    const lease = this.#database.get<{ heartbeatAt: number }>(sql, turnId)
    if (lease && Math.abs(Date.now() - lease.heartbeatAt) >= HEARTBEAT_INTERVAL_MS) {
      this.#database.run('UPDATE leases SET heartbeat_at = ? WHERE turn_id = ?', Date.now(), turnId)
    }
    return lease !== undefined
  }

  /**
   * Returns other owners' leases whose process has exited or whose heartbeat has not changed for
   * `HEARTBEAT_TIMEOUT_MS`.
   */
  findAbandonedLeases(now: number = performance.now()): Lease[] {
    const rows = this.#database.all<LeaseRow>(
      `SELECT turn_id AS turnId, conversation_id AS conversationId, text, owner, host, pid, heartbeat_at AS heartbeat
       FROM leases WHERE owner != ? ORDER BY seq`,
      this.#ownerId,
    )
    const previousObservations = this.#observedHeartbeats
    this.#observedHeartbeats = new Map()
    return rows.filter(({ turnId, heartbeat, host, pid }) => {
      const previous = previousObservations.get(turnId)
      const observation = previous?.heartbeat === heartbeat ? previous : { heartbeat, observedAt: now }
      this.#observedHeartbeats.set(turnId, observation)
      return now - observation.observedAt > HEARTBEAT_TIMEOUT_MS || (host === hostname() && !isProcessAlive(pid))
    })
  }
}
