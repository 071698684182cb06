import { join } from 'node:path'
import { expect } from '@playwright/test'
import { openStore } from '../../src/main/store/store.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getComposer,
  getConversationList,
  getLastReplyText,
  getServedByLabel,
  getStopButton,
  getToolRows,
  openPage,
  pinOption,
  selectWorkspace,
  sendAndWaitForReply,
  sendMessage,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { generateParagraphs, getButton, windowTest as test } from './helpers/window.ts'

test('typed or pasted text is redirected to the composer regardless of focus', async ({ app, page }) => {
  await sendAndWaitForReply(page, 'Hello')
  await getLastReplyText(page).click()
  await page.keyboard.type('One')
  await pinOption(page, 'Tier', 'capable')
  await page.keyboard.type(' two')
  await getButton(page, 'Good reply').click()
  await app.evaluate(({ clipboard }) => clipboard.writeText(' three'))
  await page.keyboard.press('ControlOrMeta+v')
  await expect(getComposer(page)).toHaveValue('One two three')

  await waitForTurn(page, () => getButton(page, 'Regenerate').press('Enter'))
  await expect(getComposer(page)).toBeFocused()
  await sendMessage(page, '/btw Why?')
  await getButton(page, 'Close side questions').press('Enter')
  await expect(getComposer(page)).toBeFocused()

  await openPage(page, 'Models')
  await expect(page.getByRole('heading', { name: 'Tiers' })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+n')
  await page.keyboard.type('Straight away')
  await expect(getComposer(page)).toHaveValue('Straight away')
})

test('shortcuts regenerate, copy, switch versions, scroll and select a model', async ({ app, page, server }) => {
  server.reply = () => `${generateParagraphs(60)} Take ${server.requests.length}`
  await sendAndWaitForReply(page, 'Hello')
  for (const _ of [2, 3]) await waitForTurn(page, () => page.keyboard.press('ControlOrMeta+Shift+g'))
  await page.keyboard.press('ControlOrMeta+Shift+c')
  await expect
    .poll(() => app.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe(`${generateParagraphs(60)} Take 3`)

  await page.keyboard.press('PageUp')
  await expect(page.getByText('Paragraph 59. Take 3', { exact: true })).not.toBeInViewport()
  await page.keyboard.press('PageDown')
  await expect(getServedByLabel(page)).toBeInViewport()

  await getButton(page, 'Previous version').press('Enter')
  await expect(getLastReplyText(page)).toContainText('Take 2')
  await expect(getButton(page, 'Previous version')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(getLastReplyText(page)).toContainText('Take 1')
  await expect(getButton(page, 'Next version')).toBeFocused()

  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('combobox').fill('model cod')
  await expect(page.getByRole('option', { selected: true })).toContainText('Use model coding')
  await page.keyboard.press('Enter')
  await expect(getButton(page, 'Model: coding')).toBeVisible()
})

test('an edit accepts attachments and persists across navigation, and a cancelled edit has no effect', async ({
  page,
  server,
}) => {
  const editField = page.getByRole('textbox', { name: 'Edited message' })
  const editor = page.getByRole('group', { name: 'Editing' })
  const attachFile = (name: string, text: string) =>
    editor.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })
  await sendAndWaitForReply(page, 'Hello')
  await page.keyboard.press('ArrowUp')
  await expect(editField).toBeFocused()
  await attachFile('dropped.txt', 'Never sent')
  await expect(editor).toContainText('dropped.txt')
  await page.keyboard.press('Escape')
  await expect(getComposer(page)).toBeFocused()
  await expect(page.getByRole('list', { name: 'Attachments' })).toHaveCount(0)

  await page.keyboard.press('ArrowUp')
  await expect(editField).toBeFocused()
  await page.keyboard.type(' again')
  await attachFile('data.zip', 'PK\0\0')
  await expect(page.getByText(/Can't attach data.zip/).first()).toBeVisible()
  await attachFile('stock.csv', '\uFEFFpears,5\r\n')
  await editField.evaluate((field) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File(['Ripe'], 'заметки.md'))
    field.dispatchEvent(new DragEvent('drop', { bubbles: true, cancelable: true, dataTransfer }))
  })
  await expect(editor.getByRole('listitem')).toHaveCount(2)
  await page.keyboard.press('ControlOrMeta+n')
  await page.keyboard.press('Control+Tab')
  await expect(editField).toHaveValue('Hello again')
  await waitForTurn(page, () => editField.press('Enter'))
  const { text } = server.requests.at(-1)
  for (const substring of ['>\npears,5\n', 'Ripe', 'Hello again']) expect(text).toContain(substring)
  expect(text).not.toContain('Never sent')
  await expect(page.getByRole('list', { name: 'Attachments' })).toHaveCount(1)
})

test('a queued message can be restored to the composer with its attachment', async ({ page, server }) => {
  server.reply = () => ({ text: 'Working', end: 'hang' })
  await sendMessage(page, 'First')
  await expect(getStopButton(page)).toBeVisible()
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('A') })
  await expect(getButton(page, 'Remove a.txt')).toBeVisible()
  await expect(getButton(page, 'Queue')).toBeEnabled()
  await sendMessage(page, 'Secnod')
  await getButton(page, 'Take back to edit').click()
  await expect(getComposer(page)).toHaveValue('Secnod')
  await expect(getComposer(page)).toBeFocused()
  await expect(getButton(page, 'Remove a.txt')).toBeVisible()
  await expect(page.getByRole('list', { name: 'Queued messages' })).toBeHidden()
})

