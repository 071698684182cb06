import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect } from '@playwright/test'
import { openPage } from './helpers/chat.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

test('an MCP server added from JSON connects, lists its tools, and can be disabled and removed', async ({
  launchWindow,
}) => {
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const settingsPath = join(dataDirectory, 'settings.yaml')
  const { page } = await launchWindow(dataDirectory)
  await openPage(page, 'Tools')
  await page.getByRole('button', { name: 'Paste JSON' }).click()
  const jsonField = page.getByRole('textbox', { name: 'JSON' })
  await jsonField.fill('{"sample": ')
  await page.getByRole('button', { name: 'Add and start' }).click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('not JSON')
  const sample = { command: process.execPath, args: [resolve('test/support/mcp-server.ts')] }
  await jsonField.fill(JSON.stringify({ mcpServers: { sample } }))
  await page.getByRole('button', { name: 'Add and start' }).click()

  const card = page.getByRole('group', { name: 'Server sample' })
  await card.getByText('7 tools').click()
  await expect(card).toContainText('Says the text again')
  await card.getByRole('switch').click()
  await expect(card.getByText('Off', { exact: true })).toBeVisible()
  await card.getByRole('button', { name: 'Remove sample' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByText('No servers yet')).toBeVisible()
  expect(readFileSync(settingsPath, 'utf8')).not.toContain('sample')
})
