import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { openPage } from './helpers/chat.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

test('the Hooks page installs an example, reports an invalid hook file and disables it', async ({ launchWindow }) => {
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const { page } = await launchWindow(dataDirectory)
  await openPage(page, 'Hooks')
  await page.getByRole('button', { name: 'Add example' }).click()
  await page.getByRole('menuitem', { name: 'read-before-write.ts' }).click()
  await expect(page.getByRole('article', { name: 'read-before-write.ts' })).toContainText('Active')

  writeFileSync(join(dataDirectory, 'hooks/broken.ts'), 'export default (')
  const brokenHookCard = page.getByRole('article', { name: 'broken.ts' })
  await expect(brokenHookCard).toContainText('Blocking tools')
  await brokenHookCard.getByRole('switch').click()
  await expect(brokenHookCard).toContainText('Off')
})
