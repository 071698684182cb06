import type { Database } from './database.ts'

/** Stores route state per message in a separate table, so that it is not loaded into the renderer with the messages. */
export class RouteStateStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /** Inserts or replaces `state`. No-op if `messageId` no longer exists. */
  save(messageId: string, state: object): void {
    this.#database.run(
      'INSERT OR REPLACE INTO route_states (message_id, state) SELECT id, ? FROM messages WHERE id = ?',
      JSON.stringify(state),
      messageId,
    )
  }

  find<State>(messageId: string): State | null {
    const row = this.#database.get<{ state: string }>('SELECT state FROM route_states WHERE message_id = ?', messageId)
    return row ? JSON.parse(row.state) : null
  }
}
