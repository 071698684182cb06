import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { renderConversation } from '../../../src/main/transfer/render-conversation.ts'
import { createReplySequence, startTestApp } from '../../support/app.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

test('Markdown export contains the active branch with tool calls and models, and JSON export contains all branches', async () => {
  const workspace = createTempDirectory()
  writeFileSync(join(workspace, 'a.md'), '```\ncode\n```\n')
  const readReply = { toolCalls: [{ name: 'read', arguments: { path: 'a.md' } }] }
  const { app, dataPaths, id, sendMessage } = await startTestApp({
    workspace,
    reply: createReplySequence({ text: 'Old' }, readReply, { text: 'New\n```js\nopen' }),
  })
  await sendMessage('code: first try')
  app.store.conversations.update(id, { head: null, title: '<b>Plan' })
  await sendMessage('code: second try')

  const markdown = renderConversation({ databasePath: dataPaths.database, id, format: 'markdown' })
  expect(markdown).toMatch(/^# \\<b\\>Plan\n\n## You\n\ncode: second try/)
  expect(markdown).toMatch(/small on box.*\*\*Tool: read\*\* \(ok\).*"path": "a.md".*````\n.*```js\nopen\n```\n$/s)
  expect(markdown).not.toContain('code: first try')
  const json = JSON.parse(renderConversation({ databasePath: dataPaths.database, id, format: 'json' }))
  expect(json).toMatchObject({ version: 1, messages: app.store.messages.listByConversation(id) })
  expect(json.messages[0].text).toBe('code: first try')
})
