import { expect } from '@playwright/test'
import {
  getComposer,
  getConversationList,
  getLastReplyText,
  getStopButton,
  openConversation,
  sendAndWaitForReply,
  sendMessage,
  startNewConversation,
} from './helpers/chat.ts'
import { getButton, windowTest as test } from './helpers/window.ts'

test('the conversation list is one tab stop, supports arrow keys, and has a context menu', async ({ page }) => {
  await page.evaluate(async () => {
    for (let index = 0; index < 60; index++) {
      const { id } = await window.turnout.call('conversations.create', { pins: {} })
      await window.turnout.call('conversations.update', { id, title: `Topic ${index}` })
      await new Promise((resolve) => setTimeout(resolve, 2))
    }
  })
  await expect(getButton(page, 'Topic 59')).toBeVisible()
  await getButton(page, 'Search').focus()
  for (const [key, name] of [
    ['Tab', 'Topic 59'],
    ['ArrowDown', 'Topic 58'],
    ['End', 'Topic 0'],
    ['ArrowUp', 'Topic 1'],
  ]) {
    await page.keyboard.press(key)
    await expect(getButton(page, name)).toBeFocused()
  }
  await page.keyboard.press('F2')
  await expect(page.getByRole('textbox', { name: 'Title' })).toBeFocused()
  await page.keyboard.type('Renamed\n')
  await expect(getButton(page, 'Renamed')).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Tab')
  await expect(getButton(page, 'Chat')).toBeFocused()

  await getButton(page, 'Topic 2').hover()
  const actions = getConversationList(page).locator('[data-row]:hover').getByRole('button').last()
  await actions.click()
  await expect(page.getByRole('menu')).toBeVisible()
  await actions.click()
  await expect(page.getByRole('menu')).toBeHidden()
  await getButton(page, 'Topic 3').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await expect(getButton(page, 'Topic 3')).toBeHidden()
  await getButton(page, 'Topic 2').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await expect(page.getByRole('listitem').filter({ hasText: 'Deleted' })).toHaveText([/Topic 2/])
  await getButton(page, 'Undo').click()
  await page.keyboard.press('ControlOrMeta+Shift+t')
  for (const name of ['Topic 2', 'Topic 3']) await expect(getButton(page, name)).toBeVisible()
})

test('a reply that completes in a background conversation is unread until opened', async ({ page, server }) => {
  const resumeStream = Promise.withResolvers()
  const unreadIndicator = getConversationList(page).getByRole('img', { name: 'New reply' })
  server.reply = ({ text }) => ({ text: text === 'Slow' ? ['Half', resumeStream.promise] : 'Done' })
  await sendMessage(page, 'Slow')
  await expect(getStopButton(page)).toBeVisible()
  await startNewConversation(page)
  await sendAndWaitForReply(page, 'Quick')
  await expect(unreadIndicator).toHaveCount(0)
  resumeStream.resolve(null)
  await expect(unreadIndicator).toHaveCount(1)
  await openConversation(page, 'Slow')
  await expect(unreadIndicator).toHaveCount(0)
})

test('a shortcut or zooming in collapses the sidebar, and page navigation remains available', async ({ app, page }) => {
  await expect(getConversationList(page)).toBeVisible()
  await page.keyboard.press('ControlOrMeta+b')
  await page.reload()
  await getButton(page, 'Roles').click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Roles')
  await expect(getConversationList(page)).toBeHidden()
  await getButton(page, 'Unfold the sidebar').click()
  await expect(getConversationList(page)).toBeVisible()
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.setZoomFactor(2))
  await expect(getConversationList(page)).toBeHidden()
})

test('a double click on a suggestion creates one conversation', async ({ page }) => {
  await page.getByRole('button', { name: 'Why is the sky blue' }).dblclick()
  await expect(getLastReplyText(page)).toHaveText('Hello from fast.')
  await expect(getConversationList(page).locator('[data-row]')).toHaveCount(1)
})

test('the draft and attachments persist when a new conversation is set to device-only', async ({ page }) => {
  await getComposer(page).fill('Read this')
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('A') })
  await expect(getButton(page, 'Remove a.txt')).toBeVisible()
  await getButton(page, 'Privacy').click()
  await page.getByRole('switch', { name: 'Device-only' }).click()
  await expect(page.getByText('Device-only conversation')).toBeVisible()
  await expect(getComposer(page)).toHaveValue('Read this')
  await expect(getButton(page, 'Remove a.txt')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+n')
  await expect(getComposer(page)).toHaveValue('')
  await expect(getButton(page, 'Remove a.txt')).toBeHidden()
})

test('the device-only switch of a new conversation is disabled while an attachment is loading', async ({ page }) => {
  await getComposer(page).evaluate((field) => {
    const file = new File(['A'], 'a.txt')
    const content = file.arrayBuffer()
    file.arrayBuffer = () => new Promise((resolve) => window.addEventListener('read', () => resolve(content)))
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(file)
    field.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }))
  })
  await getButton(page, 'Privacy').click()
  const deviceOnlySwitch = page.getByRole('switch', { name: 'Device-only' })
  await expect(deviceOnlySwitch).toBeDisabled()
  await page.evaluate(() => window.dispatchEvent(new Event('read')))
  await deviceOnlySwitch.click()
  await expect(page.getByText('Device-only conversation')).toBeVisible()
  await expect(getButton(page, 'Remove a.txt')).toBeVisible()
})
