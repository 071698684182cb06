import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { hasExpiredConversations, purgeExpiredConversations } from '../../../src/main/store/purge.ts'
import { PurgeScheduler } from '../../../src/main/store/purge-scheduler.ts'
import { searchConversations } from '../../../src/main/store/search.ts'
import { openStore, type Store } from '../../../src/main/store/store.ts'
import { applyListChanges } from '../../../src/renderer/state/apply-list-changes.ts'
import type { Message } from '../../../src/shared/chat/conversation.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

let store: Store
let conversationId: string
let messageCount = 0

beforeEach(() => {
  store = openStore(join(createTempDirectory(), 'turnout.db'))
  conversationId = store.conversations.create().id
})
afterEach(() => store.database.close())

function saveMessage(text, overrides = {}) {
  const commonFields = {
    id: `m${++messageCount}`,
    conversation: conversationId,
    parent: null,
    turn: 't',
    role: 'default',
    session: 's',
  }
  const message = { ...commonFields, kind: 'user', createdAt: messageCount, text, ...overrides } as Message
  store.messages.save(message)
  return message
}
const runSearch = (query, limit = 30) => searchConversations(store.database, query, limit)
const getHighlights = (query) =>
  runSearch(query).messages.map(({ snippet }) => snippet.filter((_, index) => index % 2).join('|'))

test.each([
  ['Le CAFÉ est prêt', 'cafe pret', 'CAFÉ|prêt'],
  ['plain cafe', 'Café', 'cafe'],
  ['Le cafe\u0301 noir', 'café', 'cafe\u0301'],
  ['Die Straße ist lang', 'strasse', 'Straße'],
  ['configure the server', 'serv conf', 'conf|serv'],
  ['written in C or Go', 'c', 'C'],
  ['written in C or Go', 'go', 'Go'],
  ['我们明天去北京开会', '北京', '北京'],
  ['我们明天去北京开会', '京', '京'],
  ['用Python写代码', 'python写', 'Python写'],
  ['東京でﾗｰﾒﾝを食べた', 'ラーメン', 'ﾗｰﾒﾝ'],
  ['내일 서울에서 만나요', '서울', '서울'],
  ['ฉันชอบกินข้าวผัด', 'ข้าว', 'ข้าว'],
  ['मुझे हिन्दी पसंद है', 'हिन्दी', 'हिन्द'],
  ['ПРИВЕТ, мир', 'привет', 'ПРИВЕТ'],
  ['call read_file("a") OR NOT', 'read_file( NOT', 'read_file|NOT'],
  [`${'ﬁller '.repeat(500)}needle ${'more '.repeat(500)}`, 'needle', 'needle'],
])('finds and highlights the match in case %#', (text, query, expected) => {
  saveMessage('Something else: 北方')
  saveMessage(text)
  expect(getHighlights(query)).toEqual([expected])
})

test('requires all terms to match and CJK characters to be adjacent', () => {
  saveMessage('北方的南京 red')
  expect(getHighlights('北京')).toEqual([])
  expect(getHighlights('red blue')).toEqual([])
})

test('arbitrary queries cause no FTS syntax error, and arbitrary text can be deleted from the index', () => {
  const fragment = fc.oneof(
    fc.constantFrom('"', '*', ' NEAR(', ' OR ', 'text:', '^', '-', '\0'),
    fc.string({ unit: 'binary' }),
  )
  const text = fc.array(fragment).map((fragments) => fragments.join(''))
  fc.assert(
    fc.property(text, (input) => {
      saveMessage(input)
      runSearch(input)
    }),
    { seed: 8 },
  )
  store.database.run('DELETE FROM conversations')
  store.database.run('CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, message_index, row)')
  expect(store.database.all('SELECT term FROM words')).toEqual([])
})

test('indexes a reply only after streaming ends', () => {
  const reply = saveMessage('', { kind: 'assistant', status: 'streaming', reasoning: '' })
  store.messages.appendText(reply.id, { text: 'walrus', reasoning: '' })
  expect(getHighlights('walrus')).toEqual([])
  store.messages.save({ ...reply, text: 'walrus', status: 'interrupted' })
  expect(getHighlights('walrus')).toEqual(['walrus'])
})

test('returns the newest matches first and sets `more` when the limit is exceeded', () => {
  const ids = [saveMessage('otter'), saveMessage('otter'), saveMessage('otter')].map(({ id }) => id)
  expect(runSearch('otter', 2)).toMatchObject({
    messages: [{ messageId: ids[2] }, { messageId: ids[1] }],
    hasMore: true,
  })
})

