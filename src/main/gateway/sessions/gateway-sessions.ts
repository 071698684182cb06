import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Finding } from '../../../shared/privacy/findings.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import type { PrivacyPolicy } from '../../privacy/privacy-policy.ts'
import { getRequestTexts, type SensitiveDataScanner } from '../../privacy/sensitive-data-scanner.ts'
import { getBodyFindings, getBodyMessages, type RequestBody } from '../request/request-body.ts'
import { ClientConversation, type ClientConversationDependencies } from './client-conversation.ts'
import { SessionFindings } from './session-findings.ts'
import { compareHistories } from './transcript.ts'

/**
 * Cache limits. Each body is stored as bytes and as parsed messages; an evicted body is parsed again on its next
 * request.
 */
const MAX_BYTES = 128 * 2 ** 20
const MAX_CACHE_KEYS = 1000
const MAX_CONVERSATIONS_PER_KEY = 16
/** Longer than a user's tool approval plus the tool's run time. */
const IDLE_TIMEOUT_MS = 30 * 60_000
const PURGE_INTERVAL_MS = 60_000

function estimateMemoryBytes(conversations: ClientConversation[]): number {
  return conversations.reduce((sum, { body }) => sum + 2 * body.bytes.length + 300 * body.items.length + 4000, 0)
}

/** Caches active client conversations. A session has one conversation per agent and per auxiliary request. */
export class GatewaySessions {
  readonly #dependencies: ClientConversationDependencies
  readonly #conversations = new LRUCache<string, ClientConversation[]>({
    max: MAX_CACHE_KEYS,
    maxSize: MAX_BYTES,
    sizeCalculation: (conversations) => Math.min(MAX_BYTES, estimateMemoryBytes(conversations)),
    ttl: IDLE_TIMEOUT_MS,
    noDisposeOnSet: true,
    disposeAfter: (conversations) => {
      for (const conversation of conversations) conversation.close()
    },
  })
  readonly #findings: SessionFindings
  readonly #purgeTimer = setInterval(() => this.#conversations.purgeStale(), PURGE_INTERVAL_MS).unref()
  #scannerVersion = ''

  constructor(dependencies: ClientConversationDependencies) {
    this.#dependencies = dependencies
    this.#findings = new SessionFindings(dependencies.store.database)
  }

  /** Returns the latest body of each conversation under `key`, newest first. */
  getBodies(key: string): RequestBody[] {
    return (this.#conversations.get(key) ?? []).map(({ body }) => body)
  }

  /** Returns the conversation that `history` continues or repeats, or a new one. It stays busy until `endCall`. */
  acquireConversation(
    key: string,
    clientSessionId: string | null,
    body: RequestBody,
    history: ChatMessage[],
  ): ClientConversation {
    const conversations = this.#conversations.get(key) ?? []
    // A first request without a session id can't paraphrase earlier text, so it doesn't inherit findings from a
    // matching conversation.
    const isFirstRequest = !history.some(({ role }) => role === 'assistant')
    const ranked = conversations
      .filter(({ sessionId }) =>
        clientSessionId === null
          ? !(isFirstRequest && this.#findings.get(sessionId).length > 0)
          : sessionId === clientSessionId,
      )
      .map((conversation) => ({ conversation, ...compareHistories(conversation.history, history) }))
      .sort((a, b) => b.sharedCount - a.sharedCount)
    const match = ranked.find(
      ({ conversation, sharedCount }) => !conversation.isBusy && sharedCount === conversation.history.length,
    )
    // Unrelated clients may send the same first message, but a history that shares an assistant message belongs to the
    // same session.
    const related = ranked.find(({ sharedCount }) =>
      history.slice(0, sharedCount).some(({ role }) => role === 'assistant'),
    )
    const conversation =
      match?.conversation ??
      new ClientConversation(
        this.#dependencies,
        clientSessionId ?? related?.conversation.sessionId ?? randomUUID(),
        body,
      )
    conversation.beginCall(body, history, match?.hasEditedResults ?? false)

    const retained = [conversation, ...conversations.filter((other) => other !== conversation)]
    while (
      retained.length > MAX_CONVERSATIONS_PER_KEY ||
      (retained.length > 1 && estimateMemoryBytes(retained) > MAX_BYTES / 2)
    )
      retained.pop()?.close()
    this.#conversations.set(key, retained)
    return conversation
  }

  /** Adds the current body's findings to the session and returns all of the session's active findings. */
  collectFindings({ sessionId, body }: ClientConversation, scanner: SensitiveDataScanner): Finding[] {
    return this.#findings.add(sessionId, getBodyFindings(body), scanner)
  }

  /** Rescans cached histories when the scanner version changes, before clients replace them with summaries. */
  rescanHistories(privacyPolicy: Pick<PrivacyPolicy, 'scanner' | 'scanTexts'>): void {
    const { scanner } = privacyPolicy
    if (scanner.version === this.#scannerVersion) return
    this.#scannerVersion = scanner.version
    for (const { sessionId, body } of [...this.#conversations.values()].flat()) {
      this.#findings.add(
        sessionId,
        privacyPolicy.scanTexts(getRequestTexts({ messages: getBodyMessages(body) })),
        scanner,
      )
    }
  }

  close(): void {
    clearInterval(this.#purgeTimer)
    this.#conversations.clear()
  }
}
