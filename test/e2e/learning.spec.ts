import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { parse } from 'yaml'
import { runCli } from '../support/cli.ts'
import { difficultyTrainingExamples, roleTrainingExamples, toJsonLines } from '../support/fixtures/training-examples.ts'
import { checkAccessibility } from './helpers/accessibility.ts'
import { openPage } from './helpers/chat.ts'
import { createDataDirectory, createTestSettings, test } from './helpers/scripted-app.ts'

test('the playground updates after a slider change, file training, CLI training, a rollback and a reset', async ({
  launchWindow,
  server,
}) => {
  const { endpoints, tiers } = createTestSettings(server.url)
  const dataDirectory = createDataDirectory({ endpoints, tiers })
  const file = join(dataDirectory, 'roles.csv')
  writeFileSync(
    file,
    `Text;Role\r\n${roleTrainingExamples.map(({ text, role }) => `${text};${role}\r\n`).join('')}Hello;chef\r\n`,
  )
  const { app, page } = await launchWindow(dataDirectory)
  const result = page.getByRole('group', { name: 'Where it would go' })
  const roles = page.getByRole('group', { name: 'Roles' })
  const message = page.getByRole('textbox', { name: 'Message to route' })
  const longTimeout = { timeout: 60_000 }
  await openPage(page, 'Learning')
  await expect(roles).toContainText('No examples yet')
  await message.fill('Is ana@lab.org a valid address?')
  await expect(result).toContainText('fast on dgx', longTimeout)
  await expect(result).toContainText('E-mail address')
  await page.getByRole('slider', { name: 'Cost and quality' }).press('End')
  await expect(result).toContainText('coding on dgx')
  expect(parse(readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8')).routing).toEqual({ quality: 1 })
  await page.getByRole('button', { name: 'Back to balanced' }).click()

  await message.fill('When should I prune peonies?')
  await app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] })
  }, file)
  await page.getByRole('button', { name: 'Learn from a file' }).click()
  await expect(page.getByText('The new fit is live.').first()).toBeVisible(longTimeout)
  await expect(page.getByText('line 82: There is no role "chef"').first()).toBeVisible()
  await expect(result.getByTestId('role')).toHaveText('ops-worker')
  await expect(result.getByTestId('tier')).toHaveText('efficient')
  await checkAccessibility(page, 'A preview and a fit', 'main')

  expect((await runCli(dataDirectory, ['learn'], { input: toJsonLines(difficultyTrainingExamples) })).code).toBe(0)
  await expect(result.getByTestId('tier')).toHaveText('capable', longTimeout)

  await roles.getByRole('button', { name: 'Roll back' }).click()
  await expect(result.getByTestId('role')).not.toHaveText('ops-worker')
  await roles.getByRole('button', { name: 'Reset' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Reset' }).click()
  await expect(roles).toContainText('No examples yet')
  expect(server.requests).toEqual([])
})
