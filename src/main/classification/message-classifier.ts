import type { Role } from '../../shared/routing/roles.ts'
import type { ClassifierStatus } from '../../shared/routing/routing.ts'
import type { Emitter } from '../../shared/util/emitter.ts'
import type { EmbedTexts, Vector } from '../embedding/vectors.ts'

/** The last exchange of the current task, skipping thanks and small talk, and the role that generated its reply. */
export interface LastExchange {
  role: string
  user: string
  assistant: string
  /** Names of the tools called during the turn. */
  toolNames?: string[]
  outcome?: 'completed' | 'stopped' | 'failed'
}

/** What accompanies a message, other than its text and the previous exchange. */
export interface MessageContext {
  /** `excerpt` is empty for a file without text, such as an image. */
  attachments: { name: string; excerpt: string }[]
  hasWorkspace: boolean
}

/** `complaint` includes asking for a stronger model or more thought. `small_talk` includes thanks. */
export type MessageIntent = 'request' | 'complaint' | 'small_talk'

/** The on-device classification of one message, given the previous exchange. */
export interface MessageClassification {
  /** Roles by descending probability. Empty until the embedding model is ready, and for an acknowledgement. */
  ranking: { role: string; probability: number }[]
  /** Whether the top role's score and margin are high enough to select it. */
  isConfident: boolean
  /**
   * Whether the message depends on the previous turn ("ok", "and the tests?", "summarise that") and so retains its
   * role.
   */
  continuation: boolean
  /** Defaults to `request`. `continuation` is true for a complaint. */
  intent?: MessageIntent
  /** In [0, 1], higher where the capable tier gains more. */
  difficulty: number
  /** Set if the top role comes from the user's re-route of a similar message. */
  corrected?: true
}

export interface EmbeddingProvider {
  embedText(text: string): Promise<Vector>
  /** Results are cached on disk, so this must not be called with user messages. */
  embedTexts: EmbedTexts
}

export interface MessageClassifier {
  /** Never rejects and never waits for a download. Without the embedding model, it uses lexical rules only. */
  classifyMessage(
    text: string,
    roles: readonly Role[],
    lastExchange?: LastExchange,
    context?: MessageContext,
  ): Promise<MessageClassification>
  /**
   * Downloads and loads the embedding model and embeds the examples of `roles`. Rejects with the underlying error on
   * failure. With `lazy`, the model is not loaded until a text must be embedded.
   */
  prepareRoles(roles: readonly Role[], options?: { lazy: boolean }): Promise<void>
  /** Returns the embedding functions after the model and `roles` are prepared. */
  getEmbeddingProvider(roles: readonly Role[]): Promise<EmbeddingProvider>
  readonly status: ClassifierStatus
  readonly statusChanges: Emitter<ClassifierStatus>
  close(): Promise<void>
}
