import { randomUUID } from 'node:crypto'
import type {
  Conversation,
  ConversationListChanges,
  ConversationSummary,
  Pins,
} from '../../shared/chat/conversation.ts'
import type { ConversationParameters } from '../../shared/settings/generation-parameters.ts'
import type { Database } from './database.ts'

/** Time during which a deleted conversation can be restored before it is purged. */
export const UNDO_TIMEOUT_MS = 60_000

interface ConversationRow extends Omit<Conversation, 'pins' | 'autoRole'> {
  pins: string
  autoRole: number | null
}

type SummaryRow = Omit<ConversationSummary, 'running' | 'pinned'> & { running: number; pinned: number }

const SELECT_SUMMARY = `SELECT id, title, updated_at AS updatedAt, pinned,
  id IN (SELECT conversation_id FROM leases) AS running FROM conversations WHERE deleted_at IS NULL`

function toSummary(row: SummaryRow): ConversationSummary {
  return { ...row, running: row.running === 1, pinned: row.pinned === 1 }
}

type ConversationChanges = {
  [Key in 'title' | 'pins' | 'autoRole' | 'draft' | 'head' | 'workspace']?: Conversation[Key] | undefined
}

export class ConversationStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  create(pins: Pins = {}, workspace: string | null = null): Conversation {
    const id = randomUUID()
    const now = Date.now()
    this.#database.run(
      'INSERT INTO conversations (id, created_at, updated_at, pins, workspace) VALUES (?, ?, ?, ?, ?)',
      id,
      now,
      now,
      JSON.stringify(pins),
      workspace,
    )
    return this.get(id)
  }

  find(id: string): Conversation | null {
    const row = this.#database.get<ConversationRow>(
      `SELECT id, title, updated_at AS updatedAt, head_id AS head, pins, auto_role AS autoRole, draft, workspace
       FROM conversations WHERE id = ? AND deleted_at IS NULL`,
      id,
    )
    if (!row) return null
    return { ...row, pins: JSON.parse(row.pins), autoRole: row.autoRole === null ? null : row.autoRole === 1 }
  }

  get(id: string): Conversation {
    const conversation = this.find(id)
    if (!conversation) throw new Error(`There is no conversation "${id}".`)
    return conversation
  }

  /**
   * Returns pinned conversations first, each group ordered by `updatedAt` descending. A `limit` of -1 means no limit.
   */
  list(limit = -1): ConversationSummary[] {
    const sql = `${SELECT_SUMMARY} ORDER BY pinned DESC, updated_at DESC LIMIT ?`
    return this.#database.all<SummaryRow>(sql, limit).map(toSummary)
  }

  /** Returns the list changes made by any process after `sinceRevision`. Revision 0 returns the full list. */
  getChangesSince(sinceRevision: number): ConversationListChanges {
    // Read the revision before the rows, so that a concurrent change is reported twice instead of being missed.
    const revision =
      this.#database.get<{ latest: number | null }>('SELECT max(revision) AS latest FROM list_changes')?.latest ?? 0
    if (sinceRevision === 0) return { revision, staleIds: [], upserted: this.list() }
    const changedIdsSql = 'SELECT conversation_id AS id FROM list_changes WHERE revision > ?'
    return {
      revision,
      staleIds: this.#database.all<{ id: string }>(changedIdsSql, sinceRevision).map(({ id }) => id),
      upserted: this.#database
        .all<SummaryRow>(`${SELECT_SUMMARY} AND id IN (${changedIdsSql})`, sinceRevision)
        .map(toSummary),
    }
  }

  setPinned(id: string, pinned: boolean): void {
    this.#database.run('UPDATE conversations SET pinned = ? WHERE id = ?', Number(pinned), this.get(id).id)
  }

  /** Returns an empty object if conversation `id` does not exist. */
  getParameters(id: string): ConversationParameters {
    const row = this.#database.get<{ parameters: string }>('SELECT parameters FROM conversations WHERE id = ?', id)
    return row ? JSON.parse(row.parameters) : {}
  }

  /** Replaces all parameters of conversation `id`. */
  setParameters(id: string, parameters: ConversationParameters): void {
    const sql = 'UPDATE conversations SET parameters = ? WHERE id = ?'
    this.#database.run(sql, JSON.stringify(parameters), this.get(id).id)
  }

  /** Returns up to `limit` distinct workspace paths, most recently used first. */
  listRecentWorkspaces(limit: number): string[] {
    const sql = `SELECT workspace FROM conversations WHERE workspace IS NOT NULL AND deleted_at IS NULL
      GROUP BY workspace ORDER BY max(updated_at) DESC LIMIT ?`
    return this.#database.all<{ workspace: string }>(sql, limit).map(({ workspace }) => workspace)
  }

  update(id: string, changes: ConversationChanges): Conversation {
    return this.#database.transaction(() => {
      const definedEntries = Object.entries(changes).filter(([, value]) => value !== undefined)
      const updated: Conversation = { ...this.get(id), ...Object.fromEntries(definedEntries) }
      this.#database.run(
        'UPDATE conversations SET title = ?, pins = ?, auto_role = ?, draft = ?, workspace = ?, head_id = ? WHERE id = ?',
        updated.title,
        JSON.stringify(updated.pins),
        updated.autoRole === null ? null : Number(updated.autoRole),
        updated.draft,
        updated.workspace,
        updated.head,
        id,
      )
      return updated
    })
  }

  /** Appends `text` to the draft. Used to recover a queued message whose turn never started. */
  appendToDraft(id: string, text: string): void {
    this.#database.run(
      `UPDATE conversations SET draft = iif(draft = '', @text, draft || char(10, 10) || @text) WHERE id = @id`,
      { id, text },
    )
  }

  delete(id: string): void {
    this.#database.run('UPDATE conversations SET deleted_at = ? WHERE id = ?', Date.now(), id)
  }

  restore(id: string): void {
    const sql = 'UPDATE conversations SET deleted_at = NULL WHERE id = ? AND (deleted_at IS NULL OR deleted_at >= ?)'
    // Read the clock while holding the write lock, because another process may start purging during the wait for the
    // lock.
    if (this.#database.transaction(() => this.#database.run(sql, id, Date.now() - UNDO_TIMEOUT_MS)) === 0) {
      throw new Error(`Cannot restore the conversation: the undo timeout of ${UNDO_TIMEOUT_MS / 1000} s has expired.`)
    }
  }
}
