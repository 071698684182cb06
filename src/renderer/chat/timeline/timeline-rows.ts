import type {
  AssistantMessage,
  Message,
  NoticeMessage,
  SummaryMessage,
  ToolMessage,
  UserMessage,
} from '../../../shared/chat/conversation.ts'
import type { Tier } from '../../../shared/endpoints/models.ts'

export interface StepRow {
  kind: 'step'
  message: AssistantMessage
  userMessage: UserMessage | undefined
  tools: ToolMessage[]
  /** Notices with topic `problem` that were emitted during or directly after the step. */
  warnings: NoticeMessage[]
  /** The serving tier if it differs from the previous tier in this turn, otherwise null. */
  switchedTier: Tier | null
  /** Whether this is the latest step of its turn. */
  isLast: boolean
  /** Whether the step's turn is in progress. */
  running: boolean
}

interface UserMessageRow {
  kind: 'user'
  message: UserMessage
  answered: boolean
  running: boolean
}

export type TimelineRow =
  StepRow | UserMessageRow | { kind: 'summary'; message: SummaryMessage } | { kind: 'notice'; message: NoticeMessage }

/**
 * Groups `messages` into rows in one pass. An assistant message and its tool messages form one row. `isRunning` applies
 * only to the last turn.
 */
export function buildTimelineRows(messages: readonly Message[], isRunning: boolean): TimelineRow[] {
  const rows: TimelineRow[] = []
  let userRow: UserMessageRow | undefined
  let stepRow: StepRow | undefined
  let previousTier: Tier | null = null
  for (const message of messages) {
    if (message.kind === 'user') {
      userRow = { kind: 'user', message, answered: false, running: false }
      stepRow = undefined
      previousTier = null
      rows.push(userRow)
    } else if (message.kind === 'assistant') {
      if (userRow) userRow.answered = true
      if (stepRow) stepRow.isLast = false
      const servedTier = message.served?.tier ?? null
      const switchedTier = previousTier && servedTier !== previousTier ? servedTier : null
      previousTier = servedTier ?? previousTier
      stepRow = {
        kind: 'step',
        message,
        userMessage: userRow?.message,
        tools: [],
        warnings: [],
        switchedTier,
        isLast: true,
        running: false,
      }
      rows.push(stepRow)
    } else if (message.kind === 'tool') {
      stepRow?.tools.push(message)
    } else if (message.kind === 'summary') {
      rows.push({ kind: 'summary', message })
    } else if (message.topic === 'problem' && stepRow?.message.turn === message.turn && stepRow === rows.at(-1)) {
      stepRow.warnings.push(message)
    } else {
      rows.push({ kind: 'notice', message })
    }
  }
  if (userRow) userRow.running = isRunning
  if (stepRow) stepRow.running = isRunning
  return rows
}
