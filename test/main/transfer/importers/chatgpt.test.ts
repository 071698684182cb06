import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { getMessagePath } from '../../../../src/main/store/message-tree.ts'
import { purgeExpiredConversations } from '../../../../src/main/store/purge.ts'
import { searchConversations } from '../../../../src/main/store/search.ts'
import { convertConversation } from '../../../../src/main/transfer/importers/chatgpt/convert-conversation.ts'
import { chatGptConversationSchema } from '../../../../src/main/transfer/importers/chatgpt/export-schema.ts'
import { importChatGptFiles } from '../../../../src/main/transfer/importers/chatgpt/import-files.ts'
import { startTestApp } from '../../../support/app.ts'
import { createChatGptConversation, createExchangeNodes, writeZip } from '../../../support/chatgpt-export.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const convertNodes = (nodes, overrides = {}) =>
  convertConversation(chatGptConversationSchema.parse(createChatGptConversation('c', nodes, overrides)))
const runImport = (dataPaths, ...paths) => importChatGptFiles({ databasePath: dataPaths.database, paths }, () => {})
const getTexts = (messages) => messages.map(({ text }) => text)
function writeExportFile(content) {
  const path = join(createTempDirectory(), '会話.json')
  writeFileSync(path, Array.isArray(content) ? JSON.stringify(content) : content)
  return path
}

test('imports visible content and omits system, hidden and search messages', () => {
  const citation = '\ue200cite\ue202turn0search1\ue201'
  const image = { content_type: 'image_asset_pointer' }
  const references = [{ matched_text: citation, items: [{ url: 'https://a.example/x', attribution: 'A' }] }]
  const { messages } = convertNodes([
    ['s', 'root', 'system', 'Be nice'],
    ['h', 's', 'user', 'About me', { metadata: { is_visually_hidden_from_conversation: true } }],
    ['q', 'h', 'user', { content_type: 'multimodal_text', parts: [image, 'Sum it'] }, { create_time: null }],
    ['t', 'q', 'assistant', { content_type: 'thoughts', thoughts: [{ summary: 'Adding', content: 'Easy' }] }],
    ['w', 't', 'assistant', 'search("sum")', { recipient: 'web' }],
    ['r', 'w', 'tool', 'pages of results'],
    ['c', 'r', 'assistant', { content_type: 'code', text: '1+1' }, { recipient: 'python' }],
    ['o', 'c', 'tool', { content_type: 'execution_output', text: '2' }],
    ['d', 'o', 'assistant', '{"content":"Essay"}', { recipient: 'canmore.create_textdoc' }],
    [
      'a',
      'd',
      'assistant',
      `Two ${citation}【3†source】 \ue200entity\ue202["city","Oslo"]\ue201【注】`,
      { metadata: { content_references: references } },
    ],
  ])
  expect(messages).toMatchObject([
    { kind: 'user', text: '[Image not imported]\n\nSum it', createdAt: 1_700_000_001_500 },
    {
      text: '```python\n1+1\n```\n\n```\n2\n```\n\n```\nEssay\n```\n\nTwo ([A](<https://a.example/x>)) Oslo【注】',
      reasoning: 'Adding\n\nEasy',
      served: { endpoint: 'ChatGPT', model: 'gpt-4o' },
    },
  ])
})

test('a regenerated reply creates a sibling user message, and current_node determines the head', () => {
  const { messages, head } = convertNodes([...createExchangeNodes('Q', 'one'), ['b', 'q', 'assistant', 'two']], {
    current_node: 'a',
  })
  expect(getTexts(messages.filter(({ parent }) => parent === null))).toEqual(['Q', 'Q'])
  expect(getTexts(getMessagePath(messages, head))).toEqual(['Q', 'one'])
})

