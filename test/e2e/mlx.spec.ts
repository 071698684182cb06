import { readdirSync } from 'node:fs'
import { expect } from '@playwright/test'
import { canRunMlx } from '../../src/main/endpoints/providers/mlx/install.ts'
import { isProcessAlive } from '../../src/main/platform/processes/process-alive.ts'
import { createMlxEnvironment, MLX_MODEL } from '../support/mlx.ts'
import { checkDialogAccessibility } from './helpers/accessibility.ts'
import { getLastReplyText, getServedByLabel, openPage, sendMessage } from './helpers/chat.ts'
import { selectModelAction } from './helpers/models.ts'
import { saveDialog, selectComboboxOption } from './helpers/routes.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

const LONG_TIMEOUT = { timeout: 300_000 }

test.skip(!canRunMlx(), 'MLX can’t run here')

test('a real MLX model replies, its server exits after a kill or quit, and the model can be deleted', async ({
  launchWindow,
}) => {
  test.setTimeout(900_000)
  const env = await createMlxEnvironment()
  const dataDirectory = createDataDirectory({ endpoints: { mlx: { kind: 'mlx' } } })
  let { app, page } = await launchWindow(dataDirectory, env)
  const getButton = (name) => page.getByRole('button', { name, exact: true })

  async function loadModel() {
    await openPage(page, 'Models')
    await getButton(`Load ${MLX_MODEL}`).click()
    await expect(page.getByText('Loaded', { exact: true })).toBeVisible(LONG_TIMEOUT)
    return (await page.evaluate(() => window.turnout.call('mlx.get'))).servers[0].pid
  }

  const pidBeforeKill = await loadModel()
  await checkDialogAccessibility(getButton('MLX log'), undefined, '127.0.0.1')
  await openPage(page, 'Chat')
  await sendMessage(page, 'What is the capital of France?')
  await expect(getLastReplyText(page)).toHaveText(/\w+\W+\w+/, LONG_TIMEOUT)
  await expect(getServedByLabel(page)).toContainText('SmolLM2')
  app.process().kill('SIGKILL')
  await expect.poll(() => isProcessAlive(pidBeforeKill), LONG_TIMEOUT).toBe(false)

  ;({ app, page } = await launchWindow(dataDirectory, env))
  const pidBeforeQuit = await loadModel()
  await app.close()
  expect(isProcessAlive(pidBeforeQuit)).toBe(false)

  ;({ app, page } = await launchWindow(dataDirectory, env))
  await openPage(page, 'Models')
  await selectModelAction(page, `mlx/${MLX_MODEL}`, 'Options')
  await selectComboboxOption(page, 'Window', '2,048')
  await saveDialog(page)
  await expect(page.getByRole('listitem', { name: MLX_MODEL })).toContainText('2,048 of 8,192 tokens')
  await selectModelAction(page, `mlx/${MLX_MODEL}`, 'Delete')
  await getButton('Delete').click()
  await expect(page.getByText('It has no chat models yet.')).toBeVisible()
  expect(readdirSync(env.HF_HUB_CACHE).join()).not.toContain('SmolLM2')
})

test('shows MLX setup on Apple silicon, on the first run and on the Models page', async ({ launchWindow }) => {
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const { app, page } = await launchWindow(dataDirectory)
  await expect(page.getByRole('region', { name: 'First run' })).toBeVisible()
  await app.evaluate(() => {
    Object.defineProperties(process, { platform: { value: 'darwin' }, arch: { value: 'arm64' } })
  })
  await page.reload()
  await page.getByRole('button', { name: 'Set up MLX' }).click()
  await expect(page.getByLabel('Repository')).toHaveValue(/^mlx-community\//)
  await page.keyboard.press('Escape')
  await openPage(page, 'Models')
  await expect(page.getByRole('group', { name: 'Set up MLX' })).toBeVisible()
})
