import type { Message } from '../../../../shared/chat/conversation.ts'
import type { ImportSummary } from '../../../../shared/chat/import-summary.ts'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { formatCount } from '../../../../shared/util/format.ts'
import type { Database } from '../../../store/database.ts'
import { openStore, type Store } from '../../../store/store.ts'
import { createWriteThrottle } from '../../../store/write-throttle.ts'
import { type ConvertedConversation, convertConversation, isImportedId } from './convert-conversation.ts'
import { chatGptConversationSchema } from './export-schema.ts'
import { readChatGptExport } from './read-export.ts'

/** Characters of text per transaction. Larger batches increase throughput but block other writers for longer. */
const MAX_BATCH_COST = 250_000
/** Fixed cost of inserting a message, expressed as an equivalent number of indexed characters. */
const MESSAGE_OVERHEAD_COST = 300

interface UpsertResult extends ConvertedConversation {
  outcome: 'added' | 'extended' | 'unchanged'
  /** Remaining chunks of a long conversation, each written in a separate transaction. */
  deferredChunks: ConvertedConversation[]
}

const estimateWriteCost = ({ text }: Message): number => text.length + MESSAGE_OVERHEAD_COST

/**
 * Splits `converted` before user messages into chunks of about `MAX_BATCH_COST`. Each chunk except the last has its
 * final message as `head`.
 */
function splitIntoChunks(converted: ConvertedConversation): [ConvertedConversation, ...ConvertedConversation[]] {
  let chunk: ConvertedConversation = { ...converted, messages: [] }
  const chunks: [ConvertedConversation, ...ConvertedConversation[]] = [chunk]
  let cost = 0
  for (const message of converted.messages) {
    if (cost > MAX_BATCH_COST && message.kind === 'user') {
      chunk.head = chunk.messages.at(-1)?.id ?? null
      chunk = { ...converted, messages: [] }
      chunks.push(chunk)
      cost = 0
    }
    chunk.messages.push(message)
    cost += estimateWriteCost(message)
  }
  return chunks
}

/** Inserts or updates the conversation row, and returns `converted` with only the messages that are not stored yet. */
function upsertConversation(database: Database, converted: ConvertedConversation): UpsertResult {
  const { id, title, createdAt } = converted
  const existing = database.get<{ head: string | null; updatedAt: number; deletedAt: number | null }>(
    'SELECT head_id AS head, updated_at AS updatedAt, deleted_at AS deletedAt FROM conversations WHERE id = ?',
    id,
  )
  const newMessages = converted.messages.filter(
    (message) => !database.get('SELECT 1 FROM messages WHERE id = ?', message.id),
  )
  const isActive = existing?.deletedAt === null
  if (isActive && newMessages.length === 0)
    return { ...converted, messages: [], outcome: 'unchanged', deferredChunks: [] }
  const [firstChunk, ...deferredChunks] = splitIntoChunks({ ...converted, messages: newMessages })
  // Preserve the head if the user has continued the conversation locally.
  const hasLocalHead =
    existing?.head && !isImportedId(existing.head) && database.get('SELECT 1 FROM messages WHERE id = ?', existing.head)
  const head = hasLocalHead ? existing.head : firstChunk.head
  const updatedAt = Math.max(converted.updatedAt, existing?.updatedAt ?? 0)
  database.run(
    `INSERT INTO conversations (id, title, created_at, updated_at, head_id)
     VALUES (@id, @title, @createdAt, @updatedAt, @head)
     ON CONFLICT DO UPDATE SET head_id = @head, updated_at = @updatedAt, deleted_at = NULL`,
    { id, title, createdAt, updatedAt, head },
  )
  return { ...firstChunk, updatedAt, outcome: isActive ? 'extended' : 'added', deferredChunks }
}

/** Stores the new messages of `batch` in one transaction, except those returned in `deferredChunks`. */
function mergeBatch({ database, messages }: Store, batch: ConvertedConversation[]): UpsertResult[] {
  return database.transaction(() => {
    const results = batch.map((converted) => upsertConversation(database, converted))
    messages.insertImportedMessages(results)
    return results
  })
}

function parseConversation(raw: unknown): ConvertedConversation {
  const { data, error } = chatGptConversationSchema.safeParse(raw)
  if (data) return convertConversation(data)
  throw new Error(`${error.issues[0]?.path.join('.') || 'it'} does not match the ChatGPT export format`)
}

export async function importChatGptFiles(
  { databasePath, paths }: { databasePath: string; paths: string[] },
  onProgress: (fraction: number) => void,
): Promise<ImportSummary> {
  const summary: ImportSummary = { added: 0, extended: 0, unchanged: 0, messages: 0, errorMessages: [] }
  const store = openStore(databasePath)
  const runThrottledWrite = createWriteThrottle(store.database)
  const batch: ConvertedConversation[] = []
  let cost = 0
  const writeBatch = (conversations: ConvertedConversation[]): UpsertResult[] => {
    const results = runThrottledWrite(() => mergeBatch(store, conversations))
    for (const { messages } of results) summary.messages += messages.length
    return results
  }
  const flushBatch = (): void => {
    cost = 0
    const results = writeBatch(batch.splice(0))
    for (const { outcome } of results) summary[outcome]++
    for (const chunk of results.flatMap(({ deferredChunks }) => deferredChunks)) writeBatch([chunk])
  }
  let conversationCount = 0
  const enqueueConversation = (raw: unknown): void => {
    conversationCount++
    let converted: ConvertedConversation
    try {
      converted = parseConversation(raw)
    } catch (error) {
      const title = (raw as { title?: unknown } | null)?.title
      const name = typeof title === 'string' ? `“${title.slice(0, 80)}”` : `Conversation ${conversationCount}`
      summary.errorMessages.push(`${name}: ${getErrorMessage(error)}.`)
      return
    }
    if (converted.messages.length === 0) return
    if (cost > MAX_BATCH_COST || batch.some(({ id }) => id === converted.id)) flushBatch()
    batch.push(converted)
    for (const message of converted.messages) cost += estimateWriteCost(message)
  }
  try {
    for (const [index, path] of paths.entries()) {
      const pendingRead = readChatGptExport(path, enqueueConversation, (fraction) =>
        onProgress((index + fraction) / paths.length),
      )
      await pendingRead.finally(flushBatch).catch((error) => {
        const reason = error.code === 'ENOENT' ? 'there is no such file.' : getErrorMessage(error)
        const importedCount = summary.added + summary.extended
        const partialImportNote =
          importedCount > 0 ? ` Kept the ${formatCount(importedCount, 'conversation')} read before that.` : ''
        throw new Error(`${path}: ${reason}${partialImportNote}`)
      })
    }
  } finally {
    store.database.close()
  }
  if (conversationCount > 0 && summary.errorMessages.length === conversationCount)
    throw new Error(`this is not a ChatGPT export. ${summary.errorMessages[0]}`)
  return summary
}
