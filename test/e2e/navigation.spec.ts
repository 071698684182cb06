import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { openStore } from '../../src/main/store/store.ts'
import {
  getComposer,
  getConversationList,
  sendAndWaitForReply,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { windowTest as test } from './helpers/window.ts'

const getPageTitle = (page: Page) => page.getByRole('heading', { level: 1 })

async function selectDialogOption(page: Page, shortcut, query, option) {
  await page.keyboard.press(shortcut)
  await page.getByRole('dialog').getByRole('combobox').fill(query)
  await expect(page.getByRole('option', { selected: true })).toContainText(option)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('combobox', { name: /palette|Search/ })).toBeHidden()
}

test('shortcuts search, rename, pin, delete and switch conversations', async ({ page }) => {
  await sendAndWaitForReply(page, 'Hello')
  await sendAndWaitForReply(page, '明天去北京 by train')
  const view = await page.evaluate(async () => {
    const [{ id }] = await window.turnout.call('conversations.list', { limit: 1 })
    return window.turnout.call('conversations.open', { id })
  })
  const messageId = view?.messages.findLast(({ kind }) => kind === 'user')?.id ?? ''
  await waitForTurn(page, () =>
    page.evaluate((id) => window.turnout.call('turn.redo', { messageId: id, text: 'By plane' }), messageId),
  )
  await startNewConversation(page)
  await sendAndWaitForReply(page, 'Second')

  await selectDialogOption(page, 'ControlOrMeta+f', '北京', 'by train')
  await expect(page.getByRole('region', { name: 'Messages' }).locator('[aria-current]')).toContainText('by train')
  await expect(getComposer(page)).toBeFocused()

  await selectDialogOption(page, 'ControlOrMeta+k', 'rename', 'Rename')
  await expect(page.getByRole('textbox', { name: 'Title' })).toBeFocused()
  await page.keyboard.type('Journey')
  await page.keyboard.press('Enter')
  await expect(getPageTitle(page)).toHaveText('Journey')
  await expect(getComposer(page)).toBeFocused()
  await page.keyboard.press('Control+Tab')
  await expect(getPageTitle(page)).toHaveText('Second')
  await page.keyboard.press('Control+Shift+Tab')
  await page.keyboard.press('ControlOrMeta+Shift+p')
  await expect(getConversationList(page)).toHaveText(/Pinned\s*Journey\s*Today\s*Second/)

  await selectDialogOption(page, 'ControlOrMeta+k', 'delete conv', 'Delete')
  await expect(getConversationList(page)).not.toContainText('Journey')
  await page.keyboard.press('ControlOrMeta+Shift+t')
  await expect(getPageTitle(page)).toHaveText('Journey')

  await selectDialogOption(page, 'ControlOrMeta+k', 'hooks', 'Hooks')
  await expect(getPageTitle(page)).toHaveText('Hooks')
  const searchButton = page.getByRole('button', { name: 'Search', exact: true })
  await searchButton.press('Enter')
  await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused()
  await page.keyboard.press('Escape')
  await expect(searchButton).toBeFocused()
})

test('a crashed renderer reloads with its state, and prompts after three crashes', async ({
  app,
  dataDirectory,
  page,
}) => {
  await sendAndWaitForReply(page, 'Before the crash')
  await getComposer(page).fill('Half a thought')
  const readStoredDraft = () => {
    const { database, conversations } = openStore(join(dataDirectory, 'turnout.db'))
    const { draft } = conversations.get(conversations.list()[0].id)
    database.close()
    return draft
  }
  await expect.poll(readStoredDraft).toBe('Half a thought')
  // Playwright's `page` is invalid after a renderer crash, so read the DOM through the main process.
  const crashRenderer = () =>
    app.evaluate(({ BrowserWindow, dialog }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0]
      return new Promise((resolve) => {
        dialog.showMessageBox = async () => {
          resolve('asked')
          return { response: 0, checkboxChecked: false }
        }
        webContents.once('did-finish-load', () => resolve('reloaded'))
        process.kill(webContents.getOSProcessId(), 'SIGKILL')
      })
    })
  const readTitleAndDraft = () =>
    app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(
        `[document.querySelector('h1')?.textContent, document.querySelector('textarea')?.value]`,
      ),
    )
  expect(await crashRenderer()).toBe('reloaded')
  await expect.poll(readTitleAndDraft).toEqual(['Before the crash', 'Half a thought'])
  expect(await crashRenderer()).toBe('reloaded')
  expect(await crashRenderer()).toBe('asked')
  await expect.poll(readTitleAndDraft).toEqual(['New conversation', ''])
})

test('the window restores its size and zoom, resets off-screen bounds, and lists 10,000 conversations', async ({
  app,
  dataDirectory,
  launchWindow,
}) => {
  await app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows()
    window.setBounds({ width: 900, height: 600 })
    window.webContents.setZoomLevel(1)
  })
  await app.close()
  const file = join(dataDirectory, 'window', 'state.json')
  const state = JSON.parse(readFileSync(file, 'utf8'))
  writeFileSync(file, JSON.stringify({ ...state, bounds: { ...state.bounds, x: -9000, y: -9000 } }))
  const { database } = openStore(join(dataDirectory, 'turnout.db'))
  database.run(
    `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
     INSERT INTO conversations (id, title, created_at, updated_at) SELECT i, 'Topic ' || i, i, i FROM n`,
  )
  database.close()
  const { app: relaunchedApp, page } = await launchWindow(dataDirectory)
  const restored = await relaunchedApp.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows()
    return { ...window.getBounds(), zoom: window.webContents.getZoomLevel() }
  })
  expect(restored).toMatchObject({ x: 0, y: 0, height: 600, zoom: 1 })

  await expect(getConversationList(page)).toContainText('Topic 10000')
  await expect(async () => {
    await startNewConversation(page)
    await page.keyboard.press('Control+Shift+Tab')
    await expect(getPageTitle(page)).toHaveText('Topic 1', { timeout: 500 })
  }).toPass()
  await expect(getConversationList(page).getByRole('button', { name: 'Topic 1', exact: true })).toBeInViewport()
  expect(await getConversationList(page).getByRole('button').count()).toBeLessThan(100)
})