test('search reopens with the previous query selected', async ({ page }) => {
  await sendAndWaitForReply(page, 'Hello')
  for (const query of ['hello', 'fast']) {
    await page.keyboard.press('ControlOrMeta+f')
    await expect(page.getByRole('combobox')).toHaveValue(query === 'fast' ? 'hello' : '')
    await expect(page.getByRole('combobox')).toBeFocused()
    await page.keyboard.type(query)
    await expect(page.getByRole('combobox')).toHaveValue(query)
    await page.keyboard.press('Escape')
  }
})

test('Esc closes command suggestions before stopping the reply, and a side question draft persists across navigation', async ({
  page,
  server,
}) => {
  server.reply = () => ({ text: 'Working', end: 'hang' })
  await sendMessage(page, 'Hello')
  await expect(getStopButton(page)).toBeVisible()
  await getComposer(page).fill('/r')
  await page.keyboard.press('Escape')
  await expect(page.getByRole('listbox')).toBeHidden()
  await sendMessage(page, '/btw Why?')
  const sideQuestionField = page.getByRole('textbox', { name: 'Side question' })
  await sideQuestionField.fill('Half a question')
  await page.keyboard.press('ControlOrMeta+n')
  await page.keyboard.press('Control+Tab')
  await expect(sideQuestionField).toHaveValue('Half a question')
  await expect(getStopButton(page)).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(getStopButton(page)).toBeHidden()
})

test('Cmd+Enter approves a tool call once, only when the composer is empty', async ({ app, page, server }) => {
  await selectWorkspace(app, page, createTempDirectory())
  const writeCall = { name: 'write', arguments: { path: 'a.txt', content: 'A' } }
  server.reply = ({ text }) => (text === 'Write' ? { toolCalls: [writeCall] } : 'Done.')
  await sendMessage(page, 'Write')
  await expect(getButton(page, 'Allow once')).toBeEnabled()
  await page.keyboard.type('1')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(getButton(page, 'Cancel this message')).toBeVisible()
  await expect(getToolRows(page, 'write')).toContainText('Waiting for you')
  await page.keyboard.press('ControlOrMeta+Enter')
  await expect(getToolRows(page, 'write')).toHaveAttribute('data-state', 'ok')
})

test('a 160 kB paste is converted to an attachment', async ({ app, page }) => {
  await getComposer(page).fill('Why?')
  await app.evaluate(({ clipboard }) => clipboard.writeText('A line of a log\n'.repeat(10_000)))
  await page.keyboard.press('ControlOrMeta+v')
  await expect(page.getByRole('list', { name: 'Attachments' })).toContainText(/Pasted text.txt\s*Text · 160 kB/)
  await expect(getComposer(page)).toHaveValue('Why?')
})

