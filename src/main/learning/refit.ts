import {
  type FitAttempt,
  type LearnerKind,
  type LearningProgress,
  MIN_EXAMPLES,
} from '../../shared/routing/learning.ts'
import type { Role } from '../../shared/routing/roles.ts'
import type { EmbeddingProvider } from '../classification/message-classifier.ts'
import { computeTextDigest, normalizeMessageText } from '../classification/message-text.ts'
import { extractExcerpt } from '../embedding/excerpt.ts'
import type { Database } from '../store/database.ts'
import { ExampleStore, type TrainingExample } from './example-store.ts'
import { createDifficultyEvaluation, createRoleEvaluation, type HoldoutEvaluation } from './holdout-evaluation.ts'
import { LearnerStore } from './learner-store.ts'

/** Rows per transaction. Small enough that a streaming reply waits only briefly for the write lock. */
const BATCH_SIZE = 100

export interface RefitJob {
  kind: LearnerKind
  modelPair: string
  roles: Role[]
  /** Examples read from a training file. The job inserts them before it trains. */
  examples: TrainingExample[]
}

export interface RefitHost extends EmbeddingProvider {
  reportProgress(progress: LearningProgress): void
}

export type RefitResult = FitAttempt & { added: number }

/** Stores and embeds new examples, trains a fit, and activates it if it outperforms the live fit on the holdout set. */
export async function runRefit(database: Database, job: RefitJob, host: RefitHost): Promise<RefitResult> {
  const exampleStore = new ExampleStore(database)
  const learnerStore = new LearnerStore(database)
  const learnerId = learnerStore.ensureLearner(job.kind, job.modelPair).id
  const examples = [
    ...new Map(
      job.examples.map((example) => [computeTextDigest(normalizeMessageText(example.text)), example]),
    ).values(),
  ]
  let addedCount = 0
  for (let start = 0; start < examples.length; start += BATCH_SIZE) {
    const batch = examples.slice(start, start + BATCH_SIZE)
    database.transaction(() => {
      const changeCount = batch.filter((example) => exampleStore.upsertExample(learnerId, example)).length
      // Mark these changes as processed, so another process that polls does not start a refit for them first.
      learnerStore.markChangesProcessed({ id: learnerId, changes: changeCount, erasures: 0 })
      addedCount += changeCount
    })
  }
  const unembeddedExamples = exampleStore.listUnembeddedExamples(learnerId)
  for (const [completedCount, { id, text }] of unembeddedExamples.entries()) {
    if (completedCount % BATCH_SIZE === 0)
      host.reportProgress({ step: 'embedding', done: completedCount, total: unembeddedExamples.length })
    exampleStore.setVector(id, await host.embedText(extractExcerpt(text)))
  }
  host.reportProgress({ step: 'fitting', done: 0, total: 0 })
  for (;;) {
    const attempt = await attemptFit(database, job, host)
    if (!attempt) continue
    // Delete stale fits last, so that a refit that is interrupted remains due.
    learnerStore.deleteStaleFits(learnerId)
    return { ...attempt, added: addedCount }
  }
}

/** Returns null if a concurrent reset, deletion or fit invalidated the result. */
async function attemptFit(
  database: Database,
  { kind, modelPair, roles }: RefitJob,
  host: RefitHost,
): Promise<FitAttempt | null> {
  const learnerStore = new LearnerStore(database)
  const learner = learnerStore.ensureLearner(kind, modelPair)
  const liveFitId = learnerStore.getLiveFitId(kind, modelPair)
  const getOldestExampleId = (): unknown =>
    database.get<{ id: number }>('SELECT min(id) AS id FROM examples WHERE learner = ?', learner.id)?.id
  const initialOldestId = getOldestExampleId()
  const examples = new ExampleStore(database).listExamples(learner.id)
  const conversationIds = new Set(examples.flatMap((example) => example.conversationIds))
  const evaluation: HoldoutEvaluation<unknown> =
    kind === 'role'
      ? await createRoleEvaluation(examples, roles, host.embedTexts)
      : await createDifficultyEvaluation(examples, host.embedTexts)
  const counts = { examples: evaluation.exampleCount, held_back: evaluation.holdoutCount }

  const hasEnoughExamples =
    evaluation.testableCount >= MIN_EXAMPLES[kind] &&
    evaluation.holdoutCount > 0 &&
    evaluation.holdoutCount < evaluation.exampleCount
  const baselineScore = hasEnoughExamples ? evaluation.scoreFit(learnerStore.loadFit(liveFitId, 'holdout')) : Number.NaN
  if (Number.isNaN(baselineScore)) {
    learnerStore.markChangesProcessed(learner)
    return { kind, result: hasEnoughExamples ? 'no_gap' : 'too_few', ...counts, before: null, after: null }
  }
  const candidate = evaluation.trainFit('training')
  const scores = { ...counts, before: baselineScore, after: evaluation.scoreFit(candidate) }
  // The successor of another embedding model's fit only has to be no worse: its examples already passed the
  // significance test, and a better untrained router must not discard them.
  const isAccepted = learnerStore.hasStaleFit(learner.id)
    ? scores.after >= baselineScore
    : scores.after > baselineScore && evaluation.isSignificant(candidate)
  const fit = isAccepted ? { holdoutFit: candidate, fullFit: evaluation.trainFit('all'), conversationIds } : null

  return database.transaction(() => {
    const hasErasedSource = [...conversationIds].some(
      (id) => !database.get('SELECT 1 FROM conversations WHERE id = ?', id),
    )
    if (
      hasErasedSource ||
      getOldestExampleId() !== initialOldestId ||
      learnerStore.getLiveFitId(kind, modelPair) !== liveFitId
    )
      return null
    learnerStore.recordFit(learner, scores, fit)
    learnerStore.markChangesProcessed(learner)
    return { kind, result: fit ? 'live' : 'not_better', ...scores }
  })
}
