import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type ElectronApplication, expect } from '@playwright/test'
import {
  getComposer,
  getConversationList,
  getLastReply,
  getLastReplyText,
  getServedByLabel,
  getStopButton,
  openConversation,
  openDecisionDetails,
  openPage,
  pinOption,
  rerouteToRole,
  retryOnTier,
  sendAndWaitForReply,
  sendMessage,
  setTierEnabled,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { createScriptedDataDirectory } from './helpers/scripted-app.ts'
import { getButton, windowTest } from './helpers/window.ts'

const readClipboard = (app: ElectronApplication) => app.evaluate(({ clipboard }) => clipboard.readText())

const ROLES = { default: { route: 'efficient' }, 'code-worker': { route: 'efficient' } }
const test = windowTest.extend({
  dataDirectory: ({ server }, useFixture) => useFixture(createScriptedDataDirectory(server.url, { roles: ROLES })),
})

test('a streaming reply persists across a reload and navigation, then the queued message runs', async ({
  page,
  server,
}) => {
  const firstChunk = Promise.withResolvers<void>()
  const remainingChunks = Promise.withResolvers<void>()
  server.reply = ({ text }) =>
    text === 'Count'
      ? { wait: firstChunk.promise, reasoning: 'Start low.', text: ['One, ', remainingChunks.promise, 'two.'] }
      : `Re: ${text}`
  await sendMessage(page, 'Count')
  await expect(page.getByText(/Waiting for .*fast/)).toBeVisible()
  firstChunk.resolve()
  await expect(getLastReplyText(page)).toHaveText('One,')
  await expect(page.getByText('Start low.')).toBeHidden()
  await page.getByText('Reasoning').click()
  await expect(page.getByText('Start low.')).toBeVisible()

  await sendMessage(page, 'Never mind')
  await sendMessage(page, 'And then')
  await page.getByRole('listitem').filter({ hasText: 'Never mind' }).getByLabel('Cancel').click()
  await getComposer(page).fill('half a thought')
  await page.reload()
  await expect(getLastReplyText(page)).toHaveText('One,')
  await expect(getComposer(page)).toHaveValue('half a thought')
  await expect(page.getByRole('list', { name: 'Queued messages' })).toHaveText(/^And then/)

  await startNewConversation(page)
  await expect(getComposer(page)).toHaveValue('')
  await expect(getConversationList(page).getByRole('img', { name: 'Running' })).toBeVisible()
  await openConversation(page, 'Count')
  remainingChunks.resolve()
  await expect(page.getByTestId('reply-text')).toHaveText(['One, two.', 'Re: And then'])
  await expect(getServedByLabel(page)).toHaveText('default efficient fast on dgx')
})

test('renders Markdown, code and math, leaves prices as text, and copies the source', async ({ app, page, server }) => {
  const code = 'const cost = "\\(x\\) $$y$$"\n\n\treturn cost'
  const source = [
    '## Costs',
    'Between $5 and $10, where \\(a_1^2\\) is **small** and `\\(b\\)` is code.',
    'So:\n$$E = mc^2$$',
    '\\[\nx\n- y\n\\]',
    `\`\`\`js\n${code}\n\`\`\``,
    '| a | b |\n|---|---|\n| 1 | 2 |',
  ].join('\n\n')
  server.reply = () => ({ text: source.match(/.{1,7}/gs)?.flatMap((chunk) => [chunk, 5]) })
  await sendAndWaitForReply(page, 'Show me')
  const reply = getLastReplyText(page)
  await expect(reply.getByRole('heading', { name: 'Costs' })).toBeVisible()
  await expect(reply).toContainText('Between $5 and $10, where')
  await expect(reply.locator('.katex annotation')).toHaveText(['a_1^2', 'E = mc^2', 'x - y'])
  await expect(reply.locator('.katex-display')).toHaveCount(2)
  await expect(reply.locator('p > code')).toHaveText('\\(b\\)')
  await expect(reply.locator('pre span span').first()).toHaveCSS('color', /207, 34, 46|255, 123, 114/)
  await expect(reply.getByRole('cell')).toHaveText(['1', '2'])
  await getButton(page, 'Copy code').click()
  await expect.poll(() => readClipboard(app)).toBe(code)
  await getButton(page, 'Copy reply').click()
  await expect.poll(() => readClipboard(app)).toBe(source)
})

test('model output cannot execute scripts or load images', async ({ page, server }) => {
  const origin = `http://127.0.0.1:${server.port}`
  const html = `<script>document.title = 'ran'</script>\n\n<img src="${origin}/leak-html" onerror="document.title = 'ran'">`
  const markdown = `![chart](${origin}/leak-markdown) [click](javascript:alert(1)) $$\\includegraphics{${origin}/leak-math}$$`
  server.reply = () => ({ text: [html, 50, `\n\n${markdown}`, 50] })
  await sendAndWaitForReply(page, '<b>Show me</b>')
  const reply = getLastReplyText(page)
  await expect(page.getByRole('article', { name: 'Your message' })).toHaveText('<b>Show me</b>')
  await expect(reply).toContainText(`<script>document.title = 'ran'</script>`)
  await expect(reply.locator('.katex')).toBeVisible()
  await expect(reply.getByRole('link', { name: 'chart' })).toHaveAttribute('href', `${origin}/leak-markdown`)
  await expect(reply.locator('img, script, a:not([href^="http"])')).toHaveCount(0)
  await expect(page).toHaveTitle('Turnout')
  expect(server.hits.filter(({ path }) => path.includes('leak'))).toEqual([])
})

test('a stopped or failed stream preserves the partial text and shows Retry', async ({ page, server }) => {
  server.reply = () => ({ text: 'So far', end: 'hang' })
  await sendMessage(page, 'Go on')
  await expect(getLastReplyText(page)).toHaveText('So far')
  await openDecisionDetails(page)
  await page.keyboard.press('Escape')
  await expect(page.getByRole('dialog')).toBeHidden()
  await getStopButton(page).hover()
  await expect(page.getByRole('tooltip')).toContainText('Esc')
  await page.keyboard.press('Escape')
  await expect(getLastReply(page)).toContainText('You stopped this reply.')
  await expect(getLastReplyText(page)).toHaveText('So far')
  await expect.poll(() => server.requests[0]?.disconnected).toBe(true)

  server.reply = () => ({ text: 'A bit more', error: 'out of memory' })
  await waitForTurn(page, () => getButton(page, 'Retry').click())
  await expect(getLastReply(page).getByRole('alert')).toContainText('out of memory')
  await expect(getLastReplyText(page)).toHaveText('A bit more')

  server.reply = () => ({ hang: true })
  await getButton(page, 'Retry').click()
  await expect(page.getByText(/Waiting for/)).toBeVisible()
  await getStopButton(page).click()
  await expect(getServedByLabel(page)).toContainText('No model answered')
})

test('a fallback reply shows the serving model and the cause', async ({ page, server }) => {
  server.reply = ({ model }) => (model === 'fast' ? { status: 500, error: 'the GPU fell over' } : 'Here.')
  await sendAndWaitForReply(page, 'Hello')
  await expect(getServedByLabel(page)).toHaveText('default capable coding on dgx fallback')
  const reason = await openDecisionDetails(page)
  await expect(reason).toContainText('The efficient tier could not answer, so the capable tier did.')
  await expect(reason).toContainText('the GPU fell over')
})

test('re-routing, retrying on another tier and editing each preserve the previous version and record a label', async ({
  page,
  server,
}) => {
  await sendAndWaitForReply(page, 'Remember 42')
  await sendAndWaitForReply(page, 'Hello')
  await rerouteToRole(page, 'code-worker')
  await expect(getServedByLabel(page)).toHaveText('code-worker efficient fast on dgx')
  await page.getByText('Switched from default to code-worker').click()
  await expect(page.getByText('code-worker sees the conversation so far')).toBeVisible()

  await retryOnTier(page, 'capable')
  await expect(getServedByLabel(page)).toHaveText('code-worker capable coding on dgx')
  await expect(getLastReply(page)).toContainText('3/3')
  await getLastReply(page).getByRole('button', { name: 'Good reply' }).click()
  await expect(getLastReply(page).getByRole('button', { name: 'Good reply', pressed: true })).toBeVisible()
  await getButton(page, 'Previous version').click()
  await expect(getLastReplyText(page)).toHaveText('Hello from fast.')

  await getButton(page, 'Edit message').last().click()
  await page.getByRole('textbox', { name: 'Edited message' }).fill('Goodbye')
  await waitForTurn(page, () => page.keyboard.press('Enter'))
  await expect(getLastReply(page)).toContainText('4/4')
  expect(server.requests.at(-1)?.text).toContain('Goodbye')

  await openPage(page, 'Analytics')
  await expect(page.getByRole('row')).toHaveCount(6)
  await expect(page.getByRole('table')).toContainText('to code-worker')
  await expect(page.getByRole('table')).toContainText('retried on capable')
  await getButton(page, 'Open conversation').first().click()
  await expect(page.getByRole('heading', { name: 'Remember 42' })).toBeVisible()
})

test('pins, tier toggles and commands apply from the next message', async ({ page }) => {
  await pinOption(page, 'Role', 'code-worker')
  await pinOption(page, 'Tier', 'coding')
  await sendAndWaitForReply(page, 'One')
  await expect(getServedByLabel(page)).toHaveText('code-worker capable coding on dgx')
  await pinOption(page, 'Tier', 'Auto')
  await sendAndWaitForReply(page, 'Two')
  await expect(getServedByLabel(page)).toContainText('efficient fast')

  await setTierEnabled(page, 'efficient', false)
  await getComposer(page).fill('/role s')
  await getComposer(page).press('Tab')
  await getComposer(page).press('Enter')
  await expect(getComposer(page)).toHaveValue('/role switch default')
  await getComposer(page).press('Enter')
  await expect(page.getByRole('note')).toHaveText('Switched to default.')
  await sendAndWaitForReply(page, 'Three')
  await expect(getServedByLabel(page)).toHaveText('default capable coding on dgx')
})

test('the composer submits only on unmodified Enter, and restores rejected input', async ({ page, server }) => {
  await getComposer(page).fill('你好')
  await getComposer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await getComposer(page).press('Shift+Enter')
  await expect(getComposer(page)).toHaveValue('你好\n')

  await sendMessage(page, '/role switch nobody')
  await expect(page.getByText(/There is no role "nobody"/).first()).toBeVisible()
  await expect(getComposer(page)).toHaveValue('/role switch nobody')
  await expect(getConversationList(page).getByRole('button')).toHaveCount(0)
  expect(server.requests).toEqual([])
})

test('auto-scrolls during a stream only when scrolled to the bottom', async ({ page, server }) => {
  const remainingChunks = Promise.withResolvers<void>()
  const lines = 'A line.\n\n'.repeat(60)
  server.reply = () => ({ text: [`${lines}Middle\n\n`, remainingChunks.promise, `${lines}End`] })
  await sendMessage(page, 'Write a lot')
  await expect(page.getByText('Middle')).toBeInViewport()
  const messages = page.getByRole('region', { name: 'Messages' })
  await messages.hover()
  await page.mouse.wheel(0, -10_000)
  const getScrollTop = () => messages.evaluate((element) => element.scrollTop)
  await expect.poll(getScrollTop).toBe(0)
  remainingChunks.resolve()
  await expect(getStopButton(page)).toBeHidden()
  expect(await getScrollTop()).toBe(0)
  await getButton(page, 'Jump to the latest').click()
  await expect(getLastReplyText(page).getByText('End')).toBeInViewport()
})

test('a conversation can be renamed, deleted and restored', async ({ page }) => {
  await sendAndWaitForReply(page, 'Hello')
  const selectConversationAction = async (name: string) => {
    await getConversationList(page).getByRole('button').first().hover()
    await getButton(page, 'Conversation actions').click()
    await page.getByRole('menuitem', { name }).click()
  }
  await selectConversationAction('Rename')
  await expect(page.getByRole('textbox', { name: 'Title' })).toBeFocused()
  await page.keyboard.type('Greetings\n')
  await expect(page.getByRole('heading', { name: 'Greetings' })).toBeVisible()
  await selectConversationAction('Delete')
  await expect(getConversationList(page)).not.toContainText('Greetings')
  await getButton(page, 'Undo').click()
  await expect(getLastReplyText(page)).toHaveText('Hello from fast.')
})

test('roles can be added, edited, disabled and removed, but at least one must be enabled', async ({
  dataDirectory,
  page,
  server,
}) => {
  await openPage(page, 'Roles')
  await getButton(page, 'Add role').click()
  await page.getByLabel('Name').fill('legal worker')
  await getButton(page, 'Save').click()
  await expect(page.getByText(/Use up to 64 letters/)).toBeVisible()
  await page.getByLabel('Name').fill('legal')
  await page.getByLabel('Description').fill('Contracts and licences')
  await getButton(page, 'Save').click()
  await getButton(page, 'Edit legal').click()
  await page.getByLabel('System prompt').fill('Cite the clause.')
  await page.getByRole('combobox', { name: 'Route' }).click()
  await page.getByRole('option', { name: 'capable' }).click()
  await getButton(page, 'Save').click()
  await expect(getButton(page, 'Edit legal')).toBeFocused()

  await getButton(page, 'Edit code-worker').click()
  await getButton(page, 'Remove').click()
  await page.getByRole('switch', { name: 'Use default' }).click()
  await page.getByRole('switch', { name: 'Use legal' }).click()
  await expect(page.getByText(/at least one role must stay on/i).first()).toBeVisible()
  await expect(page.getByRole('switch', { name: 'Use legal' })).toBeChecked()
  expect(readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8')).not.toContain('code-worker')

  await openPage(page, 'Chat')
  await sendAndWaitForReply(page, 'Hello')
  await expect(getServedByLabel(page)).toHaveText('legal capable coding on dgx')
  expect(server.requests.at(-1)?.messages[0]?.content).toBe('Cite the clause.')
})

test('the application menu opens the settings and a new conversation', async ({ app, page }) => {
  const clickMenuItem = (shortcut: string) =>
    app.evaluate(({ Menu }, accelerator) => {
      const items = Menu.getApplicationMenu()?.items.flatMap((item) => item.submenu?.items ?? [])
      items?.find((item) => item.accelerator === accelerator)?.click()
    }, shortcut)
  await sendAndWaitForReply(page, 'Hello')
  await clickMenuItem('CmdOrCtrl+,')
  await expect(page.getByRole('heading', { name: 'Appearance' })).toBeVisible()
  await clickMenuItem('CmdOrCtrl+N')
  await expect(getComposer(page)).toBeFocused()
  await expect(getLastReply(page)).toBeHidden()
})

test('a theme change applies immediately, and an invalid settings file is reported without blocking chat', async ({
  dataDirectory,
  page,
}) => {
  await openPage(page, 'Settings')
  await page.getByRole('radio', { name: 'Dark' }).click()
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(14, 15, 17)')
  appendFileSync(join(dataDirectory, 'settings.yaml'), 'colour: red\n')
  await expect(page.getByRole('status').filter({ hasText: 'The settings file has a problem' })).toContainText('colour')
  await openPage(page, 'Chat')
  await sendAndWaitForReply(page, 'Hello')
  await expect(getLastReplyText(page)).toHaveText('Hello from fast.')
})
