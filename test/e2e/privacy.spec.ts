import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { stringify } from 'yaml'
import { launchApp } from '../support/electron.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getComposer,
  getLastReply,
  getLastReplyText,
  openPage,
  sendMessage,
  startNewConversation,
} from './helpers/chat.ts'

test('findings are displayed, restrict the zone and can be released, and a new conversation can be device-only', async () => {
  const cloudServer = await startScriptedServer({ kind: 'openai', reply: () => 'From the cloud.' })
  const campusServer = await startScriptedServer({ kind: 'openai', reply: () => 'From campus.' })
  const dataDirectory = createTempDirectory()
  const settingsPath = join(dataDirectory, 'settings.yaml')
  const settings = {
    endpoints: {
      hosted: { kind: 'openai', url: cloudServer.url },
      lab: { kind: 'openai', url: campusServer.url, zone: 'campus' },
    },
    tiers: { efficient: { models: ['hosted/model', 'lab/model'] } },
    multi_role_router: { auto: false },
  }
  writeFileSync(settingsPath, stringify(settings))
  const { app, page } = await launchApp({ dataDirectory })
  const privacyButton = page.getByRole('button', { name: /^Privacy/ })
  try {
    await sendMessage(page, 'Mail ana@lab.org the key nvapi-q7Zr2LmX9vB4nT6kW1pY8sD3fH5jC0gA')
    await expect(getLastReplyText(page)).toHaveText('From campus.')
    await expect(page.getByTestId('finding-badge')).toHaveText('API key, E-mail address · stays on campus')
    expect(cloudServer.requests).toEqual([])
    await privacyButton.click()
    await expect(page.getByRole('list', { name: 'Found' })).toContainText('nvap••••')
    await page.getByRole('button', { name: 'Release all' }).click()
    await expect(page.getByTestId('finding-badge')).toContainText('released')
    await page.keyboard.press('Escape')
    await sendMessage(page, 'Go on')
    await expect(getLastReplyText(page)).toHaveText('From the cloud.')
    await privacyButton.click()
    await page.getByRole('button', { name: /^Hold back API key/ }).click()
    await expect(privacyButton).toContainText('stays on campus')
    await page.keyboard.press('Escape')

    await startNewConversation(page)
    await getComposer(page).fill('My diary')
    await privacyButton.click()
    await page.getByRole('switch', { name: 'Device-only' }).click()
    await expect(page.getByText('Device-only conversation')).toBeVisible()
    await page.keyboard.press('Escape')
    await getComposer(page).press('Enter')
    await expect(getLastReply(page)).toContainText('This conversation is device-only')
    expect([cloudServer.requests.length, campusServer.requests.length]).toEqual([1, 1])

    await openPage(page, 'Settings')
    const patternsField = page.getByRole('textbox', { name: 'Your own patterns' })
    await patternsField.fill('Falcon\n(oops')
    await expect(page.getByText('Not saved. Line 2')).toBeVisible()
    await patternsField.fill('Falcon')
    await page.getByRole('radio', { name: 'Device' }).click()
    await expect.poll(() => readFileSync(settingsPath, 'utf8')).toContain('Falcon')
    await expect.poll(() => readFileSync(settingsPath, 'utf8')).toContain('max_zone: device')
  } finally {
    await app.close()
    await Promise.all([cloudServer.close(), campusServer.close()])
  }
})
