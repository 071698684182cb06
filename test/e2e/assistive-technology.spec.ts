import { expect, test } from '@playwright/test'
import { launchApp } from '../support/electron.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { getLastReplyText, sendMessage } from './helpers/chat.ts'
import { createScriptedDataDirectory } from './helpers/scripted-app.ts'

test('a live region announces a reply only when complete, and reduced motion disables animations', async () => {
  const resumeStream = Promise.withResolvers<void>()
  const server = await startScriptedServer({
    kind: 'openai',
    models: ['fast', 'coding'],
    reply: () => ({ text: ['Half ', resumeStream.promise, 'and half.'] }),
  })
  const { app, page } = await launchApp({ dataDirectory: createScriptedDataDirectory(server.url) })
  const liveRegions = page.locator('[aria-live], [role=status], [role=log], [role=alert]').filter({ hasText: 'Half' })
  const countAnimations = () => page.evaluate(() => document.getAnimations().length)
  try {
    await page.emulateMedia({ reducedMotion: 'no-preference' })
    await sendMessage(page, 'Say it')
    await expect(getLastReplyText(page)).toHaveText('Half')
    await expect(liveRegions).toHaveCount(0)
    await expect.poll(countAnimations).toBeGreaterThan(0)
    await page.emulateMedia({ reducedMotion: 'reduce' })
    await expect.poll(countAnimations).toBe(0)
    resumeStream.resolve()
    await expect(liveRegions).toHaveText('Half and half.')
  } finally {
    await app.close()
    await server.close()
  }
})
