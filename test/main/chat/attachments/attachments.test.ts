import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { readAttachment } from '../../../../src/main/chat/attachments/read-attachment.ts'
import { purgeExpiredConversations } from '../../../../src/main/store/purge.ts'
import { MAX_ATTACHMENTS, MAX_TEXT_BYTES } from '../../../../src/shared/chat/limits.ts'
import { startTestApp } from '../../../support/app.ts'
import { createPdf } from '../../../support/pdf.ts'

const PNG = Buffer.from('\x89PNG\r\n\x1a\npixels', 'latin1')
const readAttachmentText = async (content) => (await readAttachment('a', Buffer.from(content))).content.toString()

async function startAttachmentApp(options = {}) {
  const fixture = await startTestApp(options)
  const { app, id: conversationId } = fixture
  return {
    ...fixture,
    attachFile: async (name, content) =>
      app.chat.attachments.storeInDraft(conversationId, await readAttachment(name, Buffer.from(content))),
    sendWithFiles: (text, ...files) => app.chat.sendMessage(conversationId, text, {}, files),
  }
}

describe('readAttachment', () => {
  test('strips a BOM and normalizes line endings', async () => {
    const line = fc.stringMatching(/^[a-zé表ж ]{0,9}[a-z]$/)
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { minLength: 1 }),
        fc.constantFrom('\r\n', '\r', '\n'),
        async (lines, lineEnding) => {
          expect(await readAttachmentText(`\uFEFF${lines.join(lineEnding)}`)).toBe(lines.join('\n'))
        },
      ),
      { seed: 1 },
    )
  })

  test('extracts PDF pages and marks pages without text', async () => {
    expect(await readAttachmentText(createPdf('First page', ''))).toMatch(
      /^\[Page 1\]\nFirst page\n\n\[Page 2\]\n\[No text/,
    )
  })

  test.each([
    ['UTF-16', Buffer.from('\uFEFFhello', 'utf16le'), /not UTF-8/],
    ['Latin-1', Buffer.from('café!', 'latin1'), /not UTF-8/],
    ['an archive', 'PK\x03\x04\0\0', /not UTF-8 text, a PDF/],
    ['a blank file', '\uFEFF\r\n', /empty/],
    ['too much text', 'a'.repeat(MAX_TEXT_BYTES + 1), /limit of 2 MB/],
    ['a scan', createPdf(''), /no text to read/],
    ['a broken PDF', '%PDF-1.4 nothing', /damaged/],
  ])('rejects %s with a specific error', async (_, content, cause) => {
    await expect(readAttachmentText(content)).rejects.toThrow(cause)
  })
})

test('includes attachment content in requests, role switches, side questions and retries, but not in renderer data', async () => {
  const {
    app,
    id: conversationId,
    attachFile,
    sendWithFiles,
    sendMessage,
    getSentMessages,
    getMessages,
    events,
  } = await startAttachmentApp()
  await sendWithFiles('code: read it', await attachFile('笔记.txt', 'the tide turns at six'))
  expect(getSentMessages()).toEqual(['user: <file name="笔记.txt">\nthe tide turns at six\n</file>\n\ncode: read it'])
  expect(app.chat.attachments.listDraftAttachments(conversationId)).toEqual([])
  await sendMessage('/btw when?')
  expect(getSentMessages()[0]).toContain('tide turns')
  await sendMessage('summarise that', { role: 'default' })
  expect(getSentMessages()[0]).toContain('tide turns')
  await (await app.chat.regenerateReply(getMessages()[0].id, { text: 'code: again' })).done
  expect(getSentMessages()).toEqual([expect.stringMatching(/tide turns.*again$/s)])
  expect(JSON.stringify([app.chat.getView(conversationId), events])).not.toContain('tide turns')
  await (await app.chat.regenerateReply(getMessages()[0].id, { text: 'code: bare', attachments: [] })).done
  expect(getSentMessages()).toEqual(['user: code: bare'])
})

