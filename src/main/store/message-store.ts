import type { Message } from '../../shared/chat/conversation.ts'
import type { Database } from './database.ts'

interface MessageRow {
  id: string
  conversation: string
  parent: string | null
  turn: string
  kind: Message['kind']
  role: string
  session: string
  createdAt: number
  text: string
  status: string | null
  reasoning: string | null
  /** JSON object of the fields specific to `kind`. */
  details: string
}

const SELECT_MESSAGES = `SELECT id, conversation_id AS conversation, parent_id AS parent, turn_id AS turn, kind, role,
  session_id AS session, created_at AS createdAt, text, status, reasoning, details FROM messages`

const INSERT_MESSAGES = `INSERT INTO messages (seq, id, conversation_id, parent_id, turn_id, kind, role, session_id, created_at,
  text, status, reasoning, details)`
const FIELDS = 'id conversation parent turn kind role session createdAt text status reasoning details'.split(' ')
const INSERT_NEWEST = `${INSERT_MESSAGES} VALUES (max(0, coalesce((SELECT max(seq) FROM messages), 0)) + 1,
  ${FIELDS.map((name) => `@${name}`)})`
const INSERT_BATCH = `${INSERT_MESSAGES} SELECT ${['seq', ...FIELDS].map((name) => `value ->> '${name}'`)} FROM jsonb_each(?)`

/**
 * Search results are ordered by `seq`, so imported messages get negative values, with one range per hour of
 * `updatedAt`.
 */
const SEQUENCES_PER_HOUR = 2 ** 24
const HOUR_OFFSET = 2 ** 25
const getSequenceRangeStart = (timestamp: number): number =>
  (Math.floor(timestamp / 3_600_000) - HOUR_OFFSET) * SEQUENCES_PER_HOUR

const replaceLoneSurrogates = (_key: string, value: unknown): unknown =>
  typeof value === 'string' ? value.toWellFormed() : value

function toRow(message: Message): MessageRow {
  const { id, conversation, parent, turn, kind, role, session, createdAt, text, status, reasoning, ...details } = {
    status: null,
    reasoning: null,
    ...message,
  }
  const commonFields = { id, conversation, parent, turn, kind, role, session, createdAt }
  return { ...commonFields, text, status, reasoning, details: JSON.stringify(details) }
}

function toMessage({ details, status, reasoning, ...commonFields }: MessageRow): Message {
  return Object.assign(
    commonFields,
    JSON.parse(details),
    status !== null && { status },
    reasoning !== null && { reasoning },
  )
}

export class MessageStore {
  readonly #database: Database
  /**
   * Messages of the most recently read conversation. `dirtyIds` tracks those written through this connection since that
   * read.
   */
  #cache:
    | { conversationId: string; dataVersion: number; messages: Map<string, Message>; dirtyIds: Set<string> }
    | undefined

  constructor(database: Database) {
    this.#database = database
  }

