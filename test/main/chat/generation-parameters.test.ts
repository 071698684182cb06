import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { UNDO_TIMEOUT_MS } from '../../../src/main/store/conversation-store.ts'
import { purgeExpiredConversations } from '../../../src/main/store/purge.ts'
import { openStore } from '../../../src/main/store/store.ts'
import { createBackup, restoreBackup } from '../../../src/main/transfer/index.ts'
import { renderConversation } from '../../../src/main/transfer/render-conversation.ts'
import { isClassifierCall, startTestApp } from '../../support/app.ts'
import { startTestServer } from '../../support/endpoint-registry.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const ROLES = {
  default: {},
  'code-worker': { parameters: { temperature: 0.2, top_p: 0.9, max_tokens: 800, reasoning: 'high' } },
  'ops-worker': { system_prompt: 'You run servers.' },
}
const SYSTEM_PROMPT = 'Address me as Quillon.'

test("a reply uses its own role's parameters, and the server's defaults if the role has none", async () => {
  const { server, sendMessage } = await startTestApp({ settings: { roles: ROLES } })
  await sendMessage('code: fix it')
  expect(server.requests.at(-1).body).toMatchObject({
    temperature: 0.2,
    top_p: 0.9,
    max_tokens: 800,
    reasoning_effort: 'high',
  })
  await sendMessage('ops: deploy it')
  expect(Object.keys(server.requests.at(-1).body).join()).not.toMatch(/temperature|top_p|max_tokens|reasoning/)
})

test('a run hook overrides the conversation, which overrides the role', async () => {
  const hooks = {
    'sampling.ts': `export default (turnout) => turnout.runHook((_context, config, next) =>
      next({ ...config, model_settings_overrides: { top_p: 0.3 } }))`,
  }
  const { app, id, server, sendMessage } = await startTestApp({ settings: { roles: ROLES }, hooks })
  app.store.conversations.setParameters(id, { temperature: 0, top_p: 0.5, reasoning: 'off' })
  await sendMessage('code: fix it')
  expect(server.requests.at(-1).body).toMatchObject({
    top_p: 0.3,
    temperature: 0,
    reasoning_effort: 'none',
    max_tokens: 800,
  })
})

test("every role receives the conversation's system prompt, and no other conversation does", async () => {
  const { app, id, server, sendMessage } = await startTestApp({ settings: { roles: ROLES } })
  const getSystemPrompt = () => server.requests.at(-1).messages[0].content
  app.store.conversations.setParameters(id, { system_prompt: SYSTEM_PROMPT })
  await sendMessage('code: fix it')
  expect(getSystemPrompt()).toContain(SYSTEM_PROMPT)
  await sendMessage('ops: deploy it')
  expect(getSystemPrompt()).toMatch(/You run servers.*Quillon/s)
  await app.chat.sendMessage(app.store.conversations.create().id, 'code: fix it')
  expect(getSystemPrompt()).not.toContain(SYSTEM_PROMPT)
})

test("private text in the conversation's system prompt is not sent to the cloud", async () => {
  const cloudServer = await startTestServer({ kind: 'openai', models: ['small', 'large'] })
  const endpoints = { box: { kind: 'openai', url: cloudServer.url, zone: 'cloud' } }
  const { app, id, sendMessage, getMessages } = await startTestApp({ settings: { endpoints } })
  app.store.conversations.setParameters(id, { system_prompt: 'My card is 4539 1488 0343 6467.' })
  await sendMessage('code: fix it')
  expect(cloudServer.requests).toEqual([])
  expect(getMessages().at(-1).error).toContain('Private text was found')
})

test('a side question keeps the prefix when the reply length exceeds the window', async () => {
  const { app, id, server, sendMessage } = await startTestApp()
  app.store.conversations.setParameters(id, { system_prompt: SYSTEM_PROMPT, max_tokens: 500_000, temperature: 0.4 })
  await sendMessage('code: fix it')
  expect(await app.sideQuestions.askQuestion(id, 'Which file?')).toMatchObject({ error: null })
  const [replyRequest, sideRequest] = server.requests
  expect(sideRequest.messages.slice(0, replyRequest.messages.length)).toEqual(replyRequest.messages)
  expect(sideRequest.body.temperature).toBe(0.4)
})

test('judge and classifier calls appended to the cached prefix use their own parameters', async () => {
  const settings = {
    routes: { reviewed: { type: 'advisor', judge: 'efficient' } },
    roles: { ...ROLES, 'code-worker': { route: 'reviewed' } },
  }
  const { app, id, server, sendMessage } = await startTestApp({ kind: 'ollama', settings })
  app.store.conversations.setParameters(id, { temperature: 1.5, top_p: 0.5, max_tokens: 7000 })
  await sendMessage(`code: ${'Rename the parser module. '.repeat(400)}`)
  await sendMessage('Compare two ways of baking sourdough bread')
  const judgeRequests = server.requests.filter(({ body }) => body.format)
  const classifierRequests = server.requests.filter(
    (request) => isClassifierCall(request) || request.text.includes('You sort chat messages'),
  )
  for (const [request] of [judgeRequests, classifierRequests]) {
    expect(request.messages.length).toBeGreaterThan(1)
    expect(request.body.options).toMatchObject({ temperature: 0 })
    expect(request.body.options.top_p).toBeUndefined()
    expect(request.body.options.num_predict).toBeLessThan(7000)
  }
})

test("a conversation's parameters are backed up, exported, and erased with it", async () => {
  const { app, id, dataPaths } = await startTestApp()
  const parameters = { system_prompt: SYSTEM_PROMPT, temperature: 0.4, reasoning: 'low' }
  app.store.conversations.setParameters(id, parameters)
  const exported = JSON.parse(renderConversation({ databasePath: dataPaths.database, id, format: 'json' }))
  expect(exported).toMatchObject({ version: 1, conversation: { parameters } })

  const backupPath = join(createTempDirectory(), 'backup.zip')
  await createBackup(dataPaths, backupPath)
  const restoredPaths = resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
  await restoreBackup(restoredPaths, backupPath)
  const { conversations, database } = openStore(restoredPaths.database)
  expect(conversations.getParameters(id)).toEqual(parameters)

  conversations.delete(id)
  purgeExpiredConversations(database, Date.now() + 2 * UNDO_TIMEOUT_MS)
  database.close()
  expect(readFileSync(restoredPaths.database).includes(SYSTEM_PROMPT)).toBe(false)
}, 60_000)
