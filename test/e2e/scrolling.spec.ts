import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { openStore } from '../../src/main/store/store.ts'
import { addCompactedConversation, FINAL_SENTENCE } from '../support/fixtures/large-profile.ts'
import type { ScriptedServer } from '../support/scripted-server.ts'
import {
  getLastReplyText,
  getStopButton,
  openConversation,
  openPage,
  sendAndWaitForReply,
  sendMessage,
} from './helpers/chat.ts'
import { windowTest as test } from './helpers/window.ts'

const generateCode = (firstLine: number) =>
  Array.from({ length: 80 }, (_, index) => `const line${firstLine + index} = 'text'\n`).join('')
const getMessageList = (page: Page) => page.getByRole('region', { name: 'Messages' })
const getScrollTop = (page: Page) => getMessageList(page).evaluate((element) => element.scrollTop)
const getDistanceFromBottom = (page: Page) =>
  getMessageList(page).evaluate((element) => element.scrollHeight - element.clientHeight - element.scrollTop)
const getJumpButton = (page: Page) => page.getByRole('button', { name: 'Jump to the latest' })

/** Sends a message and returns a function that streams the next of `chunks` on each call. */
async function startSteppedStream(page: Page, server: ScriptedServer, ...chunks: string[]) {
  const deferreds = chunks.map(() => Promise.withResolvers<void>())
  const text = chunks.flatMap((chunk, index) => [deferreds[index].promise, chunk])
  server.reply = () => ({ text })
  await sendMessage(page, 'Write it')
  await expect(getStopButton(page)).toBeVisible()
  return () => deferreds.shift()?.resolve()
}

test('a long code block streams with highlighting, auto-scrolls only at the bottom, and is copied verbatim', async ({
  app,
  page,
  server,
}) => {
  const releaseNextChunk = await startSteppedStream(
    page,
    server,
    `\`\`\`ts\n${generateCode(0)}`,
    `${generateCode(80)}\`\``,
    '`\n\nDone.',
  )
  releaseNextChunk()
  await expect(page.locator('pre span[style*=light-dark]', { hasText: 'line79' })).toBeInViewport()
  await getMessageList(page).hover()
  await page.mouse.wheel(0, -100_000)
  await expect.poll(() => getScrollTop(page)).toBe(0)

  releaseNextChunk()
  await expect(getLastReplyText(page)).toContainText('line159')
  await expect(getLastReplyText(page)).not.toContainText('`')
  releaseNextChunk()
  await expect(getStopButton(page)).toBeHidden()
  expect(await getScrollTop(page)).toBe(0)
  await page.getByRole('button', { name: 'Copy code' }).click()
  await expect
    .poll(() => app.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe((generateCode(0) + generateCode(80)).trimEnd())

  await getJumpButton(page).click()
  await expect.poll(() => getDistanceFromBottom(page)).toBeLessThan(2)
  await expect(page.locator('pre span[style*=light-dark]', { hasText: 'line159' })).toBeInViewport()
})

test('a reply does not scroll the view when auto-scroll is disabled', async ({ page, server }) => {
  await openPage(page, 'Settings')
  await page.getByRole('switch', { name: 'Follow replies' }).click()
  await expect(page.getByRole('switch', { name: 'Follow replies' })).not.toBeChecked()
  await openPage(page, 'Chat')
  const releaseNextChunk = await startSteppedStream(page, server, 'Here:\n\n', `\`\`\`ts\n${generateCode(0)}`, '```')
  releaseNextChunk()
  await expect(getLastReplyText(page)).toContainText('Here:')
  releaseNextChunk()
  await expect(getJumpButton(page)).toBeVisible()
  releaseNextChunk()
  await expect(getStopButton(page)).toBeHidden()
  expect(await getScrollTop(page)).toBe(0)
})

test('a long conversation opens at the bottom, and renders all messages before and after a new turn', async ({
  dataDirectory,
  page,
}) => {
  const store = openStore(join(dataDirectory, 'turnout.db'))
  store.database.transaction(() => addCompactedConversation(store, 'Long', 300))
  store.database.close()
  await openConversation(page, 'Long')
  await expect(page.getByText(FINAL_SENTENCE)).toBeInViewport()
  const scrollToFirstMessage = () =>
    expect(async () => {
      await getMessageList(page).evaluate((element) => element.scrollTo({ top: 0 }))
      await expect(getMessageList(page).getByText('in case 300?')).toBeInViewport({ timeout: 500 })
    }).toPass()
  await expect.poll(() => getScrollTop(page)).toBeGreaterThan(40_000)
  await expect(page.getByText(FINAL_SENTENCE)).toBeInViewport()
  await expect.poll(() => getDistanceFromBottom(page)).toBeLessThan(2)
  await scrollToFirstMessage()
  await sendAndWaitForReply(page, 'More')
  await expect(getLastReplyText(page)).toHaveText('Hello from fast.')
  await scrollToFirstMessage()
})