  /** Updates `message` if its id exists; otherwise inserts it and makes it the conversation's head. */
  save(message: Message): void {
    const row = toRow(message)
    if (this.#cache?.conversationId === message.conversation) this.#cache.dirtyIds.add(message.id)
    this.#database.transaction(() => {
      const updatedRowCount = this.#database.run(
        `UPDATE messages SET role = @role, session_id = @session, text = @text, status = @status,
         reasoning = @reasoning, details = @details, screened = NULL WHERE id = @id`,
        row,
      )
      if (updatedRowCount > 0) return
      this.#database.run(INSERT_NEWEST, row)
      this.#database.run(
        'UPDATE conversations SET head_id = @id, updated_at = @createdAt WHERE id = @conversation',
        row,
      )
    })
  }

  /**
   * Inserts the messages of `conversations`, which must be ordered parents first, in the `seq` range of each
   * `updatedAt`. Uses a single statement, because each statement creates an FTS segment that must be merged later.
   */
  insertImportedMessages(conversations: readonly { updatedAt: number; messages: readonly Message[] }[]): void {
    const lastSequenceSql = 'SELECT coalesce(max(seq), @start) AS seq FROM messages WHERE seq >= @start AND seq < @end'
    const ranges = Map.groupBy(conversations, ({ updatedAt }) => getSequenceRangeStart(updatedAt))
    const rows = [...ranges].flatMap(([start, group]) => {
      const { seq } = this.#database.get(lastSequenceSql, { start, end: start + SEQUENCES_PER_HOUR }) as { seq: number }
      return group
        .flatMap(({ messages }) => messages)
        .map((message, index) => ({ ...toRow(message), seq: seq + 1 + index }))
    })
    // Sort by `seq`: FTS5 starts a new segment whenever the rowid decreases.
    rows.sort((a, b) => a.seq - b.seq)
    this.#database.run(INSERT_BATCH, JSON.stringify(rows, replaceLoneSurrogates))
  }

  appendText(id: string, delta: { text: string; reasoning: string }): void {
    if (this.#cache?.messages.has(id)) this.#cache.dirtyIds.add(id)
    this.#database.run(
      'UPDATE messages SET text = text || ?, reasoning = reasoning || ? WHERE id = ?',
      delta.text,
      delta.reasoning,
      id,
    )
  }

  get(id: string): Message {
    const row = this.#database.get<MessageRow>(`${SELECT_MESSAGES} WHERE id = ?`, id)
    if (!row) throw new Error(`There is no message "${id}".`)
    return toMessage(row)
  }

  /**
   * Returns the messages of all branches, oldest first. The objects are cached and shared, so a caller that mutates one
   * must save it.
   */
  listByConversation(conversationId: string): Message[] {
    // Bypass the cache inside a transaction, which may be rolled back.
    if (this.#database.inTransaction) return this.#queryMessages(conversationId)
    const { dataVersion } = this.#database
    const cache = this.#cache
    if (cache?.conversationId === conversationId && cache.dataVersion === dataVersion) {
      for (const id of cache.dirtyIds) {
        const row = this.#database.get<MessageRow>(`${SELECT_MESSAGES} WHERE id = ?`, id)
        if (row) cache.messages.set(id, toMessage(row))
      }
      cache.dirtyIds.clear()
      // Imports and purges do not update `dirtyIds`, so validate the cache against the row count.
      const countRow = this.#database.get<{ count: number }>(
        'SELECT count(*) AS count FROM messages WHERE conversation_id = ?',
        conversationId,
      )
      if (countRow?.count === cache.messages.size) return [...cache.messages.values()]
    }
    const messages = this.#queryMessages(conversationId)
    this.#cache = {
      conversationId,
      dataVersion,
      messages: new Map(messages.map((message) => [message.id, message])),
      dirtyIds: new Set(),
    }
    return messages
  }

  #queryMessages(conversationId: string): Message[] {
    return this.#database
      .all<MessageRow>(`${SELECT_MESSAGES} WHERE conversation_id = ? ORDER BY seq`, conversationId)
      .map(toMessage)
  }

  /**
   * Returns the ids of messages not yet scanned by this `version` of the sensitive-data scanner, excluding streaming
   * replies.
   */
  listUnscannedIds(conversationId: string, version: string): string[] {
    // Use three index range scans: `screened IS NOT @version` would scan every message of the conversation on each
    // step.
    const sql = ['IS NULL', '< @version', '> @version']
      .map(
        (condition) =>
          `SELECT id, status FROM messages WHERE conversation_id = @conversationId AND screened ${condition}`,
      )
      .join(' UNION ALL ')
    const rows = this.#database.all<Pick<MessageRow, 'id' | 'status'>>(sql, { conversationId, version })
    return rows.filter(({ status }) => status !== 'streaming').map(({ id }) => id)
  }

  markScanned(id: string, version: string): void {
    this.#database.run('UPDATE messages SET screened = ? WHERE id = ?', version, id)
  }

  listByTurn(turnId: string): Message[] {
    return this.#database.all<MessageRow>(`${SELECT_MESSAGES} WHERE turn_id = ? ORDER BY seq`, turnId).map(toMessage)
  }
}
