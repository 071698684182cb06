import type { UserMessage } from '../../shared/chat/conversation.ts'
import { getRoleByName } from '../../shared/chat/role-names.ts'
import {
  LEARNER_KINDS,
  type LearnerKind,
  type LearnerState,
  type LearningProgress,
  type LearningState,
  type TrainingReport,
} from '../../shared/routing/learning.ts'
import { getEnabledRoles, type Role } from '../../shared/routing/roles.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { MessageClassifier } from '../classification/message-classifier.ts'
import { isFragment } from '../classification/message-structure.ts'
import { extractExcerpt } from '../embedding/excerpt.ts'
import { getTurnLabels } from '../labels/queries.ts'
import type { Logger } from '../platform/logger.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import type { Store } from '../store/store.ts'
import { ExampleStore, getLearnerKind, type TrainingExample } from './example-store.ts'
import { type Learner, LearnerStore } from './learner-store.ts'
import { getModelPairKey, NO_MODEL_PAIR } from './model-pair.ts'
import type { RefitResult } from './refit.ts'
import { runRefitInWorker } from './refit-worker-client.ts'
import { readTrainingExamples } from './training-file.ts'
import { inferTierOutcomes } from './turn-outcome.ts'

/** Number of changed examples that triggers a refit. Refitting after every change would overfit the holdout set. */
const REFIT_CHANGE_THRESHOLD = 10
const POLL_INTERVAL_MS = 2000
const RETRY_DELAY_MS = 10 * 60_000

interface LearningDependencies {
  store: Store
  settings: Pick<SettingsFile, 'current'>
  classifier: MessageClassifier
  log: Logger
}

/** Complaints, small talk and fragments take their role and difficulty from the conversation, not from their text. */
function isTrainableMessage({ text, intent = 'request' }: UserMessage): boolean {
  return intent === 'request' && !isFragment(text)
}

/** Collects training examples from user actions and files, and trains fits from them. */
export class LearningService {
  readonly changes = new Emitter<LearningState>()
  readonly #dependencies: LearningDependencies
  readonly #exampleStore: ExampleStore
  readonly #learnerStore: LearnerStore
  readonly #closeController = new AbortController()
  /** Serializes refits. */
  #refitQueue: Promise<unknown> = Promise.resolve()
  #pendingEmbedding: Promise<unknown> = Promise.resolve()
  #hasCheckedCorrections = false
  #progress: LearningProgress | null = null
  #pollTimer: NodeJS.Timeout | undefined
  #pausedUntil = 0

  constructor(dependencies: LearningDependencies) {
    this.#dependencies = dependencies
    this.#exampleStore = new ExampleStore(dependencies.store.database)
    this.#learnerStore = new LearnerStore(dependencies.store.database)
  }

  get state(): LearningState {
    const modelPair = this.#modelPair
    const getLearnerState = (kind: LearnerKind): LearnerState => ({
      ...this.#exampleStore.countExamples(this.#learnerStore.find(kind, modelPair)?.id ?? null),
      fits: this.#learnerStore.listFitHistory(kind, modelPair),
    })
    return {
      pair: modelPair,
      role: getLearnerState('role'),
      difficulty: getLearnerState('difficulty'),
      progress: this.#progress,
    }
  }

