import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import type { ScriptedReply, ScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getComposer,
  getLastReply,
  getLastReplyText,
  getServedByLabel,
  getStopButton,
  getToolRows,
  openPage,
  selectWorkspace,
  sendAndWaitForReply,
  sendMessage,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { approveToolCall, denyToolCall, getApprovalCard, getQuestionCard, selectAnswer } from './helpers/prompts.ts'
import { createScriptedDataDirectory } from './helpers/scripted-app.ts'
import { sendSideQuestion } from './helpers/side-questions.ts'
import { windowTest } from './helpers/window.ts'

const REPOSITORY_FILES = {
  'price.mjs': `export function discounted(cents, percent) {
  return cents - cents * percent
}
`,
  'price.test.mjs': `import assert from 'node:assert'
import { writeFileSync } from 'node:fs'
import test from 'node:test'
import { discounted } from './price.mjs'

test('takes a tenth off', () => {
  assert.equal(discounted(999, 10), 899)
  writeFileSync('passed', '')
})
`,
}

const GUARD_HOOK_SOURCE = `export default (turnout: Turnout) => {
  turnout.toolHook((ctx, args, original) =>
    ctx.tool_name === 'write' && String(args.path).endsWith('.env') ? 'Settings files are off limits.' : original(args),
  )
}
`

const createToolCallReply = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] })
const getToolResults = (server: ScriptedServer) =>
  server.requests.at(-1)?.messages.flatMap(({ role, content }) => (role === 'tool' ? content : []))

/**
 * Serves `replies` in order. If the last message contains a key of `repliesByKeyword`, serves that value and does not
 * consume `replies`.
 */
function queueReplies(
  server: ScriptedServer,
  replies: (string | ScriptedReply)[],
  repliesByKeyword: Record<string, string> = {},
) {
  server.reply = ({ text }) =>
    Object.entries(repliesByKeyword).find(([key]) => text.includes(key))?.[1] ?? replies.shift() ?? ''
}

const test = windowTest.extend<{ workspace: string }>({
  dataDirectory: async ({ server }, useFixture) => {
    server.models = [{ name: 'fast', window: 8192 }]
    const dataDirectory = createScriptedDataDirectory(server.url, {
      tiers: { efficient: { models: ['dgx/fast'] }, capable: { enabled: false } },
    })
    mkdirSync(join(dataDirectory, 'hooks'))
    writeFileSync(join(dataDirectory, 'hooks/protect-env.ts'), GUARD_HOOK_SOURCE)
    await useFixture(dataDirectory)
  },
  workspace: [
    async ({ app, page }, useFixture) => {
      const directory = join(createTempDirectory(), 'shop')
      mkdirSync(directory)
      for (const [name, text] of Object.entries(REPOSITORY_FILES)) writeFileSync(join(directory, name), text)
      await selectWorkspace(app, page, directory)
      await useFixture(directory)
    },
    { auto: true },
  ],
})

