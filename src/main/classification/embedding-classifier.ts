import { join } from 'node:path'
import envPaths from 'env-paths'
import { DEFAULT_ROLE, type Role } from '../../shared/routing/roles.ts'
import type { ClassifierStatus } from '../../shared/routing/routing.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { Embedder } from '../embedding/embedder.ts'
import { extractExcerpt } from '../embedding/excerpt.ts'
import { installEmbeddingModel } from '../embedding/install-embedding-model.ts'
import { VectorCache } from '../embedding/vector-cache.ts'
import type { EmbedTexts, Vector } from '../embedding/vectors.ts'
import type { Logger } from '../platform/logger.ts'
import { withTimeout } from '../util/timing.ts'
import { createEmbeddingScorer, type EmbeddingScorer, estimateDifficulty } from './difficulty/estimate-difficulty.ts'
import { applyDifficultyFit, applyRoleFit, type DifficultyFit, type RoleFit } from './fits/index.ts'
import { classifyIntentByStructure, createIntentClassifier, type IntentClassifier } from './intent/intent-classifier.ts'
import type {
  EmbeddingProvider,
  LastExchange,
  MessageClassification,
  MessageClassifier,
  MessageContext,
} from './message-classifier.ts'
import { normalizeMessageText } from './message-text.ts'
import { createRoleClassifier, type RoleClassifier } from './roles/role-classifier.ts'
import { applyRoleCorrection, findCorrectedRole, type RoleCorrection } from './roles/role-corrections.ts'
import { collectRoleEvidence } from './roles/role-evidence.ts'

/** The role corrections and live fits that the classifier applies. */
export interface LearnedState {
  corrections: readonly RoleCorrection[]
  roleFit?: RoleFit | undefined
  difficultyFit?: DifficultyFit | undefined
}

interface MessageClassifierOptions {
  log: Logger
  /** Directory for cached example vectors. Defaults to `vectors` in the user's cache directory. */
  cacheDirectory?: string
  installModel?: typeof installEmbeddingModel
  /** Delay after the first download or load failure. Doubles with each consecutive failure. */
  retryDelayMs?: number
  /** Idle time after which the model is unloaded. Defaults to infinity. */
  idleMs?: number
  /** Called once per message. */
  getLearnedState?: () => LearnedState
}

interface LoadedModel {
  embedder: Embedder
  embedTexts: EmbedTexts
  scoreEmbedding: EmbeddingScorer
  classifyIntent: IntentClassifier
}

interface PreparedModel extends LoadedModel {
  classifyRole: RoleClassifier
}

/**
 * Long enough to embed an edited role before the next message is classified. After the timeout, preparation continues
 * in the background.
 */
const PREPARATION_TIMEOUT_MS = 300
/** Exceeded only by an unresponsive worker, even including its startup time. */
const EMBEDDING_TIMEOUT_MS = 5000
const MAX_RECENT_VECTORS = 128
const MAX_RETRY_DELAY_MS = 10 * 60_000

export function createMessageClassifier(options: MessageClassifierOptions): MessageClassifier {
  return new EmbeddingClassifier(options)
}

class EmbeddingClassifier implements MessageClassifier {
  status: ClassifierStatus = { state: 'loading' }
  readonly statusChanges = new Emitter<ClassifierStatus>()
  readonly #options: Required<MessageClassifierOptions>
  readonly #closeController = new AbortController()
  /** Held in memory only, in order of last use. */
  readonly #recentVectors = new Map<string, Vector>()
  /** Set after the model files are downloaded. */
  #embedder: Embedder | undefined
  #model: Promise<LoadedModel> | undefined
  #latestPreparation: { key: string; roles: readonly Role[]; prepared: Promise<PreparedModel> } | undefined
  #retryTimer: NodeJS.Timeout | undefined
  #failureCount = 0
  /** The `performance.now()` time at which `#tryEmbedText` last succeeded. */
  #lastEmbeddedAt = Number.NEGATIVE_INFINITY

