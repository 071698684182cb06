import { hash } from 'node:crypto'
import type { Message } from '../../../../shared/chat/conversation.ts'
import { DEFAULT_ROLE } from '../../../../shared/routing/roles.ts'
import { joinParagraphs } from '../../../util/text.ts'
import type { ChatGptConversation } from './export-schema.ts'
import { extractReasoning, extractVisibleText } from './message-text.ts'

/**
 * In characters. The user message is duplicated for each reply version, so the converted text can exceed the file size.
 */
const MAX_TEXT_LENGTH = 200_000_000

export interface ConvertedConversation {
  id: string
  title: string
  createdAt: number
  updatedAt: number
  head: string | null
  /** Ordered so that each parent precedes its children. */
  messages: Message[]
}

/** A user message and the assistant output accumulated so far along one branch. */
interface PartialTurn {
  parent: string | null
  question: { node: string; text: string; timestamp: number } | null
  reply: { node: string; text: string; reasoning: string; model: string | null; timestamp: number } | null
}

/** Derives a deterministic UUID from `components`, so that a repeated import can detect existing rows. */
function deriveId(...components: unknown[]): string {
  return hash('sha256', JSON.stringify(components)).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5')
}

/** Imported ids are version 8 UUIDs; locally generated ids are version 4. */
export function isImportedId(id: string): boolean {
  return /^\w{8}-\w{4}-8/.test(id)
}

function createTurnMessages(conversationId: string, { parent, question, reply }: PartialTurn): Message[] {
  // A regenerated reply is stored under a sibling user message, so `turnId` depends on both the question node and the
  // reply node.
  const turnId = deriveId(conversationId, question?.node, reply?.node)
  const role = DEFAULT_ROLE
  const commonFields = {
    conversation: conversationId,
    turn: turnId,
    role,
    session: `${role}-${conversationId.slice(0, 8)}`,
  }
  const messages: Message[] = []
  if (question) {
    messages.push({
      ...commonFields,
      kind: 'user',
      id: deriveId(turnId, 'user'),
      parent,
      createdAt: question.timestamp,
      text: question.text,
      choice: { role, source: 'imported', ranking: [], ms: 0 },
      switchedFrom: null,
      handoff: null,
    })
  }
  if (reply) {
    messages.push({
      ...commonFields,
      kind: 'assistant',
      id: deriveId(turnId, 'assistant'),
      parent: messages[0]?.id ?? parent,
      createdAt: reply.timestamp,
      text: reply.text,
      reasoning: reply.reasoning,
      toolCalls: [],
      status: 'complete',
      error: null,
      decision: null,
      served: { tier: null, endpoint: 'ChatGPT', model: reply.model ?? 'A model', zone: 'cloud', window: null },
      attempts: [],
      usage: null,
      firstTokenMs: null,
      durationMs: null,
      feedback: null,
    })
  }
  return messages
}

/** Converts a ChatGPT node tree to a message tree, preserving all branches. */
export function convertConversation(exported: ChatGptConversation): ConvertedConversation {
  const sourceId = exported.conversation_id || exported.id
  if (!sourceId) throw new Error('it has neither "conversation_id" nor "id"')
  const id = deriveId('chatgpt', sourceId)
  const nodes = new Map(Object.entries(exported.mapping))
  const createdAt = exported.create_time ?? exported.update_time ?? Date.now()
  // Sort newest first, so that the stack pops the oldest sibling first.
  const getCreateTime = (node: string): number => nodes.get(node)?.message?.create_time ?? 0
  const newestFirst = [...nodes.keys()].sort((a, b) => getCreateTime(a) - getCreateTime(b)).reverse()
  const children = Map.groupBy(newestFirst, (node) => {
    const parent = nodes.get(node)?.parent
    return parent && nodes.has(parent) ? parent : null
  })

  const messages = new Map<string, Message>()
  let textLength = 0
  const finishTurn = (partialTurn: PartialTurn): string | null => {
    const turnMessages = createTurnMessages(id, partialTurn)
    for (const message of turnMessages) {
      if (!messages.has(message.id)) textLength += message.text.length
      messages.set(message.id, message)
    }
    if (textLength > MAX_TEXT_LENGTH) throw new Error(`its branches exceed the limit of ${MAX_TEXT_LENGTH} characters`)
    return turnMessages.at(-1)?.id ?? partialTurn.parent
  }

  let head: string | null = null
  let visitedCount = 0
  const emptyTurn: PartialTurn = { parent: null, question: null, reply: null }
  const stack = (children.get(null) ?? []).map((node) => ({ node, partialTurn: emptyTurn, timestamp: createdAt }))
  for (let next = stack.pop(); next; next = stack.pop()) {
    let { node, partialTurn, timestamp } = next
    visitedCount++
    const message = nodes.get(node)?.message
    if (message) {
      timestamp = message.create_time ?? timestamp
      const text = extractVisibleText(message)
      const nodeReasoning = extractReasoning(message)
      if (message.author.role === 'user' && text) {
        partialTurn = { parent: finishTurn(partialTurn), question: { node, text, timestamp }, reply: null }
      } else if (text || nodeReasoning) {
        const { reply } = partialTurn
        const model = message.metadata?.model_slug ?? reply?.model ?? null
        const reasoning = joinParagraphs(reply?.reasoning ?? '', nodeReasoning)
        partialTurn = {
          ...partialTurn,
          reply: { node, text: joinParagraphs(reply?.text ?? '', text), reasoning, model, timestamp },
        }
      }
    }
    const childIds = children.get(node) ?? []
    if (node === exported.current_node) head = finishTurn(partialTurn)
    else if (childIds.length === 0) finishTurn(partialTurn)
    for (const child of childIds) stack.push({ node: child, partialTurn, timestamp })
  }
  if (visitedCount < nodes.size) throw new Error('its messages form a cycle')

  const allMessages = [...messages.values()]
  const newest = allMessages.toSorted((a, b) => a.createdAt - b.createdAt).at(-1)
  return {
    id,
    title: exported.title?.replace(/\s+/g, ' ').trim() || 'Imported from ChatGPT',
    createdAt,
    updatedAt: exported.update_time ?? newest?.createdAt ?? createdAt,
    head: head ?? newest?.id ?? null,
    messages: allMessages,
  }
}
