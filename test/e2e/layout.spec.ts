import { expect } from '@playwright/test'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getLastReply,
  getLastReplyText,
  getStopButton,
  openConversation,
  selectWorkspace,
  sendAndWaitForReply,
  sendMessage,
  startNewConversation,
} from './helpers/chat.ts'
import { generateParagraphs, getButton, resizeWindow, windowTest as test } from './helpers/window.ts'

test('the minimum window size fits an approval prompt, the queue, the side panel and the composer', async ({
  app,
  page,
  server,
}) => {
  await selectWorkspace(app, page, createTempDirectory())
  await resizeWindow(app, 760, 520)
  const writeCall = { name: 'write', arguments: { path: 'a.txt', content: generateParagraphs(30) } }
  server.reply = ({ text }) => (text === 'Write' ? { toolCalls: [writeCall] } : 'Because.')
  await sendMessage(page, 'Write')
  await expect(getButton(page, 'Deny')).toBeEnabled()
  for (const text of ['/btw Why?', 'Next', 'And next']) await sendMessage(page, text)
  await expect(page.getByText('Because.')).toBeVisible()
  await expect(getButton(page, 'Cancel this message')).toHaveCount(2)
  for (const control of [
    getStopButton(page),
    getButton(page, 'Queue'),
    getButton(page, 'Attach files'),
    getButton(page, 'Allow once'),
  ])
    await expect(control).toBeInViewport({ ratio: 1 })
})

test('a toast is contained in the title bar and does not overlap its buttons', async ({ page }) => {
  await sendAndWaitForReply(page, 'Hello')
  const toastItem = page.getByRole('listitem').filter({ hasText: 'no deletion' })
  // Retry, because the toast animates in and is dismissed on a timer.
  await expect(async () => {
    if (!(await toastItem.isVisible())) await page.keyboard.press('ControlOrMeta+Shift+t')
    const toastBounds = await toastItem.boundingBox()
    const headerBounds = await page.locator('main header').boundingBox()
    expect(toastBounds.y + toastBounds.height).toBeLessThanOrEqual(headerBounds.y + headerBounds.height)
    expect(toastBounds.x + toastBounds.width).toBeLessThan((await getButton(page, 'Privacy').boundingBox()).x)
  }).toPass({ timeout: 30_000 })
})

test('a reply shows its metrics, and a failed reply has no copy or feedback buttons', async ({ page, server }) => {
  server.reply = () => ({
    text: ['One ', getLastReplyText(page).waitFor(), 30, 'two'],
    usage: { prompt: 9, completion: 1200 },
  })
  await sendAndWaitForReply(page, 'Hello')
  await expect(getLastReply(page).getByTestId('reply-metrics')).toHaveText(
    /^1,200 tokens · [\d,]+\/s · first token [\d.]+ m?s$/,
  )
  server.reply = () => ({ status: 400, error: 'No' })
  await sendAndWaitForReply(page, 'Again')
  await expect(getLastReply(page).getByRole('button', { name: /Copy reply|Good reply/ })).toHaveCount(0)
})

test("a long message is collapsed, and a long code block's Copy button remains in the viewport", async ({
  page,
  server,
}) => {
  server.reply = () => `\`\`\`\n${generateParagraphs(80)}\n\`\`\``
  await sendAndWaitForReply(page, generateParagraphs(40))
  await expect(getButton(page, 'Copy code')).toBeInViewport()
  const message = page.getByRole('article', { name: 'Your message' })
  await expect(async () => {
    await page.getByRole('region', { name: 'Messages' }).evaluate((element) => element.scrollTo(0, 0))
    await expect(getButton(page, 'Jump to the latest')).toBeVisible({ timeout: 1000 })
    await expect(message).toBeInViewport({ timeout: 1000 })
  }).toPass()
  await expect(message).not.toContainText('Paragraph 39.')
  await message.getByRole('button', { name: 'Show all' }).click()
  await expect(message).toContainText('Paragraph 39.')
  await getButton(page, 'Show less').click()
  await expect(message).toBeInViewport({ ratio: 1 })
})

test('renders CJK emphasis, arithmetic, right-to-left lists and wide tables correctly', async ({ page, server }) => {
  const table = `|${'Head|'.repeat(12)}\n|${'-|'.repeat(12)}\n|a b c d e f g h i j k l m n|one<br>two|${'abcdefghij|'.repeat(10)}`
  server.reply = () => `**重要：**请注意。1~2 or 3~4, 2*3*4, ~~gone~~\n\n3. افتح الملف\n\n${table}`
  await sendAndWaitForReply(page, 'Hello')
  const reply = getLastReplyText(page)
  await expect(reply.locator('strong')).toHaveText('重要：')
  await expect(reply).toContainText('1~2 or 3~4, 2*3*4, gone')
  await expect(reply.locator('ol[start="3"]')).toHaveCSS('direction', 'rtl')
  // Poll, because a completed reply re-renders and may detach the cell.
  await expect.poll(() => reply.getByRole('cell').nth(1).innerText()).toBe('one\ntwo')
  await expect.poll(async () => (await reply.getByRole('cell').first().boundingBox())?.width ?? 0).toBeGreaterThan(140)
})

test('reopening a conversation restores its scroll position', async ({ page, server }) => {
  server.reply = ({ text }) => generateParagraphs(50).replaceAll('Paragraph', text)
  for (const text of ['One', 'Two', 'Three']) await sendAndWaitForReply(page, text)
  for (const _ of [1, 2, 3, 4]) await page.keyboard.press('PageUp')
  const line = page.getByText('Two 25.', { exact: true })
  await line.scrollIntoViewIfNeeded()
  await expect(getButton(page, 'Jump to the latest')).toBeVisible()
  // `hover` waits until the element's position is stable.
  await line.hover()
  const getLineTop = async () => (await line.boundingBox())?.y ?? Number.NaN
  const initialTop = await getLineTop()
  await startNewConversation(page)
  await openConversation(page, 'One')
  await expect.poll(async () => Math.abs((await getLineTop()) - initialTop)).toBeLessThan(4)
  await getButton(page, 'Jump to the latest').click()
  await expect(getButton(page, 'Jump to the latest')).toBeHidden()
  await startNewConversation(page)
  await openConversation(page, 'One')
  await expect(page.getByText('Three 49.', { exact: true })).toBeInViewport()
})

test('reasoning shows its elapsed time, and a text selection persists when the reply completes', async ({
  page,
  server,
}) => {
  const [reasoningEnd, selectionMade] = [Promise.withResolvers(), Promise.withResolvers()]
  server.reply = () => ({
    reasoning: 'Hm',
    text: [reasoningEnd.promise, 'Keep this.\n\nAnd', selectionMade.promise, ' **so on'],
  })
  await sendMessage(page, 'Hello')
  await expect(getLastReply(page)).toContainText(/Thinking…\d+ s/)
  reasoningEnd.resolve(null)
  await page.locator('.markdown').getByText('Keep this.').selectText()
  selectionMade.resolve(null)
  await expect(getLastReplyText(page)).toContainText('And **so on')
  expect(await page.evaluate(() => String(getSelection()))).toBe('Keep this.')
})

test('a new conversation indicates unreachable models', async ({ page, server }) => {
  await sendAndWaitForReply(page, 'Hello')
  await server.close()
  await sendAndWaitForReply(page, 'Still there?')
  await startNewConversation(page)
  await expect(page.getByRole('button', { name: /capable coding dgx Not answering/ })).toBeVisible()
  await getButton(page, 'Tier: Auto').click()
  await expect(page.getByRole('menuitemradio', { name: /^capable/ })).toContainText('Not answering')
})
