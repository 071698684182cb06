import { join } from 'node:path'
import { expect } from '@playwright/test'
import { Database } from '../../src/main/store/database.ts'
import { populateLabels } from '../support/fixtures/synthetic-labels.ts'
import { getLastReply, openPage, sendAndWaitForReply, waitForTurn } from './helpers/chat.ts'
import { createDataDirectory, createScriptedDataDirectory, createTestSettings, test } from './helpers/scripted-app.ts'

test('displays labels written by another process, with drill-down from charts to decisions to a turn', async ({
  launchWindow,
  server,
}) => {
  const settings = createTestSettings(server.url, { fast: { price: { input: 0.1, output: 0.4 } } })
  const localEndpoint = { ...settings.endpoints.dgx, models: { 'qwen3:4b': { price: { input: 0, output: 0 } } } }
  const dataDirectory = createDataDirectory({ ...settings, endpoints: { ...settings.endpoints, local: localEndpoint } })
  const { page, getButton, getRegion } = await launchWindow(dataDirectory)
  await openPage(page, 'Analytics')
  await expect(page.getByText('No decisions yet')).toBeVisible()
  const database = new Database(join(dataDirectory, 'turnout.db'))
  populateLabels(database, 5000, { days: 30 })
  const { redoCount } = database.get(
    "SELECT count(*) AS redoCount FROM labels WHERE advisor = 'redo' AND origin = 'gateway'",
  )
  database.close()
  await expect(getRegion('Saved against all-capable')).toContainText('5,000 decisions')
  await expect(getRegion('Saved against all-capable')).toContainText('on dgx/coding')
  await expect(getRegion('Saved against all-capable')).toContainText('No price for dgx/coding')
  await getButton('Set prices').click()
  await page.getByRole('menuitem', { name: 'dgx/coding' }).click()
  await page.getByLabel('Input').fill('1')
  await page.getByLabel('Output').fill('4')
  await getButton('Save').click()
  await expect(getRegion('Saved against all-capable')).toContainText(/Cost saved\d/)

  await page.getByRole('slider', { name: 'Threshold' }).fill('0.8')
  await expect(getRegion('What if')).toContainText('would move to efficient')

  const column = getRegion('Tier share').locator('.recharts-bar-rectangle rect').nth(3)
  await column.hover()
  await expect(getRegion('Tier share').getByRole('status')).toBeVisible()
  await column.click()
  await expect(page.getByRole('button', { name: /^Clear: / })).toBeInViewport()
  await getRegion('Difficulty against the threshold').getByRole('application').focus()
  await page.keyboard.press('ArrowRight')
  await expect(getRegion('Difficulty against the threshold').getByRole('status')).toContainText('0.02 to 0.04')
  await page.keyboard.press('Enter')
  await expect(getButton('Clear: Difficulty 0.02 to 0.04')).toBeVisible()

  await page.getByRole('combobox', { name: 'Source' }).click()
  await page.getByRole('option', { name: 'gateway' }).click()
  await page.getByRole('button', { name: /^Sent back to redo/ }).click()
  await expect(getRegion('Decisions')).toContainText(`of ${redoCount}`)
  await expect(getButton('Open conversation')).toHaveCount(0)
  await getButton('Turn timeline').first().click()
  await expect(page.getByRole('dialog').locator('[aria-current]')).toContainText('advisor: redo')
})

test('a decision links to its message on an inactive branch', async ({ launchWindow, server }) => {
  const { page, getButton } = await launchWindow(createScriptedDataDirectory(server.url))
  await sendAndWaitForReply(page, 'First')
  const firstReplyId = await getLastReply(page).getAttribute('data-reply')
  for (let turnIndex = 0; turnIndex < 8; turnIndex++) await sendAndWaitForReply(page, `Later ${turnIndex}`)
  await waitForTurn(page, () => getButton('Regenerate').last().click())
  await expect(getLastReply(page)).toContainText('2/2')

  await openPage(page, 'Analytics')
  await getButton('Open conversation').nth(1).click()
  await expect(page.locator('[aria-current] > article')).toContainText('1/2')

  await openPage(page, 'Analytics')
  await expect(page.getByRole('row')).toHaveCount(11)
  await getButton('Open conversation').last().click()
  await expect(page.locator(`[aria-current] > [data-reply="${firstReplyId}"]`)).toBeInViewport()
})
