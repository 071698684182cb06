import { expect } from '@playwright/test'
import { getComposer, sendAndWaitForReply } from './helpers/chat.ts'
import { createScriptedDataDirectory, test } from './helpers/scripted-app.ts'

test('the context menu copies a link, and shows Paste in a text field', async ({ launchWindow, server }) => {
  server.reply = () => 'See [the manual](https://example.org/manual).'
  const { app, page } = await launchWindow(createScriptedDataDirectory(server.url))
  await sendAndWaitForReply(page, 'Where is it?')
  // Playwright cannot control native menus, so stub `popup` to capture them.
  const capturedMenus = await app.evaluateHandle(({ Menu }) => {
    const menus = []
    Menu.prototype.popup = function () {
      menus.unshift(this)
    }
    return menus
  })
  const getMenuLabels = () => capturedMenus.evaluate(([menu]) => menu?.items.map(({ label }) => label))
  await page.getByRole('link', { name: 'the manual' }).click({ button: 'right' })
  await expect.poll(getMenuLabels).toContain('Copy Link')
  await capturedMenus.evaluate(([menu]) => menu.items[0].click())
  expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toBe('https://example.org/manual')
  await getComposer(page).click({ button: 'right' })
  await expect.poll(getMenuLabels).toEqual(['Cut', 'Copy', 'Paste', 'Select All'])
})