test('converting an arbitrary tree preserves all texts and the order of the active path', () => {
  const treeShape = fc.array(fc.tuple(fc.nat(), fc.constantFrom('user', 'assistant')), { minLength: 1, maxLength: 25 })
  const property = fc.property(treeShape, (nodeSpecs) => {
    const nodes = nodeSpecs.map(([n, role], i) => [`<${i}>`, i ? `<${n % i}>` : 'root', role, `<${i}>`])
    const { messages, head } = convertNodes(nodes)
    const path = []
    for (let node = nodes.at(-1); node; node = nodes.find(([id]) => id === node[1])) path.unshift(node[3])
    expect(getTexts(getMessagePath(messages, head)).join('\n\n')).toBe(path.join('\n\n'))
    for (const node of nodes) expect(getTexts(messages).join()).toContain(node[3])
  })
  fc.assert(property, { seed: 8 })
})

test('a repeated import adds only new messages and preserves the head of a locally continued conversation', async () => {
  const { app, dataPaths, getSentMessages } = await startTestApp()
  const first = createExchangeNodes('Capital of Peru? 😀', 'Lima')
  const zip = await writeZip(join(createTempDirectory(), 'export.zip'), {
    'conversations-000.json': JSON.stringify([createChatGptConversation('here', first)]),
    'conversations-001.json': JSON.stringify([createChatGptConversation('there', first.slice(0, 1))]),
    'shared_conversations.json': '[{}]',
  })
  expect(await runImport(dataPaths, zip)).toMatchObject({ added: 2, messages: 3, errorMessages: [] })
  expect(await runImport(dataPaths, zip)).toMatchObject({ added: 0, unchanged: 2, messages: 0 })
  const findIdByTitle = (title) =>
    app.store.conversations.list().find((conversation) => conversation.title === title).id
  await app.chat.sendMessage(findIdByTitle('here'), 'And of Chile?')
  expect(getSentMessages()).toEqual(['user: Capital of Peru? 😀', 'assistant: Lima', 'user: And of Chile?'])

  const longer = [...first, ['q2', 'a', 'user', 'Size?'], ['a2', 'q2', 'assistant', 'Big']]
  const newer = writeExportFile(
    `\ufeff${JSON.stringify([createChatGptConversation('here', longer), createChatGptConversation('there', longer)], null, 1)}\r\n`,
  )
  expect(await runImport(dataPaths, newer)).toMatchObject({ added: 0, extended: 2 })
  expect(getTexts(app.chat.getView(findIdByTitle('here')).messages)[2]).toBe('And of Chile?')
  expect(getTexts(app.chat.getView(findIdByTitle('there')).messages).slice(1)).toEqual(['Lima', 'Size?', 'Big'])
})

test('an imported conversation that contains a secret is not sent to a cloud endpoint', async () => {
  const { app, dataPaths, server } = await startTestApp()
  app.settings.applyEdits([{ path: ['endpoints', 'box', 'zone'], value: 'cloud' }])
  const key = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'}`
  await runImport(
    dataPaths,
    writeExportFile([
      createChatGptConversation('keyed', createExchangeNodes(`Use ${key}`, 'Done')),
      createChatGptConversation('open', createExchangeNodes('Hi', 'Ho')),
    ]),
  )
  for (const { id, title } of app.store.conversations.list()) if (title) await app.chat.sendMessage(id, 'Go on')
  expect(JSON.stringify(server.requests)).toContain('"Ho"')
  expect(JSON.stringify(server.requests)).not.toMatch(/ghp_|Done/)
})

