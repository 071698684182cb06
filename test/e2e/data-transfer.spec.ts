import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { createChatGptConversation, createExchangeNodes, writeZip } from '../support/chatgpt-export.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { getConversationList, openPage } from './helpers/chat.ts'
import { test } from './helpers/scripted-app.ts'

test('a ChatGPT export is imported once, exported, backed up and restored', async ({ launchWindow }) => {
  const [dataDirectory, directory] = [createTempDirectory(), createTempDirectory()]
  const writeChatGptExport = (title) =>
    writeZip(join(directory, `${title}.zip`), {
      'conversations.json': JSON.stringify([
        createChatGptConversation(title, createExchangeNodes('Capital of Peru?', 'Lima')),
      ]),
    })
  let { app, page } = await launchWindow(dataDirectory)
  // Playwright cannot control native dialogs or attach to a relaunched app.
  const stubNativeDialogs = (path) =>
    app.evaluate(({ app, dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath })
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] })
      dialog.showMessageBox = async () => ({ response: 1, checkboxChecked: false })
      app.relaunch = () => {}
    }, path)
  const clickFileAction = async (label, path) => {
    await stubNativeDialogs(path)
    await page.getByRole('button', { name: label }).click()
  }
  await openPage(page, 'Settings')
  await clickFileAction('Import…', await writeChatGptExport('Peru'))
  await expect(page.getByText('Imported 1 conversation.').first()).toBeVisible()
  await clickFileAction('Import…', join(directory, 'Peru.zip'))
  await expect(page.getByText('Nothing new to import.').first()).toBeVisible()
  await clickFileAction('Back up…', join(directory, 'backup.zip'))
  await expect(page.getByText('Backed up to').first()).toBeVisible()
  await clickFileAction('Import…', await writeChatGptExport('Later'))
  await expect(getConversationList(page)).toContainText('Later')
  await clickFileAction('Restore…', join(directory, 'Peru.zip'))
  await expect(page.getByText('it is not a Turnout backup').first()).toBeVisible()

  await Promise.all([once(app.process(), 'exit'), clickFileAction('Restore…', join(directory, 'backup.zip'))])
  ;({ app, page } = await launchWindow(dataDirectory))
  await expect(getConversationList(page)).toContainText('Peru')
  await expect(getConversationList(page)).not.toContainText('Later')
  expect(readdirSync(join(dataDirectory, 'set-aside'))).toHaveLength(1)
  await getConversationList(page).getByText('Peru').click()
  await expect(page.getByText('gpt-4o on ChatGPT')).toBeVisible()

  await stubNativeDialogs(join(directory, 'peru.md'))
  await page.evaluate(async () => {
    const { call } = (window as never as { turnout }).turnout
    const [{ id }] = await call('conversations.list', { limit: 1 })
    await call('data.export', { id, format: 'markdown' })
  })
  expect(readFileSync(join(directory, 'peru.md'), 'utf8')).toContain('Lima')
})
