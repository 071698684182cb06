import type { Message, SummaryMessage, UserMessage } from '../../shared/chat/conversation.ts'
import type { Settings } from '../../shared/settings/settings.ts'

/** Selects the messages of a path that one session may read. */
export interface HistoryScope {
  /** If true, the scope spans the sessions of all roles. */
  isShared: boolean
  includes(message: Message): boolean
}

/** Returns whether `session` has the form that `getOrCreateRoleSession` generates for `role`. */
function isGeneratedSessionId({ role, session }: UserMessage): boolean {
  return session.startsWith(`${role}-`) && /^[0-9a-f]{8}$/.test(session.slice(role.length + 1))
}

/** Returns the ids of the sessions on `path` that a `message:pre_route` hook created. */
export function findHookSessionIds(path: readonly Message[]): Set<string> {
  const seenIds = new Set<string>()
  const hookSessionIds = new Set<string>()
  for (const message of path) {
    if (message.kind !== 'user' || !message.choice || seenIds.has(message.session)) continue
    seenIds.add(message.session)
    if (message.choice.source === 'hook' && !isGeneratedSessionId(message)) hookSessionIds.add(message.session)
  }
  return hookSessionIds
}

/** Roles share one scope, unless `multi_role_router.handoff` is `none`. A hook's session is always isolated. */
export function getHistoryScope(
  path: readonly Message[],
  sessionId: string,
  { multi_role_router: router }: Pick<Settings, 'multi_role_router'>,
): HistoryScope {
  const hookSessionIds = findHookSessionIds(path)
  const isShared = router.handoff !== 'none' && !hookSessionIds.has(sessionId)
  function includesMessage(message: Message): boolean {
    if (message.kind === 'notice') return false
    if (isShared) return !hookSessionIds.has(message.session)
    // A message that was stopped before its role was assigned has only a provisional session.
    return message.session === sessionId && !(message.kind === 'user' && message.choice === null)
  }
  return { isShared, includes: includesMessage }
}

/** Returns whether `summary` was written from exactly the messages that precede it in `scope`. */
function matchesScope(summary: SummaryMessage, path: readonly Message[], scope: HistoryScope): boolean {
  if (summary.shared && scope.isShared) return true
  const precedingMessages = path.slice(0, path.indexOf(summary))
  const isFromOtherSession = ({ kind, session }: Message): boolean => kind !== 'notice' && session !== summary.session
  if (scope.isShared) return !precedingMessages.filter(scope.includes).some(isFromOtherSession)
  if (summary.shared) return !precedingMessages.some(isFromOtherSession)
  // A summary without `contextWindow` is from 0.1.0, and includes the exchanges that were handed off to its session.
  return (
    summary.contextWindow !== undefined ||
    !precedingMessages.some((message) => scope.includes(message) && message.kind === 'user' && message.handoff)
  )
}

/**
 * Returns the messages to send in `scope`. After a compaction these are the summary, that turn's user message and the
 * retained messages. A summary written for a smaller window than `contextWindow`, or for another scope, is ignored in
 * favor of the messages that it replaced.
 */
export function selectContext(path: readonly Message[], scope: HistoryScope, contextWindow: number | null): Message[] {
  const messages = path.filter(scope.includes)
  const summary = messages.findLast(
    (message): message is SummaryMessage =>
      message.kind === 'summary' &&
      (message.contextWindow ?? Infinity) >= (contextWindow ?? 0) &&
      matchesScope(message, path, scope),
  )
  const startIndex = summary ? messages.findIndex(({ id }) => id === (summary.keptFrom ?? summary.id)) : 0
  const retainedMessages = messages.slice(startIndex).filter(({ kind }) => kind !== 'summary')
  if (!summary) return retainedMessages
  const userMessage = messages
    .slice(0, startIndex)
    .findLast(({ kind, turn }) => kind === 'user' && turn === summary.turn)
  return [summary, ...(userMessage ? [userMessage] : []), ...retainedMessages]
}