test('rejects an invalid file with the cause, and reports an invalid conversation by title', async () => {
  const { dataPaths } = await startTestApp()
  const validJson = JSON.stringify(createChatGptConversation('good', createExchangeNodes('Q', 'A')))
  for (const [content, cause] of [
    ['', /is empty/],
    ['{"email":"x"}', /not a JSON array/],
    ['[{"uuid":"1","chat_messages":[]}]', /not a ChatGPT export/],
    [Buffer.from('\ufeff[]', 'utf16le'), /not UTF-8/],
    ['[nope]', /not valid JSON/],
    ['PK and no more', /not a valid zip/],
    [`[${validJson},{"title":`, /truncated.*Kept the 1 conversation/],
  ] as const) {
    await expect(runImport(dataPaths, writeExportFile(content))).rejects.toThrow(cause)
  }
  const cyclicConversation = createChatGptConversation('loop', [
    ['q', 'a', 'user', 'Q'],
    ['a', 'q', 'assistant', 'A'],
  ])
  expect(await runImport(dataPaths, writeExportFile([cyclicConversation, JSON.parse(validJson)]))).toMatchObject({
    unchanged: 1,
    errorMessages: ['“loop”: its messages form a cycle.'],
  })
})

test('search returns local messages before imported ones, newest first regardless of import order', async () => {
  const { app, dataPaths, sendMessage } = await startTestApp()
  const createConversationInYear = (year) =>
    createChatGptConversation(`c${year}`, createExchangeNodes(`otter ${year}`, 'Yes'), {
      update_time: Date.UTC(year) / 1000,
    })
  await runImport(dataPaths, writeExportFile([2025, 2023].map(createConversationInYear)))
  await sendMessage('otter today')
  await runImport(dataPaths, writeExportFile([2024, 2022].map(createConversationInYear)))
  const snippets = searchConversations(app.store.database, 'otter', 4).messages.map(({ snippet }) => snippet.join(''))
  expect(snippets).toEqual(['otter today', 'otter 2025', 'otter 2024', 'otter 2023'])
})

test('a duplicated or partially purged conversation is imported completely and exactly once', async () => {
  const { app, dataPaths } = await startTestApp()
  const { database, conversations } = app.store
  const duplicate = createChatGptConversation('c', createExchangeNodes('xylophonist \ud83d', 'Yes\0'))
  const file = writeExportFile([duplicate, duplicate])
  expect(await runImport(dataPaths, file)).toMatchObject({ added: 1, unchanged: 1, messages: 2 })
  const { id } = convertConversation(chatGptConversationSchema.parse(duplicate))
  conversations.delete(id)
  database.run("DELETE FROM messages WHERE kind = 'assistant'")
  await runImport(dataPaths, file)
  expect(getTexts(app.chat.getView(id).messages)).toEqual(['xylophonist \ufffd', 'Yes\0'])

  conversations.delete(id)
  purgeExpiredConversations(database, Infinity)
  expect(readFileSync(dataPaths.database).includes('lophonist')).toBe(false)
  expect(database.get('PRAGMA integrity_check')).toEqual({ integrity_check: 'ok' })
})

test('a long conversation is written in multiple transactions, and a repeated import completes an interrupted one', async () => {
  const { app, dataPaths } = await startTestApp()
  const { database } = app.store
  const nodes = Array.from({ length: 60 }, (_, index) => [
    `n${index}`,
    index ? `n${index - 1}` : 'root',
    index % 2 ? 'assistant' : 'user',
    `${index} `.repeat(10_000).trim(),
  ])
  const file = writeExportFile([createChatGptConversation('c', nodes)])
  const { id, messages } = convertNodes(nodes)
  const getVisibleIds = () => app.chat.getView(id).messages.map((message) => message.id)
  const allIds = messages.map((message) => message.id)

  database.run(`CREATE TRIGGER fail_insert BEFORE INSERT ON messages WHEN new.id = '${allIds[50]}'
    BEGIN SELECT raise(ABORT, 'insert failed'); END`)
  await expect(runImport(dataPaths, file)).rejects.toThrow('insert failed')
  const storedIds = getVisibleIds()
  expect(storedIds.length).toBeGreaterThan(30)
  expect(storedIds).toEqual(allIds.slice(0, storedIds.length))

  database.run('DROP TRIGGER fail_insert')
  expect(await runImport(dataPaths, file)).toMatchObject({
    added: 0,
    extended: 1,
    unchanged: 0,
    messages: 60 - storedIds.length,
  })
  expect(getVisibleIds()).toEqual(allIds)
})
