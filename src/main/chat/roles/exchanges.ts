import type { Message } from '../../../shared/chat/conversation.ts'
import { isValidAnswer } from '../../agent/transcript.ts'

interface Exchange {
  role: string
  user: string
  assistant: string
}

/** Pairs each user message with the concatenated text of its valid answers. */
export function groupIntoExchanges(messages: readonly Message[]): Exchange[] {
  const exchanges: Exchange[] = []
  for (const message of messages) {
    const currentExchange = exchanges.at(-1)
    if (message.kind === 'user' && !message.refused)
      exchanges.push({
        role: message.role,
        user: message.text,
        assistant: '',
      })
    else if (currentExchange && isValidAnswer(message))
      currentExchange.assistant += (currentExchange.assistant && '\n\n') + message.text
  }
  return exchanges
}
