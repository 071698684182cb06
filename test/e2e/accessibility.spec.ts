import { mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect } from '@playwright/test'
import { createTempDirectory } from '../support/temp-directory.ts'
import { checkAccessibility, checkDialogAccessibility } from './helpers/accessibility.ts'
import {
  getComposer,
  openPage,
  selectWorkspace,
  sendAndWaitForReply,
  sendMessage,
  waitForTurn,
} from './helpers/chat.ts'
import { approveToolCall, getApprovalCard, getQuestionCard, selectAnswer } from './helpers/prompts.ts'
import { createDataDirectory, createTestSettings, test } from './helpers/scripted-app.ts'

const HOOK_SOURCE = 'export default (t) => t.toolHook((ctx, args, next) => next(args))\n'
const PLAN_MARKDOWN =
  '## A plan\n\nSee [the guide](https://example.com).\n\n| Step | Days |\n|---|---|\n| Plan | 2 |\n\n```ts\n// A plan\nconst days: number = 2\n```'

function writeHook(directory: string, source: string) {
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'pass.js'), source)
}

test('axe reports no serious violation on any screen in either theme, and dialogs restore focus', async ({
  launchWindow,
  server,
}) => {
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const workspace = createTempDirectory()
  writeHook(join(dataDirectory, 'hooks'), HOOK_SOURCE)
  writeHook(join(workspace, '.turnout', 'hooks'), HOOK_SOURCE + '// Long enough to scroll.\n'.repeat(80))
  const { app, page, getButton, getRegion } = await launchWindow(dataDirectory)

  async function checkPage(name: Parameters<typeof openPage>[1], expectedText: string) {
    await openPage(page, name)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name)
    await expect(page.getByRole('main')).toContainText(expectedText)
    await checkAccessibility(page, name, 'main')
  }

  await test.step('first run', async () => {
    await expect(getRegion('First run')).toBeVisible()
    await checkAccessibility(page, 'First run')
    await checkDialogAccessibility(getButton('Add a DGX'))
    const sample = { command: process.execPath, args: [resolve('test/support/mcp-server.ts')] }
    createDataDirectory(
      { ...createTestSettings(server.url), mcp_servers: { sample }, gateway: { enabled: true, port: 0 } },
      dataDirectory,
    )
    await expect(getComposer(page)).toBeVisible()
    await checkAccessibility(page, 'Welcome')
  })

  await test.step('reply, approval prompt and question prompt', async () => {
    server.reply = () => PLAN_MARKDOWN
    await sendAndWaitForReply(page, 'Make a plan for the trip')
    await selectWorkspace(app, page, workspace)
    const replies = [
      { toolCalls: [{ name: 'write', arguments: { path: 'trip.txt', content: 'Lima\nCusco\n' } }] },
      { toolCalls: [{ name: 'clarify', arguments: { questions: [{ question: 'When?', choices: ['May', 'June'] }] } }] },
    ]
    server.reply = ({ body }) => (body.tools && replies.shift()) || 'Saved.'
    await waitForTurn(page, async () => {
      await sendMessage(page, 'Save it')
      await expect(getApprovalCard(page)).toContainText('Cusco')
      await expect(getButton('Allow once')).toBeEnabled()
      await checkAccessibility(page, 'Approval')
      await approveToolCall(page, 'always')
      await expect(getQuestionCard(page).getByRole('button', { name: 'June' })).toBeEnabled()
      await checkAccessibility(page, 'Question', 'main')
      await selectAnswer(page, 'June')
    })
    await checkAccessibility(page, 'Chat')
  })

  await test.step('overlays', async () => {
    for (const [name, key] of Object.entries({ Palette: 'k', Search: 'f', Shortcuts: '/' })) {
      await page.keyboard.press(`ControlOrMeta+${key}`)
      await expect(page.getByRole('dialog')).toBeVisible()
      if (name === 'Search') {
        await checkAccessibility(page, 'Empty search', '[role=dialog]')
        await page.keyboard.type('plan')
        await expect(page.getByRole('option')).toHaveCount(3)
      }
      await checkAccessibility(page, name, '[role=dialog]')
      await page.keyboard.press('Escape')
      await expect(page.getByRole('dialog')).toBeHidden()
    }
  })

  await test.step('pages and their dialogs', async () => {
    await checkPage('Roles', 'Hand-off')
    for (const name of ['Add role', /^Route for default/, 'Add route']) await checkDialogAccessibility(getButton(name))

    await checkPage('Models', 'Latency')
    for (const name of ['Add model', 'Edit dgx', 'Remove endpoint dgx'])
      await checkDialogAccessibility(getButton(name).first())
    for (const item of ['Options', 'Price']) await checkDialogAccessibility(getButton('More for dgx/fast'), item)

    await checkPage('Tools', '7 tools')
    for (const name of ['Paste JSON', 'Edit sample']) await checkDialogAccessibility(getButton(name))

    await checkPage('Hooks', 'Not trusted')
    await checkDialogAccessibility(getButton('Review and trust'))

    await checkPage('Gateway', 'Connect a client')

    await checkPage('Analytics', 'Completed')
    await checkDialogAccessibility(getButton('Export'), undefined, 'columns')
    await checkDialogAccessibility(getButton('Turn timeline').first(), undefined, 'Step 1')

    await checkPage('Learning', 'No examples yet')
    await checkPage('Settings', 'Back up')
  })
})