test('a digit key approves a tool call only while its card has focus', async ({ app, page, server }) => {
  await selectWorkspace(app, page, createTempDirectory())
  const resumeStream = Promise.withResolvers<void>()
  const toolCalls = [{ name: 'write', arguments: { path: 'a.txt', content: 'A' } }]
  server.reply = ({ text }) => (text === 'Write' ? { text: ['Soon.', resumeStream.promise], toolCalls } : 'Done.')
  await sendMessage(page, 'Write')
  await page.getByText('Soon.').click()
  resumeStream.resolve()
  await expect(getButton(page, 'Allow once')).toBeEnabled()
  await page.keyboard.type('3 files')
  await expect(getComposer(page)).toHaveValue('3 files')
  await page.getByRole('heading', { level: 1 }).click()
  await page.keyboard.type('1')
  await expect(getComposer(page)).toHaveValue('3 files1')
  await expect(getToolRows(page, 'write')).toContainText('Waiting for you')
  await getButton(page, 'Deny').press('1')
  await expect(getToolRows(page, 'write')).toHaveAttribute('data-state', 'ok')
})

test('key auto-repeat triggers an action only once', async ({ page, server }) => {
  const pressKeyWithRepeat = async (key: string, onKeyDown: () => Promise<unknown>) => {
    await page.keyboard.down(key)
    await onKeyDown()
    await page.keyboard.down(key)
    await page.keyboard.up(key)
  }
  await sendAndWaitForReply(page, 'Hello')
  await page.keyboard.down('ControlOrMeta')
  await pressKeyWithRepeat('b', () => expect(getButton(page, 'Unfold the sidebar')).toBeVisible())
  await page.keyboard.up('ControlOrMeta')
  await expect(getButton(page, 'Unfold the sidebar')).toBeVisible()

  server.reply = () => ({ text: 'Working', end: 'hang' })
  await getComposer(page).fill('Half a thought')
  await getButton(page, 'Regenerate').focus()
  await pressKeyWithRepeat('Enter', () => expect(getLastReplyText(page)).toHaveText('Working'))
  await expect(getComposer(page)).toHaveValue('Half a thought')

  await page.keyboard.press('ControlOrMeta+k')
  await expect(page.getByRole('combobox')).toBeFocused()
  await pressKeyWithRepeat('Escape', () => expect(getComposer(page)).toBeFocused())
  await sendMessage(page, 'Next')
  await expect(getButton(page, 'Cancel this message')).toBeVisible()
})

test('text typed while a conversation loads is appended to its draft', async ({ page }) => {
  await sendAndWaitForReply(page, 'Hello')
  await getComposer(page).fill('Half a thought')
  await page.reload()
  await expect(getComposer(page)).toHaveValue('Half a thought')
  await startNewConversation(page)
  await expect(getComposer(page)).toHaveValue('')
  // Click and type in one event loop task, so the conversation cannot load in between.
  await getConversationList(page)
    .getByRole('button', { name: 'Hello' })
    .evaluate(async (row: HTMLElement) => {
      row.click()
      await Promise.resolve()
      document.execCommand('insertText', false, ', and')
    })
  await expect(getComposer(page)).toHaveValue('Half a thought, and')
})

test('regenerating resends an unanswered last message, not the previous one', async ({
  dataDirectory,
  page,
  server,
}) => {
  await sendAndWaitForReply(page, 'Hello')
  const [userMessage, reply] = await page.evaluate(async () => {
    const [{ id }] = await window.turnout.call('conversations.list', { limit: 1 })
    return (await window.turnout.call('conversations.open', { id })).messages
  })
  const { messages, database } = openStore(join(dataDirectory, 'turnout.db'))
  messages.save({ ...userMessage, id: 'unanswered', turn: 'unanswered', parent: reply.id, text: 'Left by a crash' })
  database.close()
  await page.reload()
  await expect(page.getByText('Left by a crash')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+Shift+g')
  await expect.poll(() => server.requests.map(({ text }) => text)).toEqual(['Hello', 'Left by a crash'])
})
