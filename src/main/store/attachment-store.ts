import { hash } from 'node:crypto'
import type { Attachment, AttachmentRef } from '../../shared/chat/conversation.ts'
import { checkAttachmentCount } from '../../shared/chat/limits.ts'
import type { Database } from './database.ts'

export interface AttachmentContent {
  name: string
  mediaType: string
  content: Buffer
}

/**
 * Stores attachment contents by SHA-256 hash, and draft attachments. Triggers delete a content row when its last
 * reference is removed.
 */
export class AttachmentStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /**
   * Stores `attachment` and adds it to the draft. A null `conversationId` denotes the draft of a conversation not yet
   * created.
   */
  storeInDraft(conversationId: string | null, attachment: AttachmentContent): AttachmentRef {
    return this.#insertContent(attachment, (file) => {
      this.addToDraft(conversationId, [file])
      checkAttachmentCount(this.listDraftAttachments(conversationId).length)
    })
  }

  /** Stores `attachment` for an edited message, without adding it to the draft. */
  storeEditAttachment(conversationId: string, attachment: AttachmentContent): AttachmentRef {
    const sql = 'INSERT OR IGNORE INTO attachment_uses VALUES (?, ?)'
    return this.#insertContent(attachment, ({ id }) => this.#database.run(sql, conversationId, id))
  }

  #insertContent(
    { name, mediaType, content }: AttachmentContent,
    addReference: (file: AttachmentRef) => void,
  ): AttachmentRef {
    const file = { id: hash('sha256', content), name }
    this.#database.transaction(() => {
      this.#database.run('INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)', file.id, mediaType, content)
      addReference(file)
    })
    return file
  }

  readonly getMetadata = ({ id, name }: AttachmentRef): Attachment => {
    const row = this.#database.get<Pick<Attachment, 'mediaType' | 'bytes'>>(
      'SELECT media_type AS mediaType, length(content) AS bytes FROM attachments WHERE id = ?',
      id,
    )
    if (!row) throw new Error(`The content of attachment "${name}" was not found. Attach the file again.`)
    return { id, name, kind: row.mediaType.startsWith('image/') ? 'image' : 'text', ...row }
  }

  /** Returns null if the content is not stored, as in a conversation imported without its attachments. */
  readonly readContent = (id: string): Buffer | null =>
    this.#database.get<{ content: Buffer }>('SELECT content FROM attachments WHERE id = ?', id)?.content ?? null

  listDraftAttachments(conversationId: string | null): Attachment[] {
    const sql = 'SELECT id, name FROM draft_attachments WHERE conversation_id IS ? ORDER BY seq'
    return this.#database.all<AttachmentRef>(sql, conversationId).map(this.getMetadata)
  }

  addToDraft(conversationId: string | null, files: readonly AttachmentRef[]): void {
    for (const { id, name } of files) {
      this.#database.run(
        `INSERT INTO draft_attachments (conversation_id, id, name) SELECT @conversationId, @id, @name WHERE NOT EXISTS
         (SELECT 1 FROM draft_attachments WHERE conversation_id IS @conversationId AND id = @id AND name = @name)`,
        { conversationId, id, name },
      )
    }
  }

  removeFromDraft(conversationId: string | null, files: readonly AttachmentRef[]): void {
    const sql = 'DELETE FROM draft_attachments WHERE conversation_id IS ? AND id = ? AND name = ?'
    for (const { id, name } of files) this.#database.run(sql, conversationId, id, name)
  }
}
