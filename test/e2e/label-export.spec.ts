import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { Database } from '../../src/main/store/database.ts'
import { populateLabels } from '../support/fixtures/synthetic-labels.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { openPage } from './helpers/chat.ts'
import { test } from './helpers/scripted-app.ts'

test('labels are previewed and exported, and a write error is shown in the dialog', async ({ launchWindow }) => {
  const [dataDirectory, directory] = [createTempDirectory(), createTempDirectory()]
  const database = new Database(join(dataDirectory, 'turnout.db'))
  populateLabels(database, 500, { days: 0.5 })
  const { nonSensitiveCount } = database.get<{ nonSensitiveCount: number }>(
    'SELECT count(*) AS nonSensitiveCount FROM labels WHERE NOT pii',
  )
  database.close()
  const { app, page } = await launchWindow(dataDirectory)
  const dialog = page.getByRole('dialog', { name: 'Export labels' })
  const saveExport = async (filePath) => {
    // Playwright cannot control native dialogs, so stub `showSaveDialog`.
    await app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath })
    }, filePath)
    await dialog.getByRole('button', { name: 'Save…' }).click()
  }
  await openPage(page, 'Analytics')
  await page.getByRole('button', { name: /^Export/ }).click()
  await expect(dialog).toContainText('500 labels')
  await expect(dialog.getByRole('row')).toHaveCount(6)
  await dialog.getByRole('checkbox', { name: /Add prompts/ }).check()
  await expect(dialog).toContainText(`Leaves out ${500 - nonSensitiveCount} of 500`)
  await dialog.getByRole('radio', { name: 'CSV' }).click()

  await saveExport(join(directory, 'missing', 'labels.csv'))
  await expect(dialog.getByRole('alert')).toContainText("Can't write")
  await saveExport(join(directory, 'labels.csv'))
  await expect(page.getByText(`Exported ${nonSensitiveCount} labels`).first()).toBeVisible()
  await expect(dialog).toBeHidden()
  const [header, ...rows] = readFileSync(join(directory, 'labels.csv'), 'utf8').trim().split('\n')
  expect(header).toMatch(/^decision,.*,prompt$/)
  expect(rows).toHaveLength(nonSensitiveCount)
  expect(readdirSync(directory)).toEqual(['labels.csv'])
})
