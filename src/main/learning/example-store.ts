import type { LearnerKind, LearnerState } from '../../shared/routing/learning.ts'
import { computeTextDigest, normalizeMessageText } from '../classification/message-text.ts'
import type { RoleCorrection } from '../classification/roles/role-corrections.ts'
import { EMBEDDING_MODEL } from '../embedding/embedding-model.ts'
import type { Vector } from '../embedding/vectors.ts'
import type { Database } from '../store/database.ts'

/** A field is null if the outcome of that tier was not observed. */
export interface TierOutcomes {
  efficient_ok: boolean | null
  capable_ok: boolean | null
}

export type TrainingExample = { text: string } & ({ role: string } | TierOutcomes)

interface ExampleOrigin {
  conversationId: string
  turnId: string
}

/** The merged labels of all rows with the same text digest. */
export interface StoredExample extends TierOutcomes {
  digest: string
  text: string
  vector: Vector
  role: string | null
  conversationIds: string[]
}

export interface UnembeddedExample {
  id: number
  text: string
}

interface ExampleRow {
  digest: string
  text: string
  vector: Buffer
  role: string | null
  efficient_ok: number | null
  capable_ok: number | null
  conversation_id: string | null
}

/** Maximum number of re-routes compared with each message. Older ones are still used for training. */
const MAX_CORRECTIONS = 1000
const NOT_DELETED = 'NOT EXISTS (SELECT 1 FROM conversations c WHERE c.id = conversation_id AND deleted_at IS NOT NULL)'
const IS_EMBEDDED = '(vector IS NOT NULL AND embedding_model = @modelId)'
const CORRECTIONS =
  'examples INDEXED BY examples_by_conversation WHERE conversation_id IS NOT NULL AND role IS NOT NULL'
const modelId = EMBEDDING_MODEL.id

function decodeVector(bytes: Buffer): Vector {
  return new Float32Array(new Uint8Array(bytes).buffer)
}

export function getLearnerKind(example: TrainingExample): LearnerKind {
  return 'role' in example ? 'role' : 'difficulty'
}

/** Data access for the `examples` table. A vector of another embedding model is treated as missing. */
export class ExampleStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /**
   * Inserts `example`, or updates the row for the same text and turn (all files count as one turn). Returns whether a
   * row changed.
   */
  upsertExample(learnerId: number, example: TrainingExample, origin?: ExampleOrigin): boolean {
    const text = normalizeMessageText(example.text)
    const toSqlBoolean = (ok: boolean | null): number | null => (ok === null ? null : Number(ok))
    const [role, efficientOk, capableOk] =
      'role' in example
        ? [example.role, null, null]
        : [null, toSqlBoolean(example.efficient_ok), toSqlBoolean(example.capable_ok)]
    const changedRowCount = this.#database.run(
      `INSERT INTO examples (learner, digest, conversation_id, turn, at, role, efficient_ok, capable_ok, text)
       VALUES (@learnerId, @digest, @conversationId, @turnId, @timestamp, @role, @efficientOk, @capableOk, @text)
       ON CONFLICT DO UPDATE SET at = @timestamp, role = @role, efficient_ok = @efficientOk, capable_ok = @capableOk
       WHERE (role, efficient_ok, capable_ok) IS NOT (@role, @efficientOk, @capableOk)`,
      {
        learnerId,
        digest: computeTextDigest(text),
        conversationId: null,
        turnId: '',
        ...origin,
        timestamp: Date.now(),
        role,
        efficientOk,
        capableOk,
        text,
      },
    )
    return changedRowCount > 0
  }

  /** Deletes the examples of `turnId` from every learner of `kind` except `exceptLearnerId`. */
  deleteTurnExamples(kind: LearnerKind, turnId: string, exceptLearnerId: number | null = null): void {
    this.#database.run(
      'DELETE FROM examples WHERE turn = ? AND learner IN (SELECT id FROM learners WHERE kind = ? AND id IS NOT ?)',
      turnId,
      kind,
      exceptLearnerId,
    )
  }

  listUnembeddedExamples(learnerId: number): UnembeddedExample[] {
    const sql = `SELECT id, text FROM examples WHERE learner = @learnerId AND NOT ${IS_EMBEDDED}`
    return this.#database.all(sql, { learnerId, modelId })
  }

  /** Returns the re-routes that need a vector, newest first. */
  listUnembeddedCorrections(): UnembeddedExample[] {
    const sql = `SELECT id, text FROM ${CORRECTIONS} AND NOT ${IS_EMBEDDED} ORDER BY id DESC`
    return this.#database.all(sql, { modelId })
  }

  /** No-op if example `id` already has a vector of the current model. */
  setVector(id: number, vector: Vector): void {
    const bytes = Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength)
    const sql = `UPDATE examples SET vector = @bytes, embedding_model = @modelId WHERE id = @id AND NOT ${IS_EMBEDDED}`
    this.#database.run(sql, { id, bytes, modelId })
  }

  /**
   * Returns one example per digest, sorted by digest so that insertion order has no effect. The latest non-null outcome
   * of each tier is used.
   */
  listExamples(learnerId: number): StoredExample[] {
    const examples = new Map<string, StoredExample>()
    const sql = `SELECT * FROM examples WHERE learner = @learnerId AND ${IS_EMBEDDED} AND ${NOT_DELETED}
      ORDER BY digest, at, id`
    for (const row of this.#database.iterate<ExampleRow>(sql, { learnerId, modelId })) {
      const previous = examples.get(row.digest)
      const getLatestOutcome = (key: keyof TierOutcomes): boolean | null =>
        row[key] === null ? (previous?.[key] ?? null) : row[key] === 1
      examples.set(row.digest, {
        digest: row.digest,
        text: row.text,
        vector: decodeVector(row.vector),
        role: row.role,
        efficient_ok: getLatestOutcome('efficient_ok'),
        capable_ok: getLatestOutcome('capable_ok'),
        conversationIds: [...(previous?.conversationIds ?? []), ...(row.conversation_id ? [row.conversation_id] : [])],
      })
    }
    return [...examples.values()]
  }

  /** Returns the user's re-routes, newest first. */
  listCorrections(): RoleCorrection[] {
    return this.#database
      .all<{ digest: string; role: string; vector: Buffer | null }>(
        `SELECT digest, role, iif(${IS_EMBEDDED}, vector, NULL) AS vector FROM ${CORRECTIONS} AND ${NOT_DELETED}
         ORDER BY at DESC, id DESC LIMIT @limit`,
        { modelId, limit: MAX_CORRECTIONS },
      )
      .map((row) => ({ ...row, vector: row.vector && decodeVector(row.vector) }))
  }

  countExamples(learnerId: number | null): Pick<LearnerState, 'fromUse' | 'fromFiles'> {
    return this.#database.get(
      `SELECT count(*) FILTER (WHERE turn != '') AS fromUse, count(*) FILTER (WHERE turn = '') AS fromFiles
       FROM examples WHERE learner = ?`,
      learnerId,
    ) as Pick<LearnerState, 'fromUse' | 'fromFiles'>
  }
}
