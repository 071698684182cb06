import type { TurnOutcome } from '../../shared/chat/conversation.ts'
import type { Label } from '../../shared/labels/labels.ts'
import type { AdvisorVerdict, Decision, NextSignals, RoleChoice } from '../../shared/routing/routing.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Reply, UsageRecord } from '../dispatch/types.ts'
import type { Logger } from '../platform/logger.ts'
import type { Database } from '../store/database.ts'

/** The conversation, turn and message that a decision belongs to. */
export interface DecisionContext {
  conversationId: string
  turnId: string
  taskNumber?: number
  /** The assistant message and its role assignment. Both are undefined for a gateway call. */
  messageId?: string
  roleChoice?: RoleChoice
}

/**
 * Inserts a label for each decision and updates it with later outcomes. Write errors are logged and never fail a turn.
 */
export class LabelRecorder {
  readonly #database: Database
  readonly #log: Logger
  /** Ids of turns with judge usage that is not yet attributed to a label. */
  readonly #unattributedJudgeTurns = new Set<string>()
  readonly #batchMs: number | undefined
  #pendingWrites: (() => void)[] = []
  #timer: NodeJS.Timeout | undefined

  /**
   * When `batchMs` is set, writes are buffered for that long and committed in one transaction. The owner must call
   * `flush` before exit.
   */
  constructor(database: Database, log: Logger, batchMs?: number) {
    this.#batchMs = batchMs
    this.#database = database
    this.#log = log
  }