test('an agent task completes after a clarification, approvals, a hook denial and a side question', async ({
  page,
  server,
  workspace,
}) => {
  const fix = 'Math.round(cents * (1 - percent / 100))'
  queueReplies(
    server,
    [
      {
        text: 'I will start with the code and its test.',
        toolCalls: [
          { name: 'grep', arguments: { pattern: 'discounted' } },
          { name: 'read', arguments: { path: 'price.mjs' } },
        ],
      },
      createToolCallReply('clarify', {
        questions: [{ question: 'How should part of a cent round?', choices: ['Nearest', 'Down'] }],
      }),
      createToolCallReply('edit', { path: 'price.mjs', old_string: 'cents - cents * percent', new_string: fix }),
      createToolCallReply('write', { path: '.env', content: 'ROUNDING=nearest\n' }),
      createToolCallReply('bash', { command: 'node --test' }),
      'Fixed. `discounted` took the percentage as a fraction. It now divides by 100 and rounds to the nearest cent, and the test passes.',
    ],
    { 'Why was the price negative?': 'It took off 10 times the price instead of 10% of it.' },
  )
  await sendMessage(page, 'The discount test fails. Fix it and run the tests.')

  await expect(getQuestionCard(page)).toContainText('How should part of a cent round?')
  await expect(getToolRows(page, 'clarify')).toContainText('Waiting for you')
  await selectAnswer(page, 'Nearest')
  await expect(getToolRows(page, 'clarify').getByRole('definition')).toHaveText('Nearest')

  await expect(getApprovalCard(page)).toContainText('return cents - cents * percent')
  await expect(getApprovalCard(page)).toContainText(fix)
  expect(readFileSync(join(workspace, 'price.mjs'), 'utf8')).toBe(REPOSITORY_FILES['price.mjs'])
  await approveToolCall(page)

  await expect(getToolRows(page, 'write')).toContainText('Blocked by protect-env.ts')
  await expect(getApprovalCard(page)).toContainText('node --test')
  await expect(await sendSideQuestion(page, 'Why was the price negative?')).toContainText('10 times the price')
  // The click waits for the card to be enabled; until then the composer would receive the key event.
  await getApprovalCard(page).getByRole('textbox').click()
  await page.keyboard.press('Escape')
  await page.getByRole('textbox', { name: 'Side question' }).press('Escape')
  await approveToolCall(page)

  await expect(getLastReplyText(page)).toContainText('the test passes')
  await expect(getStopButton(page)).toBeHidden()
  expect(readFileSync(join(workspace, 'price.mjs'), 'utf8')).toContain(fix)
  expect(existsSync(join(workspace, '.env'))).toBe(false)
  expect(existsSync(join(workspace, 'passed'))).toBe(true)
  expect(getToolResults(server)?.at(-2)).toContain('Settings files are off limits.')
  expect(JSON.stringify(server.requests.at(-1)?.messages)).not.toContain('Why was the price negative?')

  await page.reload()
  await expect(page.getByRole('article', { name: 'Reply' })).toHaveCount(1)
  await expect(getServedByLabel(page)).toHaveText('default efficient fast on dgx')
  await expect(page.getByTestId('step-served-by')).toHaveText(Array(5).fill('efficient fast'))
  await getToolRows(page, 'bash').locator('summary').click()
  await expect(getToolRows(page, 'bash').getByRole('region', { name: 'Output' })).toContainText('pass 1')
  await page.getByTestId('step-served-by').last().click()
  await expect(page.getByRole('dialog', { name: 'Why this step went here' })).toContainText('efficient route')
})

test('Stop kills a running command, and the run can be retried', async ({ page, server, workspace }) => {
  writeFileSync(
    join(workspace, 'wait.cjs'),
    "require('node:fs').writeFileSync('pid', String(process.pid)); setTimeout(() => {}, 120_000)",
  )
  queueReplies(server, [createToolCallReply('bash', { command: 'node wait.cjs; echo over' }), 'No need to wait.'])
  await sendMessage(page, 'Wait a while')
  await approveToolCall(page)
  const readPid = () => (existsSync(join(workspace, 'pid')) ? Number(readFileSync(join(workspace, 'pid'), 'utf8')) : 0)
  await expect.poll(readPid).toBeGreaterThan(0)
  await expect(getToolRows(page, 'bash')).toContainText('Running')
  await getStopButton(page).click()
  await expect(getToolRows(page, 'bash')).toContainText('Stopped')
  await expect(() => expect(() => process.kill(readPid(), 0)).toThrow()).toPass({ timeout: 30_000 })
  await expect(getLastReply(page)).toContainText('You stopped this run.')
  await waitForTurn(page, () => page.getByRole('button', { name: 'Retry', exact: true }).click())
  await expect(getLastReplyText(page)).toHaveText('No need to wait.')
})

