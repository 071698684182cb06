import type { ApprovalGrant, GrantCoverage } from '../../shared/chat/prompts.ts'
import type { Database } from './database.ts'

export class GrantStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  add(coverage: GrantCoverage, conversationId: string | null): void {
    this.#database.run(
      `INSERT INTO grants (conversation_id, kind, subject, origin, workspace, created_at)
       VALUES (@conversationId, @kind, @subject, @origin, @workspace, @now)`,
      { ...coverage, conversationId, now: Date.now() },
    )
  }

  hasGrant(coverage: GrantCoverage, conversationId: string): boolean {
    const row = this.#database.get(
      `SELECT 1 FROM grants
       WHERE (conversation_id IS NULL OR conversation_id = @conversationId)
         AND kind = @kind AND subject = @subject AND origin = @origin AND workspace IS @workspace`,
      { ...coverage, conversationId },
    )
    return row !== undefined
  }

  list(): ApprovalGrant[] {
    return this.#database.all<ApprovalGrant>(
      `SELECT grants.id, conversation_id AS conversation, kind, subject, origin, grants.workspace,
              grants.created_at AS createdAt
       FROM grants LEFT JOIN conversations ON conversations.id = conversation_id
       WHERE deleted_at IS NULL ORDER BY grants.id DESC`,
    )
  }

  revoke(id: number): void {
    this.#database.run('DELETE FROM grants WHERE id = ?', id)
  }
}
