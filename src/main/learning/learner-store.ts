import type { FitRecord, HoldoutScores, LearnerKind } from '../../shared/routing/learning.ts'
import { EMBEDDING_MODEL } from '../embedding/embedding-model.ts'
import type { Database } from '../store/database.ts'
import { NO_MODEL_PAIR } from './model-pair.ts'

/** Number of fits retained per learner, which limits the rollback depth. */
const MAX_STORED_FITS = 10
/** Matches the accepted fits of another embedding model. They are never used, and remain until they are replaced. */
const IS_STALE = "status = 'accepted' AND embedding_model != ?"
/** The `full` variant is trained on all examples, and the `holdout` variant without the holdout set. */
const FIT_COLUMNS = { full: 'whole', holdout: 'trial' } as const

export interface Learner {
  id: number
  kind: LearnerKind
  pair: string
  changes: number
  erasures: number
}

interface NewFit {
  fullFit: unknown
  holdoutFit: unknown
  /** Ids of the conversations that supplied the training examples. */
  conversationIds: ReadonlySet<string>
}

/** Data access for the `learners`, `fits` and `fit_sources` tables. */
export class LearnerStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /** A counter that changes whenever any process modifies examples or fits. */
  get revision(): number {
    return this.#database.get<{ sum: number }>('SELECT total(revision) AS sum FROM learners')?.sum ?? 0
  }

  listLearners(): Learner[] {
    return this.#database.all('SELECT * FROM learners')
  }

  /** Returns whether `learnerId` has an accepted fit of another embedding model. */
  hasStaleFit(learnerId: number): boolean {
    const sql = `SELECT 1 FROM fits WHERE learner = ? AND ${IS_STALE}`
    return this.#database.get(sql, learnerId, EMBEDDING_MODEL.id) !== undefined
  }

  deleteStaleFits(learnerId: number): void {
    this.#database.transaction(() => {
      const sql = `DELETE FROM fits WHERE learner = ? AND ${IS_STALE}`
      if (this.#database.run(sql, learnerId, EMBEDDING_MODEL.id) > 0) this.#incrementRevision(learnerId)
    })
  }

  find(kind: LearnerKind, modelPair: string): Learner | undefined {
    const sql = 'SELECT * FROM learners WHERE kind = ? AND pair = ?'
    return this.#database.get(sql, kind, kind === 'role' ? NO_MODEL_PAIR : modelPair)
  }

  ensureLearner(kind: LearnerKind, modelPair: string): Learner {
    this.#database.run(
      'INSERT OR IGNORE INTO learners (kind, pair) VALUES (?, ?)',
      kind,
      kind === 'role' ? NO_MODEL_PAIR : modelPair,
    )
    return this.find(kind, modelPair) as Learner
  }

  /**
   * Returns the latest accepted fit of `modelPair` and the current embedding model. Falls back to a `NO_MODEL_PAIR` fit
   * that was trained only from files.
   */
  getLiveFitId(kind: LearnerKind, modelPair: string): number | undefined {
    return this.#findAcceptedFitId(kind, modelPair, EMBEDDING_MODEL.id)
  }

  /** A null `modelId` matches every embedding model. */
  #findAcceptedFitId(kind: LearnerKind, modelPair: string, modelId: string | null): number | undefined {
    return this.#database.get<{ id: number }>(
      `SELECT fits.id FROM fits JOIN learners ON learners.id = learner
       WHERE kind = @kind AND status = 'accepted' AND embedding_model = coalesce(@modelId, embedding_model)
         AND (pair = @pair OR pair = '' AND NOT EXISTS (SELECT 1 FROM fit_sources WHERE fit = fits.id))
       ORDER BY pair = @pair DESC, fits.id DESC LIMIT 1`,
      { kind, modelId, pair: kind === 'role' ? NO_MODEL_PAIR : modelPair },
    )?.id
  }

  loadFit<Fit>(id: number | undefined, variant: keyof typeof FIT_COLUMNS): Fit | undefined {
    const column = FIT_COLUMNS[variant]
    const row = this.#database.get<{ json: string }>(`SELECT ${column} AS json FROM fits WHERE id = ?`, id ?? null)
    return row && JSON.parse(row.json)
  }

  listFitHistory(kind: LearnerKind, modelPair: string): FitRecord[] {
    const liveFitId = this.getLiveFitId(kind, modelPair) ?? null
    return this.#database.all(
      `SELECT id, at, examples, held_back, before, after,
         CASE WHEN id = @liveFitId THEN 'live' WHEN status = 'accepted' THEN 'earlier' ELSE status END AS status
       FROM fits WHERE learner = @learnerId OR id = @liveFitId ORDER BY id DESC`,
      { liveFitId, learnerId: this.find(kind, modelPair)?.id ?? null },
    )
  }

  /** Subtracts the counts in `processed` from the learner's pending `changes` and `erasures`. */
  markChangesProcessed(processed: Pick<Learner, 'id' | 'changes' | 'erasures'>): void {
    const sql =
      'UPDATE learners SET changes = max(0, changes - @changes), erasures = max(0, erasures - @erasures) WHERE id = @id'
    this.#database.run(sql, processed)
  }

  /** Stores `scores`, and activates `fit` unless it is null. Must be called inside a transaction. */
  recordFit({ id: learnerId }: Learner, scores: HoldoutScores, fit: NewFit | null): void {
    const database = this.#database
    database.run(`DELETE FROM fits WHERE learner = ? AND status = 'not_better'`, learnerId)
    const { id } = database.get(
      `INSERT INTO fits (learner, at, status, examples, held_back, before, after, whole, trial, embedding_model)
       VALUES (@learnerId, @timestamp, @status, @examples, @held_back, @before, @after, @whole, @trial, @modelId)
       RETURNING id`,
      {
        ...scores,
        learnerId,
        timestamp: Date.now(),
        modelId: EMBEDDING_MODEL.id,
        status: fit ? 'accepted' : 'not_better',
        whole: fit && JSON.stringify(fit.fullFit),
        trial: fit && JSON.stringify(fit.holdoutFit),
      },
    ) as { id: number }
    for (const conversationId of fit?.conversationIds ?? [])
      database.run('INSERT INTO fit_sources VALUES (?, ?)', id, conversationId)
    database.run(
      'DELETE FROM fits WHERE id IN (SELECT id FROM fits WHERE learner = ? ORDER BY id DESC LIMIT -1 OFFSET ?)',
      learnerId,
      MAX_STORED_FITS,
    )
    this.#incrementRevision(learnerId)
  }

  #incrementRevision(learnerId: number): void {
    this.#database.run('UPDATE learners SET revision = revision + 1 WHERE id = ?', learnerId)
  }

  /** Deactivates the live fit, which restores the previous fit or the untrained router. */
  rollBackFit(kind: LearnerKind, modelPair: string): void {
    this.#database.transaction(() => {
      const id = this.getLiveFitId(kind, modelPair)
      if (id === undefined) throw new Error(`Cannot roll back: the ${kind} learner has no live fit.`)
      this.#database.run(`UPDATE fits SET status = 'rolled_back', whole = NULL, trial = NULL WHERE id = ?`, id)
      this.#database.run(
        'UPDATE learners SET changes = 0, revision = revision + 1 WHERE id = (SELECT learner FROM fits WHERE id = ?)',
        id,
      )
    })
  }

  /** Deletes the examples and fits used to route `modelPair`, including a fallback fit of any embedding model. */
  resetLearner(kind: LearnerKind, modelPair: string): void {
    this.#database.transaction(() => {
      const eraseLearnerData = (learner: Learner | undefined): void => {
        if (!learner) return
        this.#database.run('DELETE FROM examples WHERE learner = ?', learner.id)
        this.#database.run('DELETE FROM fits WHERE learner = ?', learner.id)
        this.#database.run(
          'UPDATE learners SET changes = 0, erasures = 0, revision = revision + 1 WHERE id = ?',
          learner.id,
        )
      }
      eraseLearnerData(this.find(kind, modelPair))
      if (this.#findAcceptedFitId(kind, modelPair, null) !== undefined) eraseLearnerData(this.find(kind, NO_MODEL_PAIR))
    })
  }
}