  recordDecision(
    decision: Decision,
    { conversationId, turnId, taskNumber, messageId, roleChoice }: DecisionContext,
  ): void {
    const { route, tier, source, reason, difficulty, threshold, score, dimensions, ms } = decision
    this.#insertRow('labels', {
      decision: decision.id,
      at: Date.now(),
      origin: messageId === undefined ? 'gateway' : 'chat',
      conversation: conversationId,
      task: taskNumber,
      turn: turnId,
      message: messageId,
      route,
      tier,
      source,
      reason,
      difficulty,
      threshold,
      score,
      ...dimensions,
      ms,
      role: roleChoice?.role,
      role_source: roleChoice?.source,
      role_probability: roleChoice?.ranking.find(({ role }) => role === roleChoice.role)?.probability,
      role_ms: roleChoice?.ms,
    })
    this.#attributeJudgeUsage(turnId)
    // Flush right after the request is sent, so that a crash doesn't lose the decision.
    if (this.#batchMs !== undefined) setImmediate(() => this.flush())
  }

  recordReply(decisionId: string, reply: Reply): void {
    this.#updateLabels('decision', decisionId, {
      pii: reply.pii,
      served_tier: reply.served?.tier ?? null,
      endpoint: reply.served?.endpoint ?? null,
      model: reply.served?.model ?? null,
      zone: reply.served?.zone ?? null,
      fallbacks: reply.attempts.length,
      error: reply.error?.code ?? null,
      ...toTokenColumns(reply),
      first_token_ms: reply.firstTokenMs,
      duration_ms: reply.durationMs,
    })
  }

  /** Records the signals extracted from the tool results of the decision's reply. */
  recordToolSignals(decisionId: string, { severity, tests, repeat }: NextSignals): void {
    this.#updateLabels('decision', decisionId, { next_severity: severity, next_tests: tests, next_repeat: repeat })
  }

  /** Records a judge's review of the decision's reply. */
  recordReview(decisionId: string, review: { advisor?: AdvisorVerdict; latched?: boolean; discarded?: boolean }): void {
    if (Object.keys(review).length > 0) this.#updateLabels('decision', decisionId, review)
  }

  /** Also propagates `latched` to every label of the turn, because a latch applies to the entire turn. */
  recordTurnOutcome(turnId: string, outcome: TurnOutcome): void {
    this.#enqueueStatement(
      'UPDATE labels SET outcome = ?, latched = (SELECT max(latched) FROM labels WHERE turn = ?) WHERE turn = ?',
      [outcome, turnId, turnId],
    )
    this.#attributeJudgeUsage(turnId)
  }

  recordUserFeedback(turnId: string, feedback: Partial<Pick<Label, 'feedback' | 'rerouted_to' | 'retried_on'>>): void {
    this.#updateLabels('turn', turnId, feedback)
  }

  /** Labels the turn as `rejected`, unless the user rated it or no model replied in it. */
  recordRejection(turnId: string): void {
    this.#enqueueStatement(
      `UPDATE labels SET feedback = 'rejected' WHERE turn = ? AND feedback IS NULL
       AND EXISTS (SELECT 1 FROM labels WHERE turn = ? AND model IS NOT NULL)`,
      [turnId, turnId],
    )
  }

  clearRejection(turnId: string): void {
    this.#enqueueStatement("UPDATE labels SET feedback = NULL WHERE turn = ? AND feedback = 'rejected'", [turnId])
  }

  recordUsage(record: UsageRecord): void {
    this.#insertRow('usage', {
      at: Date.now(),
      purpose: record.purpose,
      conversation_id: record.conversationId,
      session_id: record.sessionId,
      turn_id: record.turnId,
      tier: record.served.tier,
      endpoint: record.served.endpoint,
      model: record.served.model,
      ...toTokenColumns(record),
      duration_ms: record.durationMs,
    })
    const { purpose, turnId } = record
    if (purpose !== 'judge' || turnId === null) return
    this.#enqueueWrite(() => this.#unattributedJudgeTurns.add(turnId))
    // A gateway judge can finish after its turn has ended, when no later decision or outcome would attribute it.
    this.#attributeJudgeUsage(turnId, { onlyIfEnded: true })
  }

  /**
   * Marks gateway turns left open by a crash as `interrupted`. A process that is still running one overwrites the
   * outcome later.
   */
  closeInterruptedGatewayTurns(): void {
    this.#enqueueStatement("UPDATE labels SET outcome = 'interrupted' WHERE origin = 'gateway' AND outcome IS NULL", [])
  }

  /** Commits the pending writes. If the database is locked, they stay queued. */
  flush(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.#pendingWrites.length === 0) return
    this.#tryWrite(() => {
      this.#database.transaction(() => {
        for (const write of this.#pendingWrites) this.#tryWrite(write)
      })
      this.#pendingWrites = []
    })
  }

  /**
   * Attributes pending judge usage to the turn's newest label. Judges run before a decision or after a reply, so this
   * is called at both points.
   */
  #attributeJudgeUsage(turnId: string, { onlyIfEnded = false } = {}): void {
    this.#enqueueWrite(() => {
      if (!this.#unattributedJudgeTurns.has(turnId)) return
      const label = this.#database.get<{ seq: number; outcome: string | null }>(
        'SELECT seq, outcome FROM labels WHERE turn = ? ORDER BY seq DESC LIMIT 1',
        turnId,
      )
      if (!label || (onlyIfEnded && label.outcome === null)) return
      this.#unattributedJudgeTurns.delete(turnId)
      this.#database.run(
        "UPDATE usage SET label = ? WHERE purpose = 'judge' AND label IS NULL AND turn_id = ?",
        label.seq,
        turnId,
      )
    })
  }

  #insertRow(table: 'labels' | 'usage', row: Record<string, unknown>): void {
    this.#enqueueWrite(() => {
      const columns = Object.keys(row)
      this.#runStatement(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`, Object.values(row))
    })
  }

  #updateLabels(key: 'decision' | 'turn', id: string, changes: Partial<Label>): void {
    this.#enqueueWrite(() => {
      const columns = Object.keys(changes).map((column) => `${column} = ?`)
      this.#runStatement(`UPDATE labels SET ${columns} WHERE ${key} = ?`, [...Object.values(changes), id])
    })
  }

  #enqueueStatement(sql: string, values: unknown[]): void {
    this.#enqueueWrite(() => this.#runStatement(sql, values))
  }

  #runStatement(sql: string, values: unknown[]): void {
    this.#database.run(sql, ...values.map((value) => (typeof value === 'boolean' ? Number(value) : value)))
  }

  #enqueueWrite(write: () => void): void {
    if (this.#batchMs === undefined) this.#tryWrite(write)
    else {
      this.#pendingWrites.push(write)
      this.#timer ??= setTimeout(() => this.flush(), this.#batchMs)
    }
  }

  #tryWrite(write: () => void): void {
    try {
      write()
    } catch (error) {
      this.#log.warn(`Couldn't write a label to "${this.#database.path}": ${getErrorMessage(error)}`)
    }
  }
}

function toTokenColumns({
  usage,
}: Pick<Reply, 'usage'>): Pick<Label, 'prompt_tokens' | 'completion_tokens' | 'cached_tokens'> {
  return {
    prompt_tokens: usage?.promptTokens ?? null,
    completion_tokens: usage?.completionTokens ?? null,
    cached_tokens: usage?.cachedTokens ?? null,
  }
}