  /** Stores the user's re-route of a message to `role` as an example. It applies from the next message. */
  recordReroute(message: UserMessage, role: string): void {
    if (!isTrainableMessage(message)) return
    const { conversation: conversationId, turn: turnId, text } = message
    this.#runAndLogErrors(() => {
      const learnerId = this.#learnerStore.ensureLearner('role', NO_MODEL_PAIR).id
      this.#exampleStore.deleteTurnExamples('role', turnId)
      this.#exampleStore.upsertExample(learnerId, { text, role }, { conversationId, turnId })
      if (this.#dependencies.classifier.status.state === 'ready') void this.#embedCorrections()
    })
  }

  /** Updates or deletes the difficulty example of `turnId` to match the turn's labels. */
  updateTurnExample(turnId: string): void {
    this.#runAndLogErrors(() => {
      const { store, settings } = this.#dependencies
      const observed = inferTierOutcomes(getTurnLabels(store.database, turnId))
      if (!observed) return this.#exampleStore.deleteTurnExamples('difficulty', turnId)
      const userMessage = store.messages.listByTurn(turnId).find(({ kind }) => kind === 'user')
      if (userMessage?.kind !== 'user' || !isTrainableMessage(userMessage)) return
      const learnerId = this.#learnerStore.ensureLearner(
        'difficulty',
        getModelPairKey(settings.current, observed.models),
      ).id
      this.#exampleStore.deleteTurnExamples('difficulty', turnId, learnerId)
      this.#exampleStore.upsertExample(
        learnerId,
        { text: userMessage.text, ...observed.outcome },
        { conversationId: userMessage.conversation, turnId },
      )
    })
  }

  /**
   * Trains from `file`, or from stdin if it is undefined. Invalid rows are skipped and reported in `validationErrors`.
   */
  async trainFromFile(file: string | undefined): Promise<TrainingReport> {
    const { settings } = this.#dependencies
    const modelPair = this.#modelPair
    // Accept examples for disabled roles, so they are available when the role is enabled again.
    const roles = settings.current.roles.map((role) => ({ ...role, enabled: true }))
    const { examples, validationErrors } = await readTrainingExamples(file, (name) => getRoleByName(roles, name).name)
    const attempts: RefitResult[] = []
    for (const kind of LEARNER_KINDS) {
      const matchingExamples = examples.filter((example) => getLearnerKind(example) === kind)
      if (matchingExamples.length > 0) attempts.push(await this.refitLearner(kind, modelPair, matchingExamples))
    }
    return { attempts, validationErrors }
  }

  refitLearner(
    kind: LearnerKind,
    modelPair: string = this.#modelPair,
    examples: TrainingExample[] = [],
  ): Promise<RefitResult> {
    const runRefit = async (): Promise<RefitResult> => {
      const { store, classifier } = this.#dependencies
      const reportProgress = (progress: LearningProgress | null): void => {
        this.#progress = progress
        if (!this.#closeController.signal.aborted) this.changes.emit(this.state)
      }
      reportProgress({ step: 'reading', done: 0, total: 0 })
      try {
        const roles = this.#enabledRoles
        const host = { ...(await classifier.getEmbeddingProvider(roles)), reportProgress }
        return await runRefitInWorker(
          store.database.path,
          { kind, modelPair, roles, examples },
          host,
          this.#closeController.signal,
        )
      } finally {
        reportProgress(null)
      }
    }
    const result = this.#refitQueue.then(runRefit)
    this.#refitQueue = result.catch(() => {})
    return result
  }

  rollBackFit(kind: LearnerKind): void {
    this.#learnerStore.rollBackFit(kind, this.#modelPair)
    this.changes.emit(this.state)
  }

  resetLearner(kind: LearnerKind): void {
    this.#learnerStore.resetLearner(kind, this.#modelPair)
    this.changes.emit(this.state)
  }

  /**
   * Refits each learner that has at least `REFIT_CHANGE_THRESHOLD` changes, an erasure, or a fit of another embedding
   * model. The first call also embeds the corrections that have no vector of the current model. Never rejects.
   */
  async runDueRefits(): Promise<void> {
    if (this.#progress || this.#dependencies.classifier.status.state !== 'ready' || Date.now() < this.#pausedUntil)
      return
    const pendingEmbedding = this.#hasCheckedCorrections ? undefined : this.#embedCorrections()
    this.#hasCheckedCorrections = true
    await this.#refitLearners(({ changes, erasures }) => changes >= REFIT_CHANGE_THRESHOLD || erasures > 0)
    await pendingEmbedding
  }

  /** Whether some fits or corrections cannot be used until `updateStaleData` recomputes them. */
  get hasStaleData(): boolean {
    return (
      this.#learnerStore.listLearners().some(({ id }) => this.#learnerStore.hasStaleFit(id)) ||
      this.#exampleStore.listUnembeddedCorrections().length > 0
    )
  }

  /** Recomputes the fits and correction vectors of another embedding model from the stored text. Never rejects. */
  async updateStaleData(): Promise<void> {
    await this.#embedCorrections()
    await this.#refitLearners()
  }

  /** For long-running processes: periodically runs due refits and emits changes made by other processes. */
  startPolling(): void {
    let previousKey = ''
    const pollForChanges = (): void => {
      const currentKey = `${this.#learnerStore.revision} ${this.#modelPair}`
      if (currentKey !== previousKey) this.changes.emit(this.state)
      previousKey = currentKey
      void this.runDueRefits()
    }
    this.#pollTimer = setInterval(() => this.#runAndLogErrors(pollForChanges), POLL_INTERVAL_MS).unref()
  }

  /** Runs due refits before closing if polling was never started, as in a CLI command. */
  async close(): Promise<void> {
    if (this.#closeController.signal.aborted) return
    if (!this.#pollTimer) await this.runDueRefits()
    clearInterval(this.#pollTimer)
    this.#closeController.abort(new Error('Turnout is closing.'))
    await this.#pendingEmbedding
  }

  get #modelPair(): string {
    return getModelPairKey(this.#dependencies.settings.current)
  }

  get #enabledRoles(): Role[] {
    return getEnabledRoles(this.#dependencies.settings.current.roles)
  }

  /** Refits the learners that have a fit of another embedding model or match `isRefitDue`. Never rejects. */
  async #refitLearners(isRefitDue?: (learner: Learner) => boolean): Promise<void> {
    try {
      for (const learner of this.#learnerStore.listLearners()) {
        if (isRefitDue?.(learner) || this.#learnerStore.hasStaleFit(learner.id))
          await this.refitLearner(learner.kind, learner.pair)
      }
    } catch (error) {
      this.#pausedUntil = Date.now() + RETRY_DELAY_MS
      this.#logError(error)
    }
  }

  /** Embeds corrections that have no vector, so that they apply before the next refit. Never rejects. */
  #embedCorrections(): Promise<unknown> {
    const computeVectors = async (): Promise<void> => {
      for (const { id, text } of this.#exampleStore.listUnembeddedCorrections()) {
        const { embedText } = await this.#dependencies.classifier.getEmbeddingProvider(this.#enabledRoles)
        this.#exampleStore.setVector(id, await embedText(extractExcerpt(text)))
        if (this.#closeController.signal.aborted) return
      }
    }
    this.#pendingEmbedding = this.#pendingEmbedding.then(computeVectors).catch(this.#logError)
    return this.#pendingEmbedding
  }

  /** Logs errors from `operation` instead of throwing, so a learning failure cannot fail a turn. */
  #runAndLogErrors(operation: () => void): void {
    try {
      operation()
    } catch (error) {
      this.#logError(error)
    }
  }

  readonly #logError = (error: unknown): void => {
    if (!this.#closeController.signal.aborted) this.#dependencies.log.warn(`Learning failed: ${getErrorMessage(error)}`)
  }
}
