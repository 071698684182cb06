import type { Message } from '../../shared/chat/conversation.ts'
import type { Finding, MessageFinding } from '../../shared/privacy/findings.ts'
import type { AttachmentStore } from '../store/attachment-store.ts'
import type { Store } from '../store/store.ts'
import type { FindingStore, StoredPrivacyState } from './privacy-policy.ts'
import type { SensitiveDataScanner } from './sensitive-data-scanner.ts'

/**
 * Returns the texts of `message` that can be sent to a model. A turn's note comes from the settings, so it is scanned
 * with each request instead.
 */
function getScannableTexts(message: Message, files: AttachmentStore): string[] {
  if (message.kind === 'notice') return []
  if (message.kind === 'tool') return [message.text, message.call.arguments]
  if (message.kind === 'user') {
    const attachmentTexts = (message.attachments ?? []).flatMap(({ id, name, kind }) =>
      kind === 'text' ? [name, files.readContent(id)?.toString() ?? ''] : [name],
    )
    return [message.text, ...attachmentTexts]
  }
  if (message.kind !== 'assistant') return [message.text]
  return [message.text, message.review?.text ?? '', ...message.toolCalls.map((call) => call.arguments)]
}

/**
 * Stores the sensitive-data findings for each message. A finding restricts all descendants of its message, because a
 * later reply or summary may paraphrase the value in a form that the scanner cannot detect.
 */
export class ConversationFindings implements FindingStore {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  /** Scans any unscanned messages, and returns the resulting state. */
  refreshPrivacyState(conversationId: string, scanner: SensitiveDataScanner): StoredPrivacyState {
    this.scanAndStoreMessages(conversationId, scanner)
    return this.readPrivacyState(conversationId, scanner)
  }

  scanAndStoreMessages(conversationId: string, scanner: SensitiveDataScanner): void {
    const { database, messages, attachments: files } = this.#store
    const unscannedIds = messages.listUnscannedIds(conversationId, scanner.version)
    if (unscannedIds.length === 0) return
    // Use one transaction, so another process cannot modify a message between the scan and the scanner version update.
    database.transaction(() => {
      for (const id of unscannedIds) {
        const findings = scanner.scanTexts(getScannableTexts(messages.get(id), files))
        database.run(`DELETE FROM marks WHERE message_id = ? AND source = 'message'`, id)
        this.#insertFindings(conversationId, id, 'message', findings)
        messages.markScanned(id, scanner.version)
      }
    })
  }

  readPrivacyState(conversationId: string, scanner: SensitiveDataScanner): StoredPrivacyState {
    const { database } = this.#store
    const row = database.get<{ deviceOnly: number }>(
      'SELECT device_only AS deviceOnly FROM conversations WHERE id = ?',
      conversationId,
    )
    const releases = database.all<{ id: string }>('SELECT id FROM releases WHERE conversation_id = ?', conversationId)
    const releasedIds = new Set(releases.map(({ id }) => id))
    const findings = this.#listActivePathFindings(conversationId)
      .filter((finding) => scanner.isFindingActive(finding))
      .map((finding) => ({ ...finding, released: releasedIds.has(finding.id) }))
    return { deviceOnly: row?.deviceOnly === 1, findings, released: releasedIds }
  }

  attachFindings(conversationId: string, findings: Finding[]): void {
    const headMessageId = this.#store.conversations.find(conversationId)?.head
    if (headMessageId)
      this.#store.database.transaction(() => this.#insertFindings(conversationId, headMessageId, 'request', findings))
  }

  /**
   * Exempts `findingIds` from zone restrictions in this conversation if `isReleased` is true, and otherwise restores
   * the restrictions.
   */
  setReleased(conversationId: string, findingIds: readonly string[], isReleased: boolean): void {
    const { database, conversations } = this.#store
    conversations.get(conversationId)
    const sql = isReleased
      ? 'INSERT OR IGNORE INTO releases (conversation_id, id) VALUES (?, ?)'
      : 'DELETE FROM releases WHERE conversation_id = ? AND id = ?'
    database.transaction(() => {
      for (const id of findingIds) database.run(sql, conversationId, id)
    })
  }

  setDeviceOnly(conversationId: string, isDeviceOnly: boolean): void {
    this.#store.conversations.get(conversationId)
    this.#store.database.run(
      'UPDATE conversations SET device_only = ? WHERE id = ?',
      Number(isDeviceOnly),
      conversationId,
    )
  }

  #insertFindings(
    conversationId: string,
    messageId: string,
    source: MessageFinding['source'],
    findings: Finding[],
  ): void {
    for (const finding of findings) {
      this.#store.database.run(
        `INSERT OR IGNORE INTO marks (conversation_id, message_id, source, id, kind, preview)
         VALUES (@conversationId, @messageId, @source, @id, @kind, @preview)`,
        { conversationId, messageId, source, ...finding },
      )
    }
  }

  #listActivePathFindings(conversationId: string): Omit<MessageFinding, 'released'>[] {
    return this.#store.database.all(
      `WITH RECURSIVE path (id, depth) AS (
         SELECT head_id, 0 FROM conversations
         WHERE id = @conversationId AND EXISTS (SELECT 1 FROM marks WHERE conversation_id = @conversationId)
         UNION ALL SELECT parent_id, depth + 1 FROM messages JOIN path USING (id))
       SELECT marks.id, kind, preview, message_id AS message, source FROM path JOIN marks ON message_id = path.id
       ORDER BY depth DESC, marks.rowid`,
      { conversationId },
    )
  }
}
