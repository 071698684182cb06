import type { AssistantMessage, Message, ToolMessage, UserMessage } from '../../shared/chat/conversation.ts'
import type { ImageContent, ToolCall } from '../../shared/endpoints/models.ts'
import { isSuperseded } from '../../shared/routing/explain-step.ts'
import type { ChatMessage } from '../llm/chat-types.ts'
import { buildRedoPrompt } from '../routing/route-notes.ts'
import { type AttachmentReader, buildUserContent } from './attachments.ts'
import { formatTurnEnding } from './turn-endings.ts'
import { appendTurnNote, escapeNoteTags } from './turn-notes.ts'

const SUMMARY_HEADING = 'Notes on the earlier part of this conversation, which is no longer shown:'
const INTERRUPTED_RESULT_TEXT = 'The app closed before this call finished. Check what it did before you repeat it.'

/**
 * Returns whether `message` is an answer, as opposed to a failed, empty or superseded reply.
 */
export function isValidAnswer(message: Message): message is AssistantMessage {
  return message.kind === 'assistant' && message.status !== 'failed' && message.text !== '' && !isSuperseded(message)
}

function collectToolResults(messages: readonly Message[], index: number): ToolMessage[] {
  const results: ToolMessage[] = []
  for (let next = messages[index + 1]; next?.kind === 'tool'; next = messages[index + 1 + results.length]) {
    results.push(next)
  }
  return results
}

export function toToolChatMessage(call: ToolCall, content: string, images: ImageContent[] | undefined): ChatMessage {
  return {
    role: 'tool',
    toolCallId: call.id,
    name: call.name,
    content: escapeNoteTags(content),
    ...(images && { images }),
  }
}

function convertToolMessage({ call, status, text, result }: ToolMessage): ChatMessage {
  return toToolChatMessage(call, status === 'done' ? text : INTERRUPTED_RESULT_TEXT, result?.images)
}

/** Converts stored messages to the model's chat format. This is the only conversion point. */
export function toChatMessages(messages: readonly Message[], readAttachmentContent: AttachmentReader): ChatMessage[] {
  const transcript: ChatMessage[] = []
  const appendText = (role: 'user' | 'assistant', content: string): void => {
    const lastMessage = transcript.at(-1)
    if (content === '') return
    // Merge consecutive messages with the same role, because some chat templates reject them.
    if (lastMessage?.role === role) lastMessage.content += `\n\n${content}`
    else transcript.push({ role, content })
  }
  const appendUserMessage = ({ text, attachments = [], note }: UserMessage): void => {
    const { content, images } = buildUserContent(text, attachments, readAttachmentContent)
    appendText('user', appendTurnNote(content, note))
    const lastMessage = transcript.at(-1)
    if (lastMessage?.role === 'user' && images.length > 0)
      lastMessage.images = [...(lastMessage.images ?? []), ...images]
  }
  // A failed reply is sent only if it ended its turn. Otherwise a retry replaced it.
  const appendTurnEnding = (lastMessage: Message): void => {
    if (lastMessage.kind === 'assistant' && lastMessage.status === 'failed') appendText('assistant', lastMessage.text)
    appendText('assistant', formatTurnEnding(lastMessage))
  }
  const refusedTurnIds = new Set(
    messages.flatMap((message) => (message.kind === 'user' && message.refused ? message.turn : [])),
  )
  const sentMessages = messages.filter(({ kind, turn }) => kind === 'summary' || !refusedTurnIds.has(turn))
  for (const [index, message] of sentMessages.entries()) {
    if (message.kind === 'summary')
      appendText('user', appendTurnNote(`${SUMMARY_HEADING}\n${message.text}`, message.note))
    if (message.kind === 'user') {
      const previousMessage = sentMessages[index - 1]
      if (previousMessage && previousMessage.kind !== 'summary') appendTurnEnding(previousMessage)
      appendUserMessage(message)
    }
    if (message.kind !== 'assistant') continue
    // Servers reject a tool call without a result, so send only the calls that have a tool message.
    const results = collectToolResults(sentMessages, index)
    if (results.length > 0) {
      const toolCalls = results.map(({ call }) => call)
      transcript.push({ role: 'assistant', content: message.text, toolCalls }, ...results.map(convertToolMessage))
    } else if (message.review?.verdict === 'redo') {
      appendText('assistant', message.text)
      appendText('user', buildRedoPrompt(message.review.text))
    } else if (isValidAnswer(message)) {
      appendText('assistant', message.text)
    }
  }
  return transcript
}
