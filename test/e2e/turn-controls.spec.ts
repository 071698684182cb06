import { expect } from '@playwright/test'
import { startScriptedServer } from '../support/scripted-server.ts'
import { checkAccessibility } from './helpers/accessibility.ts'
import {
  getComposer,
  getServedByLabel,
  getStopButton,
  sendAndWaitForReply,
  sendMessage,
  setTierEnabled,
  waitForTurn,
} from './helpers/chat.ts'
import { createScriptedDataDirectory, createTestSettings } from './helpers/scripted-app.ts'
import { getButton, windowTest as test } from './helpers/window.ts'

test('Stop appends queued messages to an unsaved draft', async ({ page, server }) => {
  server.reply = () => ({ text: 'Working', end: 'hang' })
  await sendMessage(page, 'Run the tests')
  await expect(page.getByTestId('reply-text')).toHaveText('Working')
  await sendMessage(page, 'then commit')
  await sendMessage(page, 'and push')
  await expect(page.getByRole('list', { name: 'Queued messages' }).getByRole('listitem')).toHaveCount(2)
  await page.keyboard.type('wait')
  await page.keyboard.press('Escape')
  await expect(getStopButton(page)).toBeHidden()
  await expect(getComposer(page)).toHaveValue('wait\n\nthen commit\n\nand push')
  await page.reload()
  await expect(getComposer(page)).toHaveValue('wait\n\nthen commit\n\nand push')
  expect(server.requests).toHaveLength(1)
})

test('"Retry with…" searches every model, and respects tier toggles and privacy', async ({ launchWindow, server }) => {
  const cloudServer = await startScriptedServer({
    kind: 'openai',
    models: Array.from({ length: 8 }, (_, index) => `hosted-${index}`),
  })
  try {
    const endpoints = {
      ...createTestSettings(server.url).endpoints,
      vendor: { kind: 'openai', url: cloudServer.url, zone: 'cloud' },
    }
    const { page } = await launchWindow(createScriptedDataDirectory(server.url, { endpoints }))
    const getModelItem = (name: string) => page.getByRole('option', { name })
    await sendAndWaitForReply(page, 'Hello')
    await getButton(page, 'Retry with…').click()
    await expect(page.getByRole('group', { name: 'dgx' }).getByRole('option')).toHaveCount(2)
    await expect(getModelItem('fast')).toHaveAccessibleName(/Wrote this reply/)
    await getModelItem('coding').hover()
    await page.keyboard.type('vendor 7')
    await expect(page.getByRole('option')).toHaveText(['hosted-7'])
    await waitForTurn(page, () => page.keyboard.press('Enter'))
    await waitForTurn(page, () => getButton(page, 'Regenerate').click())
    await expect(getServedByLabel(page)).toContainText('hosted-7 on vendor')
    expect(cloudServer.requests).toHaveLength(2)

    await setTierEnabled(page, 'capable', false)
    await sendAndWaitForReply(page, 'My card is 4111 1111 1111 1111')
    await getServedByLabel(page).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Retry with…' }).click()
    await expect(getModelItem('fast')).toBeEnabled()
    await expect(getModelItem('coding')).toBeDisabled()
    await expect(getModelItem('hosted-0')).toBeDisabled()
    await checkAccessibility(page, 'Retry with', '[cmdk-root]')
  } finally {
    await cloudServer.close()
  }
})