test('sends all attachments to the role that takes over', async () => {
  const { attachFile, sendWithFiles, sendMessage, getSentMessages } = await startAttachmentApp()
  await sendWithFiles(
    'code: read it',
    await attachFile('long.txt', 'word '.repeat(12_000)),
    await attachFile('short.txt', 'tide'),
  )
  await sendMessage('summarise that', { role: 'default' })
  expect(getSentMessages()[0]).toMatch(/^user: <file name="long.txt">\n(word ){11999}.*"short.txt">\ntide.*read it$/s)
})

test('routes an oversized attachment to the larger model and uses its name as the title', async () => {
  const {
    app,
    id: conversationId,
    attachFile,
    sendWithFiles,
  } = await startAttachmentApp({ models: [{ name: 'small', window: 4096 }, 'large'] })
  expect(await sendWithFiles('', await attachFile('long.txt', 'word '.repeat(8000)))).toMatchObject({
    model: 'box/large',
  })
  expect(app.chat.getView(conversationId).conversation.title).toBe('long.txt')
})

test('sends an image only to a model with vision support', async () => {
  const models = ['small', { name: 'large', capabilities: ['completion', 'tools', 'vision'] }]
  const { attachFile, sendWithFiles, server } = await startAttachmentApp({ kind: 'ollama', models })
  await sendWithFiles('code: what is it?', await attachFile('a.png', PNG))
  expect(server.requests.map(({ model }) => model)).toEqual(['large'])
  expect(server.requests[0].messages.at(-1).images).toEqual([PNG.toString('base64')])
})

test('fails only the current turn when no model supports its image', async () => {
  const { attachFile, sendWithFiles, sendMessage, getSentMessages } = await startAttachmentApp({ kind: 'ollama' })
  expect((await sendWithFiles('code: look', await attachFile('a.png', PNG))).error).toMatch(/does not support images/)
  await sendMessage('code: never mind')
  expect(getSentMessages()).toEqual(['user: code: never mind'])
})

test('blocks cloud endpoints when an attachment contains a secret', async () => {
  const { app, id: conversationId, attachFile, sendWithFiles, server } = await startAttachmentApp()
  app.settings.applyEdits([{ path: ['endpoints', 'box', 'zone'], value: 'cloud' }])
  const result = await sendWithFiles('code: check', await attachFile('.env', `KEY=nvapi-${'aB3x'.repeat(16)}`))
  expect(result.error).toMatch(/Private text/)
  expect(server.requests).toEqual([])
  expect(app.findings.refreshPrivacyState(conversationId, app.privacyPolicy.scanner).findings).toMatchObject([
    { source: 'message' },
  ])
})

test("restores a queued message's attachments to the draft and erases unreferenced attachments", async () => {
  const {
    app,
    id: conversationId,
    attachFile,
    sendWithFiles,
    sendMessage,
    server,
    getMessages,
  } = await startAttachmentApp({ reply: () => ({ hang: true }) })
  void sendMessage('code: 1')
  await vi.waitFor(() => expect(server.requests).toHaveLength(1))
  const file = await attachFile('a.txt', 'kept')
  void sendWithFiles('code: 2', file)
  expect(app.chat.getView(conversationId).queued).toMatchObject([{ attachments: [file] }])
  await app.chat.regenerateReply(getMessages()[0].id, {})
  expect(app.chat.attachments.listDraftAttachments(conversationId)).toMatchObject([file])

  const unsent = await attachFile('b.txt', 'dropped')
  app.chat.attachments.removeFromDraft(conversationId, [unsent])
  expect(app.chat.attachments.readContent(unsent.id)).toBeNull()
  await app.chat.deleteConversation(conversationId)
  purgeExpiredConversations(app.store.database, Infinity)
  expect(app.chat.attachments.readContent(file.id)).toBeNull()
})

test('limits a draft to `MAX_ATTACHMENTS` files', async () => {
  const { app, id: conversationId, attachFile } = await startAttachmentApp()
  for (let index = 0; index < MAX_ATTACHMENTS; index++) await attachFile(`${index}.txt`, 'same')
  await expect(attachFile('more.txt', 'other')).rejects.toThrow(/up to 20 files/)
  expect(app.chat.attachments.listDraftAttachments(conversationId)).toHaveLength(MAX_ATTACHMENTS)
})