test('matches only the current title of a renamed conversation', () => {
  store.conversations.update(conversationId, { title: 'Old name' })
  store.conversations.update(conversationId, { title: 'Zürich 旅行' })
  expect(runSearch('old').titles).toEqual([])
  expect(runSearch('z 旅').titles).toMatchObject([
    { conversationId: conversationId, snippet: ['', 'Z', 'ürich ', '旅', '行'] },
  ])
})

test('a deleted conversation is excluded from search, restorable, and absent from the file after a purge', () => {
  saveMessage('xylophonist')
  store.conversations.update(conversationId, { title: 'xylophonist' })
  store.conversations.delete(conversationId)
  expect(runSearch('xylo')).toMatchObject({ titles: [], messages: [] })
  store.conversations.restore(conversationId)
  expect(runSearch('xylo')).toMatchObject({ titles: [{}], messages: [{}] })
  store.conversations.delete(conversationId)
  purgeExpiredConversations(store.database, Date.now() + 120_000)
  expect(readFileSync(store.database.path).includes('lophonist')).toBe(false)
})

test('a purge interrupted at any write leaves no tokens in the index after it resumes', () => {
  saveMessage('kingfisher')
  for (let writeLimit = 0, wasInterrupted = true; wasInterrupted; writeLimit++) {
    conversationId = store.conversations.create().id
    for (let index = 0; index < 40; index++) saveMessage(`A xylophonist plays ${'on and '.repeat(20)}${index}`)
    store.conversations.delete(conversationId)
    const now = Date.now() + 120_000
    let remainingWrites = writeLimit
    try {
      purgeExpiredConversations(store.database, now, (operation) =>
        remainingWrites-- > 0 ? operation() : expect.unreachable(),
      )
      wasInterrupted = false
    } catch {
      purgeExpiredConversations(store.database, now)
    }
    expect(hasExpiredConversations(store.database, now)).toBe(false)
    expect(
      store.database.all("SELECT id FROM message_index_data WHERE instr(block, CAST('lophonist' AS BLOB))"),
    ).toEqual([])
    expect(getHighlights('king')).toEqual(['king'])
  }
})

test('PurgeScheduler purges only expired conversations, which cannot be restored', async () => {
  const retainedMessage = saveMessage('kingfisher')
  const recentlyDeletedId = store.conversations.create().id
  store.conversations.delete(recentlyDeletedId)
  conversationId = store.conversations.create().id
  for (let index = 0; index < 200; index++) saveMessage(`xylophonist ${index}`)
  store.database.run('UPDATE conversations SET deleted_at = 1 WHERE id = ?', conversationId)
  expect(() => store.conversations.restore(conversationId)).toThrow('undo timeout of 60 s has expired')
  const scheduler = new PurgeScheduler(store.database, { info() {}, warn: expect.unreachable })
  scheduler.purgeIfDue()
  await vi.waitUntil(() => !hasExpiredConversations(store.database, Date.now()), { timeout: 20_000 })
  await scheduler.close()
  expect(store.database.all('SELECT id FROM messages')).toEqual([{ id: retainedMessage.id }])
  expect(store.database.all("SELECT rowid FROM message_index('xylo*')")).toEqual([])
  expect(getHighlights('king')).toEqual(['king'])
  store.conversations.restore(recentlyDeletedId)
})

test('restore throws if the undo timeout expires while waiting for the write lock', () => {
  store.conversations.delete(conversationId)
  const start = Date.now()
  // Simulate a lock wait that crosses the undo deadline, after which another process may have started purging.
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => start + (store.database.inTransaction ? 61_000 : 59_000))
  onTestFinished(() => clock.mockRestore())
  expect(() => store.conversations.restore(conversationId)).toThrow('undo timeout of 60 s has expired')
})

test('getChangesSince returns only changed conversations, and applying them reproduces the current list', () => {
  const { conversations } = store
  const [pinnedId, deletedId] = [conversations.create().id, conversations.create().id]
  const before = conversations.getChangesSince(0)
  conversations.update(conversationId, { draft: 'Not part of the list' })
  conversations.setPinned(pinnedId, true)
  conversations.delete(deletedId)
  const changes = conversations.getChangesSince(before.revision)
  expect(changes.staleIds.toSorted()).toEqual([pinnedId, deletedId].sort())
  expect(applyListChanges(before.upserted, changes)).toEqual(conversations.list())
  expect(conversations.list(1)).toMatchObject([{ id: pinnedId, pinned: true }])
})
