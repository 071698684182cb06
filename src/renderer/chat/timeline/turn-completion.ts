import type { ReplyStatus } from '../../../shared/chat/conversation.ts'
import { isSuperseded } from '../../../shared/routing/explain-step.ts'
import type { StepRow } from './timeline-rows.ts'

const INCOMPLETE_STATUS_MESSAGES: Partial<Record<ReplyStatus, string>> = {
  stopped: 'You stopped this reply.',
  length: 'The model reached its length limit, so the reply is cut off.',
  interrupted: 'This reply was interrupted when Turnout closed.',
  failed: 'The reply failed.',
}

/** Whether no further step follows in this turn, including a turn that ended without a complete reply. */
export function isFinalStep({ message, isLast, running }: StepRow): boolean {
  return isLast && !(running && (message.toolCalls.length > 0 || isSuperseded(message)))
}

/** For a final step, returns why its turn has no complete reply, or null if it has one. */
export function getIncompleteReason({ message, tools, warnings }: StepRow): string | null {
  const statusMessage = (message.status === 'failed' && message.error) || INCOMPLETE_STATUS_MESSAGES[message.status]
  if (statusMessage) return statusMessage
  if (message.toolCalls.length === 0 && !isSuperseded(message)) return null
  if (tools.some(({ status }) => status === 'interrupted')) return 'This run was interrupted when Turnout closed.'
  if (tools.some(({ result }) => result?.outcome === 'stopped')) return 'You stopped this run.'
  return warnings.at(-1)?.text ?? 'This run ended before the model gave its answer.'
}