  constructor(options: MessageClassifierOptions) {
    const cacheDirectory = join(envPaths('turnout', { suffix: '' }).cache, 'vectors')
    this.#options = {
      cacheDirectory,
      installModel: installEmbeddingModel,
      retryDelayMs: 5000,
      idleMs: Number.POSITIVE_INFINITY,
      getLearnedState: () => ({ corrections: [] }),
      ...options,
    }
  }

  async classifyMessage(
    rawText: string,
    roles: readonly Role[],
    lastExchange?: LastExchange,
    context?: MessageContext,
  ): Promise<MessageClassification> {
    const text = normalizeMessageText(rawText)
    const learnedState = this.#getLearnedState()
    const { vector, isSelfContained, ...classification } = await this.#classifyWithFits(
      text,
      roles,
      learnedState,
      lastExchange,
      context,
    )
    // Skip corrections for a context-dependent message, because its meaning differs between conversations.
    if (!isSelfContained) return classification
    const role = findCorrectedRole(
      learnedState.corrections,
      roles.map(({ name }) => name),
      text,
      vector,
    )
    if (!role) return classification
    return {
      ...applyRoleCorrection(classification, role),
      continuation: classification.continuation && role === lastExchange?.role,
    }
  }

  /** Also returns `vector` if the text was embedded. */
  async #classifyWithFits(
    text: string,
    roles: readonly Role[],
    learnedState: LearnedState,
    lastExchange?: LastExchange,
    context?: MessageContext,
  ): Promise<MessageClassification & { isSelfContained: boolean; vector?: Vector }> {
    const fallback = {
      ranking: [],
      isConfident: false,
      ...classifyIntentByStructure(text, context, lastExchange),
      difficulty: estimateDifficulty(text, undefined, context),
    }
    if (this.status.state === 'failed') return fallback

    const preparing = this.#ensurePrepared(roles)
    if (!this.#embedder) return fallback
    const prepared = await withTimeout(PREPARATION_TIMEOUT_MS, preparing).catch(() => undefined)
    if (!prepared) return fallback

    const vector = await this.#embedUserText(prepared, extractExcerpt(text))
    if (!vector) return fallback

    const embedText = (otherText: string): Promise<Vector | undefined> => this.#embedUserText(prepared, otherText)
    const { request, evidence } = await collectRoleEvidence({ text, vector }, { context, lastExchange, embedText })
    const prior = prepared.classifyRole(request, evidence)
    const roleNames = roles.map(({ name }) => name)
    const roleClassification = learnedState.roleFit
      ? applyRoleFit(learnedState.roleFit, { text, vector, prior }, roleNames)
      : prior
    const estimate = estimateDifficulty(text, prepared.scoreEmbedding(vector), context)
    const fittedDifficulty =
      learnedState.difficultyFit && applyDifficultyFit(learnedState.difficultyFit, { text, vector, prior: estimate })
    const { ranking, isConfident, hasStrongTopic } = roleClassification
    // With no task to continue, any confident topic outweighs the wording of a follow-up.
    const startsTask = !lastExchange && isConfident && ranking[0]?.role !== DEFAULT_ROLE
    const intentClassification = await prepared.classifyIntent({
      text,
      vector,
      lastExchange,
      context,
      strongTopicRole: hasStrongTopic || startsTask ? ranking[0]?.role : undefined,
      embedText,
    })
    return {
      ranking,
      isConfident,
      ...intentClassification,
      difficulty: fittedDifficulty ?? estimate,
      vector,
    }
  }

  async prepareRoles(roles: readonly Role[], { lazy } = { lazy: false }): Promise<void> {
    const prepared = await this.#ensurePrepared(roles, lazy)
    // An embedding loads the model and restarts its idle timer. Neither is needed soon after the previous one.
    const isRecentlyUsed = performance.now() - this.#lastEmbeddedAt < this.#options.idleMs / 2
    if (!lazy && !isRecentlyUsed) await this.#tryEmbedText(prepared, '')
  }

  async getEmbeddingProvider(roles: readonly Role[]): Promise<EmbeddingProvider> {
    const { embedder, embedTexts } = await this.#ensurePrepared(roles)
    return { embedText: (text) => embedder.embedText(text), embedTexts }
  }

  async close(): Promise<void> {
    this.#closeController.abort()
    clearTimeout(this.#retryTimer)
    await this.#embedder?.close()
  }

  #getLearnedState(): LearnedState {
    try {
      return this.#options.getLearnedState()
    } catch (error) {
      this.#options.log.warn(`Failed to load corrections and fits; routing without them: ${getErrorMessage(error)}`)
      return { corrections: [] }
    }
  }

  /** Like `#tryEmbedText`, but reuses recent vectors, because each message is compared with the previous one. */
  async #embedUserText(model: LoadedModel, text: string): Promise<Vector | undefined> {
    const vector = this.#recentVectors.get(text) ?? (await this.#tryEmbedText(model, text))
    if (!vector) return undefined
    this.#recentVectors.delete(text)
    this.#recentVectors.set(text, vector)
    const [oldestText] = this.#recentVectors.keys()
    if (this.#recentVectors.size > MAX_RECENT_VECTORS) this.#recentVectors.delete(oldestText as string)
    return vector
  }

  async #tryEmbedText({ embedder }: LoadedModel, text: string): Promise<Vector | undefined> {
    const vector = await withTimeout(EMBEDDING_TIMEOUT_MS, embedder.embedText(text)).catch((error) =>
      this.#handleFailure(error),
    )
    if (vector) this.#lastEmbeddedAt = performance.now()
    return vector
  }

  #ensurePrepared(roles: readonly Role[], lazy = false): Promise<PreparedModel> {
    const key = JSON.stringify(roles.map(({ name, description, examples }) => [name, description, examples]))
    if (this.#latestPreparation?.key === key) return this.#latestPreparation.prepared
    this.#model ??= this.#loadModel(lazy)
    const prepared = this.#model.then(async (model) => ({
      ...model,
      classifyRole: await createRoleClassifier(roles, model.embedTexts),
    }))
    this.#latestPreparation = { key, roles, prepared }
    prepared.then(
      () => {
        this.#failureCount = 0
        if (this.status.state !== 'ready') this.#setStatus({ state: 'ready' })
      },
      (error) => this.#handleFailure(error),
    )
    return prepared
  }

  async #loadModel(lazy: boolean): Promise<LoadedModel> {
    const { installModel, cacheDirectory, log } = this.#options
    const files = await installModel({
      signal: this.#closeController.signal,
      onStatus: (status) => this.#setStatus(status),
    })
    this.#closeController.signal.throwIfAborted()
    this.#setStatus({ state: 'loading' })
    const embedder = new Embedder(files, this.#options.idleMs)
    this.#embedder = embedder
    // Verify that the model loads, because no embedding is computed when every vector is cached.
    if (!lazy) await embedder.embedText('')
    const cache = new VectorCache(cacheDirectory, embedder, log)
    const embedTexts: EmbedTexts = (texts) => cache.embedTexts(texts)
    return {
      embedder,
      embedTexts,
      scoreEmbedding: await createEmbeddingScorer(embedTexts),
      classifyIntent: await createIntentClassifier(embedTexts),
    }
  }

  #handleFailure(error: unknown): undefined {
    const roles = this.#latestPreparation?.roles
    if (!roles || this.#closeController.signal.aborted) return
    void this.#embedder?.close()
    this.#embedder = this.#model = this.#latestPreparation = undefined
    this.#lastEmbeddedAt = Number.NEGATIVE_INFINITY
    this.#options.log.warn(`The embedding model is unavailable: ${getErrorMessage(error)}`)
    this.#setStatus({ state: 'failed', error: getErrorMessage(error) })
    clearTimeout(this.#retryTimer)
    const delayMs = Math.min(this.#options.retryDelayMs * 2 ** this.#failureCount++, MAX_RETRY_DELAY_MS)
    this.#retryTimer = setTimeout(() => this.#ensurePrepared(roles), delayMs).unref()
  }

  #setStatus(status: ClassifierStatus): void {
    this.status = status
    this.statusChanges.emit(status)
  }
}
