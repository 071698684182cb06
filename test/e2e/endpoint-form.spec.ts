import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

test('the first-run form adds a DGX endpoint after its connection test rejects an invalid API key', async ({
  launchWindow,
}) => {
  const dgx = await startScriptedServer({ kind: 'openai', models: ['fast', 'coding'], key: 'sk-right' })
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const settingsPath = join(dataDirectory, 'settings.yaml')
  const { page } = await launchWindow(dataDirectory)
  await page.getByRole('button', { name: 'Add a DGX' }).click()
  const form = page.getByRole('dialog')
  await form.getByLabel('Address', { exact: true }).fill(`127.0.0.1:${dgx.port}`)
  await form.getByLabel('API key').fill('sk-wrong')
  await page.keyboard.press('Enter')
  await expect(form.getByRole('alert')).toContainText('Key not accepted')

  await form.getByLabel('API key').fill('sk-right')
  await form.getByRole('button', { name: 'Test connection' }).click()
  await expect(form.getByText('Connected')).toBeVisible()
  await form.getByRole('combobox', { name: 'Model' }).click()
  await page.getByRole('option', { name: 'coding' }).click()
  await expect(form.getByRole('button', { name: 'Add endpoint' })).toBeDisabled()
  await form.getByRole('radio', { name: 'Campus' }).click()
  // Clear the API key before saving, so the test does not write to the system keychain.
  await form.getByLabel('API key').clear()
  await page.keyboard.press('Enter')

  await expect(form).toBeHidden()
  expect(readFileSync(settingsPath, 'utf8')).toMatch(/zone: campus[\s\S]*capable:[\s\S]*dgx\/coding/)
  await dgx.close()
})
