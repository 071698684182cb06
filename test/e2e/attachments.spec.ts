import { expect, type Page } from '@playwright/test'
import { createPdf } from '../support/pdf.ts'
import {
  getComposer,
  getLastReplyText,
  openConversation,
  openDecisionDetails,
  sendAndWaitForReply,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { createScriptedDataDirectory } from './helpers/scripted-app.ts'
import { getButton, windowTest } from './helpers/window.ts'

const getAttachmentChips = (page: Page) => page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')
const attachFiles = (page: Page, files: Record<string, string | Buffer>) =>
  page
    .locator('input[type=file]')
    .setInputFiles(
      Object.entries(files).map(([name, content]) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(content) })),
    )

const test = windowTest.extend({
  dataDirectory: ({ server }, useFixture) => {
    server.models = [{ name: 'fast', window: 8000 }, 'coding']
    return useFixture(createScriptedDataDirectory(server.url))
  },
})

test('selected, pasted and dropped files are sent, and remain attached after a regeneration or edit', async ({
  page,
  server,
}) => {
  server.reply = () => ({
    text: ['Take ', getLastReplyText(page).waitFor(), 20, `${server.requests.length}`],
    usage: { prompt: 1990, completion: 10 },
  })
  await attachFiles(page, { 'report.pdf': createPdf('Sales rose'), 'data.zip': 'PK\0\0' })
  await expect(page.getByText(/Can't attach data.zip/).first()).toBeVisible()
  await getComposer(page).evaluate(async (field) => {
    const createDataTransfer = (file: File) => {
      const transfer = new DataTransfer()
      transfer.items.add(file)
      return transfer
    }
    const canvas = new OffscreenCanvas(3200, 800)
    canvas.getContext('2d').fillRect(1400, 200, 400, 400)
    const imageFile = new File([await canvas.convertToBlob({ type: 'image/webp' })], 'wide.webp', {
      type: 'image/webp',
    })
    field.dispatchEvent(new ClipboardEvent('paste', { bubbles: true, clipboardData: createDataTransfer(imageFile) }))
    const textFile = new File(['\uFEFFодин\r\nдва'], 'заметки.md')
    document.body.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer: createDataTransfer(textFile) }))
  })
  await expect(getAttachmentChips(page)).toHaveCount(3)
  await expect(getAttachmentChips(page).locator('img')).toHaveJSProperty('naturalWidth', 1600)
  await expect(getButton(page, 'Send')).toBeEnabled()
  await sendAndWaitForReply(page, 'Compare these')
  const serializeLastSentMessage = () => JSON.stringify(server.requests.at(-1).messages.at(-1))
  expect(serializeLastSentMessage()).toMatch(/Sales rose.*один\\nдва/)
  expect(serializeLastSentMessage()).toContain('data:image/png;base64,')
  await expect(getAttachmentChips(page)).toHaveCount(3)

  await getButton(page, 'Context used: 25%').click()
  await expect(page.getByRole('dialog', { name: 'Context' })).toContainText('2,000 of 8,000 tokens')
  await page.keyboard.press('Escape')
  await expect(await openDecisionDetails(page)).toContainText(
    /Tokens in\s*1,990.*Tokens out\s*10.*Speed.*\/s.*First token/s,
  )
  await page.keyboard.press('Escape')

  await waitForTurn(page, () => getButton(page, 'Regenerate').click())
  expect(serializeLastSentMessage()).toContain('Sales rose')
  await getButton(page, 'Edit message').click()
  await getButton(page, 'Remove report.pdf').click()
  await waitForTurn(page, () => getButton(page, 'Ask again').click())
  expect(serializeLastSentMessage()).not.toContain('Sales rose')
  await getButton(page, 'Previous version').first().click()
  await expect(getLastReplyText(page)).toHaveText('Take 2')
  await getAttachmentChips(page).getByRole('button', { name: 'report.pdf' }).click()
  await expect(page.getByRole('dialog', { name: 'report.pdf' })).toContainText('Sales rose')
})

test("each conversation's draft and attachments persist across a restart", async ({
  app,
  dataDirectory,
  launchWindow,
  page,
}) => {
  await sendAndWaitForReply(page, 'First')
  await attachFiles(page, { 'old.txt': 'one' })
  await expect(getAttachmentChips(page)).toHaveText([/old.txt/])
  await getComposer(page).fill('half a thought')
  await startNewConversation(page)
  await expect(getAttachmentChips(page)).toHaveCount(0)
  await attachFiles(page, { 'new.txt': 'two' })
  await expect(getAttachmentChips(page)).toHaveText([/new.txt/])
  await getComposer(page).fill('not yet started')
  await app.close()
  page = (await launchWindow(dataDirectory)).page

  await startNewConversation(page)
  await expect(getComposer(page)).toHaveValue('not yet started')
  await expect(getAttachmentChips(page)).toHaveText([/new.txt/])
  await openConversation(page, 'First')
  await expect(getComposer(page)).toHaveValue('half a thought')
  await expect(getAttachmentChips(page)).toHaveText([/old.txt/])
})
