/** Generates synthetic text and conversations. */
import { randomUUID } from 'node:crypto'
import type { Store } from '../../src/main/store/store.ts'
import type { Message } from '../../src/shared/chat/conversation.ts'
import { SeededRandom } from '../../test/support/fixtures/seeded-random.ts'

const MESSAGES_PER_CONVERSATION = 50
const WORDS_PER_MESSAGE = 30
const COMMON_WORDS = 'the to and of a in is that for with this you it can configure server model context'.split(' ')
const USER_MESSAGE_FIELDS = {
  kind: 'user',
  choice: { role: 'default', source: 'manual', ranking: [], ms: 0 },
  switchedFrom: null,
  handoff: null,
}
const ASSISTANT_MESSAGE_FIELDS = {
  kind: 'assistant',
  status: 'complete',
  reasoning: '',
  toolCalls: [],
  attempts: [],
  served: null,
}

const random = new SeededRandom()
/** Samples a rank in [0, `size`) from a Zipf distribution, as in natural language. */
const sampleZipfRank = (size: number): number => Math.floor(size ** random.nextFloat()) - 1
const generateLetter = (): string => String.fromCharCode(97 + random.nextInt(26))
const vocabulary = [
  ...COMMON_WORDS,
  ...Array.from({ length: 50_000 }, () => Array.from({ length: 4 + random.nextInt(6) }, generateLetter).join('')),
]
vocabulary[20_000] = 'zebra'

export const generateWords = (count: number): string =>
  Array.from({ length: count }, () => vocabulary[sampleZipfRank(vocabulary.length)]).join(' ')
const generateHanText = (count: number): string =>
  String.fromCharCode(...Array.from({ length: count }, () => 0x4e00 + sampleZipfRank(3000)))

/** Inserts a conversation of alternating user and assistant messages and returns its id. */
export function addConversation(
  { conversations, messages }: Store,
  messageCount: number,
  generateText = generateWords,
): string {
  const conversationId = conversations.create().id
  const messageIds = Array.from({ length: messageCount }, () => randomUUID())
  const baseFields = { conversation: conversationId, role: 'default', session: 'default', createdAt: Date.now() }
  const generatedMessages = messageIds.map((id, index) => {
    const treeFields = { id, parent: messageIds[index - 1] ?? null, turn: messageIds[index - (index % 2)] }
    return {
      ...baseFields,
      ...treeFields,
      ...(index % 2 ? ASSISTANT_MESSAGE_FIELDS : USER_MESSAGE_FIELDS),
      text: generateText(WORDS_PER_MESSAGE),
    } as Message
  })
  messages.insertImportedMessages([{ updatedAt: baseFields.createdAt, messages: generatedMessages }])
  return conversations.update(conversationId, { title: generateText(5), head: messageIds.at(-1) }).id
}

/** Inserts `messageCount` messages in conversations of 50, 20% of them in Chinese. Returns the conversation ids. */
export function populateHistory(store: Store, messageCount: number): string[] {
  const conversationIds = store.database.transaction(() =>
    Array.from({ length: messageCount / MESSAGES_PER_CONVERSATION }, (_, index) =>
      addConversation(store, MESSAGES_PER_CONVERSATION, index % 5 === 0 ? generateHanText : generateWords),
    ),
  )
  store.database.truncateWriteAheadLog()
  return conversationIds
}
