import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openStore } from '../../../src/main/store/store.ts'
import type { Message } from '../../../src/shared/chat/conversation.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

test('listByConversation reflects rollbacks and writes from any connection', () => {
  const path = join(createTempDirectory(), 'turnout.db')
  const [store, otherStore] = [openStore(path), openStore(path)]
  onTestFinished(() => {
    for (const { database } of [store, otherStore]) database.close()
  })
  const conversationId = store.conversations.create({}, null).id
  const commonFields = {
    conversation: conversationId,
    parent: null,
    turn: 't',
    role: 'default',
    session: 's',
    createdAt: 1,
  }
  const createReply = (id: string) => ({ ...commonFields, id, kind: 'assistant', text: id, reasoning: '' }) as Message
  const getTexts = () => store.messages.listByConversation(conversationId).map(({ text }) => text)

  store.messages.save(createReply('a'))
  expect(getTexts()).toEqual(['a'])
  store.messages.save(createReply('b'))
  store.messages.appendText('a', { text: '+', reasoning: '' })
  expect(getTexts()).toEqual(['a+', 'b'])
  otherStore.messages.appendText('b', { text: '!', reasoning: '' })
  expect(getTexts()).toEqual(['a+', 'b!'])

  const saveMessagesAndThrow = () => {
    store.messages.save(createReply('a'))
    store.messages.save(createReply('c'))
    expect(getTexts()).toEqual(['a', 'b!', 'c'])
    throw new Error('undone')
  }
  expect(() => store.database.transaction(saveMessagesAndThrow)).toThrow('undone')
  expect(getTexts()).toEqual(['a+', 'b!'])
  store.database.run('DELETE FROM conversations')
  expect(getTexts()).toEqual([])
})
