import { UNDO_TIMEOUT_MS } from './conversation-store.ts'
import type { Database } from './database.ts'

/** Target maximum time for which one transaction holds the write lock. */
const TIME_SLICE_MS = 15
/** Number of FTS index pages that can be merged in about `TIME_SLICE_MS`. */
const MERGE_PAGE_COUNT = 600
/**
 * Ratio of purged text size to database size above which merging the FTS index is faster than secure-deleting each
 * token.
 */
const MERGE_THRESHOLD_FRACTION = 1 / 3000
/**
 * Sentinel `deleted_at` value for a conversation whose tokens may remain in the FTS index after its messages are
 * deleted.
 */
const MERGE_PENDING = 0

const SELECT_EXPIRED = `SELECT id FROM conversations WHERE deleted_at < @now - ${UNDO_TIMEOUT_MS}`
/** Rechecks expiry in each statement, because an import may restore the conversation between two transactions. */
const SELECT_EXPIRED_BY_ID = `${SELECT_EXPIRED} AND id = @id`

/** Runs one write `operation` and returns its result, which is true if more work remains. */
type WriteRunner = (operation: () => boolean) => boolean

export function hasExpiredConversations(database: Database, now: number): boolean {
  return database.get(SELECT_EXPIRED, { now }) !== undefined
}

function runIndexCommand(database: Database, command: 'merge' | 'secure-delete', value: number): void {
  database.run('INSERT INTO message_index (message_index, rank) VALUES (?, ?)', command, BigInt(value))
}

/** Merges all FTS index segments, which physically removes the tokens marked as deleted. */
function mergeIndex(database: Database, runWrite: WriteRunner): void {
  const mergePages = (pageCount: number): boolean => {
    const previousChangeCount = database.totalChanges
    runIndexCommand(database, 'merge', pageCount)
    return database.totalChanges - previousChangeCount > 1
  }
  // A negative `pageCount` starts a merge of all segments; a positive one continues it.
  let pageCount = -MERGE_PAGE_COUNT
  while (runWrite(() => mergePages(pageCount))) pageCount = MERGE_PAGE_COUNT
}

/**
 * Returns a task that runs for up to `TIME_SLICE_MS` per call and returns true while `ids` remain. It calls `processId`
 * on each id, last first, until that returns false.
 */
function createTimeSlicedTask(ids: string[], processId: (id: string) => boolean): () => boolean {
  const remainingIds = [...ids]
  return () => {
    const deadline = performance.now() + TIME_SLICE_MS
    for (let id = remainingIds.at(-1); id !== undefined && performance.now() < deadline; id = remainingIds.at(-1)) {
      if (!processId(id)) remainingIds.pop()
    }
    return remainingIds.length > 0
  }
}

function shouldMergeIndex(database: Database, now: number): boolean {
  const { fraction } = database.get(
    `SELECT total(octet_length(text)) / (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS fraction
     FROM messages WHERE conversation_id IN (${SELECT_EXPIRED}) AND kind != 'tool'`,
    { now },
  ) as { fraction: number }
  return (
    fraction > MERGE_THRESHOLD_FRACTION ||
    database.get(`${SELECT_EXPIRED} AND deleted_at = ${MERGE_PENDING}`, { now }) !== undefined
  )
}

/**
 * Permanently deletes conversations whose undo period has expired at `now`, in short transactions executed through
 * `runWrite`. Returns true if the WAL, which also contains their text, was truncated.
 */
export function purgeExpiredConversations(
  database: Database,
  now: number,
  runWrite: WriteRunner = (operation) => operation(),
): boolean {
  const runWriteBatches = (operation: () => boolean): void => {
    while (runWrite(() => database.transaction(operation)));
  }
  // Delete the newest message first, so that the remaining messages form a valid tree if an import restores the
  // conversation.
  const deleteNewestSql = `DELETE FROM messages WHERE seq = (SELECT max(seq) FROM messages WHERE conversation_id = (${SELECT_EXPIRED_BY_ID}))`
  const deleteNewestMessage = (id: string): boolean => database.run(deleteNewestSql, { id, now }) > 0
  const deleteConversation = (id: string): boolean =>
    database.run(`DELETE FROM conversations WHERE id = (${SELECT_EXPIRED_BY_ID})`, { id, now }) > 0

  const ids = database.all<{ id: string }>(SELECT_EXPIRED, { now }).map(({ id }) => id)
  if (shouldMergeIndex(database, now)) {
    database.run(`UPDATE conversations SET deleted_at = ${MERGE_PENDING} WHERE id IN (${SELECT_EXPIRED})`, { now })
    const runTimeSlice = createTimeSlicedTask(ids, deleteNewestMessage)
    runWriteBatches(() => {
      runIndexCommand(database, 'secure-delete', 0)
      const hasMore = runTimeSlice()
      runIndexCommand(database, 'secure-delete', 1)
      return hasMore
    })
    mergeIndex(database, runWrite)
  }
  runWriteBatches(createTimeSlicedTask(ids, (id) => deleteNewestMessage(id) || deleteConversation(id)))
  return database.truncateWriteAheadLog()
}
