import type { AssistantMessage, Conversation, Message } from '../../shared/chat/conversation.ts'
import type { ConversationFormat } from '../../shared/ipc/data.ts'
import { isSuperseded } from '../../shared/routing/explain-step.ts'
import { getMessagePath } from '../store/message-tree.ts'
import { openStore, type Store } from '../store/store.ts'
import { formatCodeBlock } from './code-block.ts'

const JSON_VERSION = 1

/** Collapses whitespace in `text` to single spaces and escapes Markdown metacharacters. */
function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#&~]/g, '\\$&')
}

function formatDetailsBlock(title: string, text: string): string {
  return `<details>\n<summary>${title}</summary>\n\n${formatCodeBlock(text)}\n\n</details>`
}

function formatReplyBlocks(reply: AssistantMessage): string[] {
  const { role, served, status, reasoning, text, error } = reply
  const metadata = [
    role,
    served && `${served.model} on ${served.endpoint}`,
    served?.tier,
    status !== 'complete' && (status === 'length' ? 'cut at the length limit' : status),
    isSuperseded(reply) && 'superseded',
  ]
  return [
    '## Assistant',
    `_${escapeMarkdown(metadata.filter(Boolean).join(' · '))}_`,
    reasoning && formatDetailsBlock('Reasoning', reasoning),
    closeFence(text),
    error ? `> ${escapeMarkdown(error)}` : '',
  ]
}

/** Terminates an unclosed code fence in `text`, which would otherwise extend over subsequent messages. */
function closeFence(text: string): string {
  let openFence = ''
  for (const [, fence = '', infoString = ''] of text.matchAll(/^(`{3,}|~{3,})(.*)$/gm)) {
    if (!openFence) openFence = infoString.includes('`') ? '' : fence
    else if (fence.startsWith(openFence) && infoString.trim() === '') openFence = ''
  }
  return openFence ? `${text}\n${openFence}` : text
}

function formatMessageBlocks(message: Message): string[] {
  switch (message.kind) {
    case 'user': {
      const attachmentLines = (message.attachments ?? []).map(({ name }) => `_Attached: ${escapeMarkdown(name)}_`)
      return ['## You', closeFence(message.text), ...attachmentLines]
    }
    case 'assistant':
      return formatReplyBlocks(message)
    case 'tool':
      return [
        `**Tool: ${escapeMarkdown(message.call.name)}** (${message.result?.outcome ?? message.status})`,
        formatCodeBlock(message.args ? JSON.stringify(message.args, null, 2) : message.call.arguments, 'json'),
        message.text && formatDetailsBlock('Result', message.text),
      ]
    case 'summary':
      return [formatDetailsBlock('Summary of earlier messages', message.text)]
    case 'notice':
      return [`> ${escapeMarkdown(message.text)}`]
  }
}

function toMarkdown({ title, head }: Conversation, tree: Message[]): string {
  const blocks = [
    `# ${escapeMarkdown(title || 'Conversation')}`,
    ...getMessagePath(tree, head).flatMap(formatMessageBlocks),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}

function toJson(
  { attachments: files, conversations }: Store,
  { id, title, updatedAt, head }: Conversation,
  messages: Message[],
): string {
  const attachments = messages.flatMap((message) => (message.kind === 'user' && message.attachments) || [])
  const contents = attachments.map((file) => [file.id, files.readContent(file.id)?.toString('base64') ?? null])
  const document = {
    format: 'turnout-conversation',
    version: JSON_VERSION,
    conversation: { id, title, updatedAt, head, parameters: conversations.getParameters(id) },
    messages,
    attachments: Object.fromEntries(contents),
  }
  return `${JSON.stringify(document, null, 2)}\n`
}

export function renderConversation(input: { databasePath: string; id: string; format: ConversationFormat }): string {
  const store = openStore(input.databasePath)
  try {
    const conversation = store.conversations.get(input.id)
    const tree = store.messages.listByConversation(input.id)
    return input.format === 'json' ? toJson(store, conversation, tree) : toMarkdown(conversation, tree)
  } finally {
    store.database.close()
  }
}