test('a session near its context limit is compacted, and the marker expands to show the summary', async ({
  page,
  server,
}) => {
  server.reply = ({ body }) => (body.tools ? 'Noted.' : 'They pasted **three** logs.')
  const marker = page.getByRole('note', { name: 'Compaction' })
  const logText = 'the disk is nearly full again '.repeat(230)
  for (let logNumber = 1; logNumber <= 6 && !(await marker.isVisible()); logNumber++) {
    await sendAndWaitForReply(page, `Log ${logNumber}: ${logText}`)
  }
  await marker.getByText(/Summarised \d+ earlier messages/).click()
  await expect(marker).toContainText('They pasted three logs.')
  const sentMessages = JSON.stringify(server.requests.at(-1)?.messages)
  expect(sentMessages).toContain('They pasted **three** logs.')
  // The summary quotes only the start and end of a long message.
  expect(sentMessages).not.toContain(`Log 1: ${logText.slice(0, 1000)}`)
})

test('composer input answers a question prompt, is preserved if invalid, and never answers an approval prompt', async ({
  page,
  server,
  workspace,
}) => {
  queueReplies(server, [
    createToolCallReply('clarify', { questions: [{ question: 'Which file?', choices: ['a.txt', 'b.txt'] }] }),
    createToolCallReply('write', { path: 'b.txt', content: 'b' }),
    'Left alone.',
  ])
  await sendMessage(page, 'Make a file')
  await expect(getQuestionCard(page)).toBeVisible()
  await sendMessage(page, '7')
  await expect(page.getByText('is not a choice').first()).toBeVisible()
  await expect(getComposer(page)).toHaveValue('7')
  await sendMessage(page, '2')
  await expect(getToolRows(page, 'clarify').getByRole('definition')).toHaveText('b.txt')

  await expect(getApprovalCard(page)).toBeVisible()
  await sendMessage(page, 'yes')
  await page.getByRole('button', { name: 'Cancel this message' }).click()
  await denyToolCall(page, 'Not now')
  await expect(getToolRows(page, 'write')).toContainText('Denied')
  await expect(getLastReplyText(page)).toHaveText('Left alone.')
  expect(existsSync(join(workspace, 'b.txt'))).toBe(false)
})

test('regenerating during a run appends queued messages to the composer draft', async ({ page, server }) => {
  queueReplies(server, ['First.', { hang: true }, 'Again.'])
  await sendAndWaitForReply(page, 'One')
  await sendMessage(page, 'Two')
  await expect.poll(() => server.requests.length).toBe(2)
  await sendMessage(page, 'Three')
  await expect(page.getByRole('list', { name: 'Queued messages' })).toBeVisible()
  await getComposer(page).fill('half a thought')
  await page.getByRole('button', { name: 'Regenerate' }).click()
  await expect(getLastReplyText(page)).toHaveText('Again.')
  await expect(getComposer(page)).toHaveValue('half a thought\n\nThree')
})

test("a role's tools and the step limit are configurable in the UI, and recent workspaces are listed", async ({
  dataDirectory,
  page,
  server,
}) => {
  await openPage(page, 'Roles')
  await page.getByRole('button', { name: 'Edit default' }).click()
  await page.getByRole('checkbox', { name: 'bash' }).uncheck()
  await page.getByRole('button', { name: 'Save' }).click()
  await openPage(page, 'Settings')
  await page.getByLabel('Step limit').fill('2')
  await page.keyboard.press('Enter')
  await expect.poll(() => readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8')).toContain('max_steps: 2')

  server.reply = () => createToolCallReply('glob', { pattern: '*' })
  await openPage(page, 'Chat')
  await sendMessage(page, 'Look around')
  await expect(getLastReply(page)).toContainText('limit of 2 steps')
  await expect(getLastReply(page).getByRole('button', { name: 'Retry', exact: true })).toBeVisible()
  const toolNames = server.requests[0]?.body.tools.map((tool: { function: { name: string } }) => tool.function.name)
  expect(toolNames).toContain('read')
  expect(toolNames).not.toContain('bash')

  await startNewConversation(page)
  await page.getByRole('button', { name: 'Workspace: No workspace' }).click()
  await page.getByRole('menuitemradio', { name: 'shop' }).click()
  await expect(page.getByRole('button', { name: 'Workspace: shop' })).toBeVisible()
})
