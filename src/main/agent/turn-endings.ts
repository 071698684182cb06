import type { Message, ReplyStatus, TurnEnding } from '../../shared/chat/conversation.ts'
import { isSuperseded } from '../../shared/routing/explain-step.ts'

type Ending = TurnEnding | 'interrupted' | 'length'

const RESUME_CONDITION = 'Resume it only if the user asks for that.'

const TEXT_BY_ENDING: Record<Ending, string> = {
  stopped: `[The user stopped this turn before it was finished. Its request is withdrawn. ${RESUME_CONDITION}]`,
  failed: `[This turn failed with an error and was cut off here, unfinished. ${RESUME_CONDITION}]`,
  interrupted: `[This turn was interrupted here, unfinished. ${RESUME_CONDITION}]`,
  step_limit: `[This turn reached its step limit and was stopped here, unfinished. ${RESUME_CONDITION}]`,
  length: `[This reply was cut off here by its length limit. ${RESUME_CONDITION}]`,
}

const ENDING_BY_STATUS: Record<ReplyStatus, Ending | null> = {
  complete: null,
  length: 'length',
  stopped: 'stopped',
  failed: 'failed',
  interrupted: 'interrupted',
  streaming: 'interrupted',
}

/** Returns how the turn that ends with `lastMessage` ended, or null if it completed. */
export function getTurnEnding(lastMessage: Message): Ending | null {
  if (lastMessage.ending) return lastMessage.ending
  if (lastMessage.kind === 'assistant')
    return isSuperseded(lastMessage) ? 'interrupted' : ENDING_BY_STATUS[lastMessage.status]
  return lastMessage.kind === 'tool' && lastMessage.result?.outcome === 'stopped' ? 'stopped' : 'interrupted'
}

/** Returns the text that tells a model that the turn ending with `lastMessage` is unfinished, or '' if it completed. */
export function formatTurnEnding(lastMessage: Message): string {
  const ending = getTurnEnding(lastMessage)
  return ending ? TEXT_BY_ENDING[ending] : ''
}
