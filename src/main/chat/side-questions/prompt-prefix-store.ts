import { LRUCache } from 'lru-cache'
import type { AssistantMessage, Message } from '../../../shared/chat/conversation.ts'
import type { ServingModel } from '../../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { getHistoryScope } from '../../agent/history.ts'
import { appendMessages } from '../../dispatch/prompt-cache.ts'
import type { ChatRequest } from '../../llm/chat-types.ts'
import type { Logger } from '../../platform/logger.ts'
import { getActivePath } from '../active-path.ts'
import { type RebuildRequestDependencies, rebuildRequest } from './rebuild-request.ts'
import { toIncrementalMessages } from './side-request.ts'

/** Servers cache few prefixes, and an evicted snapshot can be rebuilt from stored messages. */
const MAX_SNAPSHOTS = 8

/** The exact request sent for one agent step. */
export interface RequestSnapshot {
  conversationId: string
  turnId: string
  sessionId: string
  /** Whether `request` has the history of all roles. */
  isShared: boolean
  /** The id of the assistant message that responds to `request`. */
  messageId: string
  request: ChatRequest
  served: ServingModel
}

/** The request last sent to a conversation's model, extended with the messages added since. */
export interface PromptPrefix {
  sessionId: string
  served: ServingModel
  request: ChatRequest
}

export interface PromptPrefixDependencies extends RebuildRequestDependencies {
  log: Logger
}

export function findLastServedReply(
  path: readonly Message[],
): (AssistantMessage & { served: ServingModel }) | undefined {
  return path.findLast(
    (message): message is AssistantMessage & { served: ServingModel } =>
      message.kind === 'assistant' && message.served !== null,
  )
}

/** Tracks the prompt prefix that the server has cached for each conversation. */
export class PromptPrefixStore {
  readonly #dependencies: PromptPrefixDependencies
  readonly #snapshots = new LRUCache<string, RequestSnapshot>({ max: MAX_SNAPSHOTS })

  constructor(dependencies: PromptPrefixDependencies) {
    this.#dependencies = dependencies
  }

  recordSnapshot(snapshot: RequestSnapshot): void {
    // Clone `request`, because the agent loop and hooks may mutate the original.
    const request = structuredClone(snapshot.request)
    this.#snapshots.set(snapshot.conversationId, { ...snapshot, request })
  }

  /**
   * Builds the prefix from the request snapshot. Returns null if there is no snapshot, the active branch or the
   * history scope has changed, or another process has added a reply.
   */
  findFromSnapshot(conversationId: string): PromptPrefix | null {
    const snapshot = this.#snapshots.get(conversationId)
    if (!snapshot) return null
    const path = getActivePath(this.#dependencies.store, conversationId) ?? []
    const replyIndex = path.findIndex(({ id }) => id === snapshot.messageId)
    if (replyIndex < 0 || findLastServedReply(path.slice(replyIndex + 1))) return null
    const { sessionId, served, request } = snapshot
    const scope = getHistoryScope(path, sessionId, this.#dependencies.settings.current)
    if (scope.isShared !== snapshot.isShared) return null
    const newMessages = path.slice(replyIndex).filter(scope.includes)
    return { sessionId, served, request: appendMessages(request, toIncrementalMessages(newMessages)) }
  }

  /** Returns the prefix from the snapshot if it is valid, and otherwise rebuilds it from stored messages. */
  async findPrefix(conversationId: string): Promise<PromptPrefix | null> {
    const snapshotPrefix = this.findFromSnapshot(conversationId)
    if (snapshotPrefix) return snapshotPrefix
    const reply = findLastServedReply(getActivePath(this.#dependencies.store, conversationId) ?? [])
    if (!reply) return null
    const rebuilt = await rebuildRequest(this.#dependencies, conversationId).catch((error) => {
      this.#dependencies.log.warn(
        `Failed to rebuild the request of conversation ${conversationId}: ${getErrorMessage(error)}`,
      )
      return null
    })
    // Reject a request from a different session, whose messages were never sent to this model.
    return rebuilt?.sessionId === reply.session ? { ...rebuilt, served: reply.served } : null
  }
}
