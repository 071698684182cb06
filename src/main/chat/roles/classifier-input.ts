import type { Message, UserMessage } from '../../../shared/chat/conversation.ts'
import { isSuperseded } from '../../../shared/routing/explain-step.ts'
import type { AttachmentReader } from '../../agent/attachments.ts'
import { describeAttachments } from '../../routing/attachment-excerpt.ts'
import { ExchangeTracker } from '../../routing/exchange-tracker.ts'
import { type ClassifierInput, getClassifiedText } from '../../routing/start-turn.ts'
import type { TurnDependencies } from '../turn/turn-dependencies.ts'

/** A user message on the path, or a draft, which has no `id`. */
type ClassifiedMessage = Pick<UserMessage, 'text' | 'attachments'> & { id?: string }

/** Returns the exchange that `message` follows, and the id of the turn that it would reject as a complaint. */
function findPrecedingExchange(
  path: readonly Message[],
  message: ClassifiedMessage,
): Pick<ClassifierInput, 'lastExchange'> & { turnId: string | undefined } {
  const tracker = new ExchangeTracker()
  let turnId: string | undefined
  let currentTurnId: string | undefined
  for (const entry of path) {
    if (entry.id === message.id) break
    if (entry.kind === 'user') {
      currentTurnId = entry.turn
      tracker.recordTurn(entry.role, getClassifiedText(entry.text, entry.attachments), entry.choice?.intent)
      if (entry.refused) tracker.recordOutcome('failed')
    } else if (entry.kind === 'assistant' && !isSuperseded(entry)) {
      const toolNames = entry.toolCalls.map(({ name }) => name)
      tracker.recordReply(entry.text, toolNames)
      if (entry.status === 'stopped') tracker.recordOutcome('stopped')
      else if (entry.status === 'failed' || entry.status === 'interrupted') tracker.recordOutcome('failed')
    } else if (entry.kind === 'notice' && entry.topic === 'problem' && entry.turn === currentTurnId) {
      tracker.recordOutcome('failed')
    }
    if (tracker.isLatestTurnRejectable) turnId = currentTurnId
  }
  return { lastExchange: tracker.lastExchange, turnId }
}

/** Describes `message` for `startRoutedTurn`. A `message` that is not on `path` is treated as following it. */
export function buildClassifierInput(
  path: readonly Message[],
  message: ClassifiedMessage,
  workspace: string | null,
  readAttachmentContent: AttachmentReader,
): ClassifierInput {
  const files = (message.attachments ?? []).map(({ id, name, kind }) => ({
    name,
    readText: kind === 'text' ? () => readAttachmentContent(id) : null,
  }))
  return {
    text: message.text,
    lastExchange: findPrecedingExchange(path, message).lastExchange,
    context: {
      attachments: describeAttachments(files),
      hasWorkspace: Boolean(workspace),
    },
  }
}

function findRejectedTurnId(path: readonly Message[], message: UserMessage): string | undefined {
  return message.choice?.intent === 'complaint' ? findPrecedingExchange(path, message).turnId : undefined
}

/** If `message` is a complaint, labels the turn that it refers to as rejected. Call after its role is assigned. */
export function recordComplaint(
  { labels, learning }: Pick<TurnDependencies, 'labels' | 'learning'>,
  path: readonly Message[],
  message: UserMessage,
): void {
  const turnId = findRejectedTurnId(path, message)
  if (turnId === undefined) return
  labels.recordRejection(turnId)
  learning.updateTurnExample(turnId)
}

/** Reverts `recordComplaint` for a `message` that is being edited. Its replacement is classified again. */
export function withdrawComplaint(
  { labels, learning }: Pick<TurnDependencies, 'labels' | 'learning'>,
  path: readonly Message[],
  message: UserMessage,
): void {
  const turnId = findRejectedTurnId(path, message)
  if (turnId === undefined) return
  labels.clearRejection(turnId)
  learning.updateTurnExample(turnId)
}
