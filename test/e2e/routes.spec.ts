import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type ElectronApplication, expect, type Page } from '@playwright/test'
import { parse } from 'yaml'
import { TIER_REASONS } from '../../src/shared/routing/routing.ts'
import type { ScriptedReply, ScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getLastReply,
  getLastReplyText,
  getServedByLabel,
  getToolRows,
  openPage,
  pinOption,
  selectWorkspace,
  sendAndWaitForReply,
  sendMessage,
  startNewConversation,
  waitForTurn,
} from './helpers/chat.ts'
import { approveToolCall, getApprovalCard } from './helpers/prompts.ts'
import {
  getRouteButton,
  getStepServedByLabels,
  getTierChangeNotes,
  openRouteDialog,
  openStepDecisionDetails,
  saveDialog,
  selectComboboxOption,
} from './helpers/routes.ts'
import { createScriptedDataDirectory, type LaunchedWindow, test } from './helpers/scripted-app.ts'

const REPOSITORY_FILES = {
  'price.mjs': 'export const discounted = (cents, percent) => cents - cents * percent\n',
  'price.test.mjs': `import assert from 'node:assert'
import test from 'node:test'
import { discounted } from './price.mjs'

test('takes a tenth off', () => assert.equal(discounted(1000, 10), 900))
`,
}

let app: ElectronApplication
let page: Page
let server: ScriptedServer
let settingsFile: string
let workspace: string
let launchWindow: (dataDirectory: string) => Promise<LaunchedWindow>

const createToolCallReply = (name: string, args: object) => ({ toolCalls: [{ name, arguments: args }] })
const runTestsReply = createToolCallReply('bash', { command: 'node --test' })
const readSettings = () => parse(readFileSync(settingsFile, 'utf8'))
const getButton = (name: string) => page.getByRole('button', { name, exact: true })
const getTextbox = (name: string) => page.getByRole('textbox', { name, exact: true })
const formatVerdict = (escalate: boolean, reason: string) =>
  JSON.stringify({ escalate, category: escalate ? 'desperation' : 'none', new_evidence: escalate, reason })

/** Serves `verdicts` in order to judge requests (those with `response_format`), and `replies` to all other requests. */
function queueReplies(replies: (string | ScriptedReply)[], verdicts: (string | ScriptedReply)[] = []) {
  server.reply = ({ body }) =>
    body.response_format ? (verdicts.shift() ?? formatVerdict(false, 'Fine.')) : (replies.shift() ?? '')
}

/** Launches the app with both roles set to `route`. */
async function launchWithRoute(route: string) {
  const dataDirectory = createScriptedDataDirectory(server.url, {
    routes: {
      watched: { type: 'escalation', judge: 'dgx/judge', judge_when: 'always', confirmations: 1 },
      reviewed: { type: 'advisor', judge: 'dgx/judge', max_reviews: 2 },
    },
    roles: { default: { route }, 'code-worker': { route } },
  })
  settingsFile = join(dataDirectory, 'settings.yaml')
  ;({ app, page } = await launchWindow(dataDirectory))
}

test.beforeEach(({ server: serverFixture, launchWindow: launchFixture }) => {
  server = serverFixture
  launchWindow = launchFixture
  server.models.push('judge')
  workspace = join(createTempDirectory(), 'shop')
  mkdirSync(workspace)
  for (const [name, text] of Object.entries(REPOSITORY_FILES)) writeFileSync(join(workspace, name), text)
})

test('the auto route selects capable on a repeated failure and efficient once tests pass, and shows each reason', async () => {
  await launchWithRoute('auto')
  await selectWorkspace(app, page, workspace)
  queueReplies([
    runTestsReply,
    runTestsReply,
    createToolCallReply('read', { path: 'price.test.mjs' }),
    createToolCallReply('write', {
      path: 'price.mjs',
      content: REPOSITORY_FILES['price.mjs'].replace('* percent', '* percent / 100'),
    }),
    runTestsReply,
    createToolCallReply('read', { path: 'price.mjs' }),
    'The percentage was never divided by 100. The tests pass now.',
  ])
  await waitForTurn(page, async () => {
    await sendMessage(page, 'Run the tests')
    await approveToolCall(page, 'conversation')
    await expect(getToolRows(page, 'write')).toBeVisible({ timeout: 30_000 })
    await approveToolCall(page)
  })

  const [efficientLabel, capableLabel] = ['efficient fast', 'capable coding']
  await expect(getStepServedByLabels(page)).toHaveText([
    efficientLabel,
    efficientLabel,
    capableLabel,
    capableLabel,
    capableLabel,
    efficientLabel,
  ])
  await expect(getServedByLabel(page)).toHaveText('default efficient fast on dgx')
  await expect(getTierChangeNotes(page)).toHaveText([
    `Moved to capable ${TIER_REASONS.repeated_failure}`,
    `Moved to efficient ${TIER_REASONS.tests_passed}`,
  ])
  const reasons = ['easy_turn', 'easy_turn', 'repeated_failure', 'repeated_failure', 'hold', 'tests_passed'] as const
  for (const [index, reason] of reasons.entries()) {
    const popover = await openStepDecisionDetails(page, index)
    await expect(popover).toContainText(TIER_REASONS[reason])
    if (index === 2) {
      await expect(popover).toContainText(/Score of the run0\.46.*ErrorsSeriousSpinningNoExploringNoProduction0%/)
    }
    await page.keyboard.press('Escape')
  }
})

test('a reply superseded by the judge is collapsed with the reason, and its tool calls never run', async () => {
  await launchWithRoute('watched')
  await selectWorkspace(app, page, workspace)
  const judgeResponse = Promise.withResolvers<void>()
  const judgeReason = 'It skips the failing test instead of fixing the code.'
  queueReplies(
    [
      { text: 'I will switch that test off.', ...createToolCallReply('write', { path: 'skip.txt', content: 'all' }) },
      'Divide by 100.',
    ],
    [{ wait: judgeResponse.promise, text: formatVerdict(true, judgeReason) }],
  )
  await waitForTurn(page, async () => {
    await sendMessage(page, 'Make the tests pass')
    await expect(page.getByRole('status').filter({ hasText: 'A judge is reading' })).toBeVisible()
    await expect(page.getByText('I will switch that test off.')).toBeVisible()
    await expect(page.getByText('Asks to use write')).toBeVisible()
    judgeResponse.resolve()
  })

  const step = page.getByRole('article', { name: 'Step' })
  await expect(step).toContainText('The judge passed this step to the capable tier')
  await expect(step).toContainText(judgeReason)
  await expect(step).not.toContainText('I will switch that test off.')
  await step.getByText('Superseded reply · 1 tool call not run').click()
  await expect(step).toContainText(/I will switch that test off\..*write .*skip\.txt.* Not run/)
  await expect(getTierChangeNotes(page)).toHaveText(`Moved to capable ${TIER_REASONS.escalated}`)
  await expect(getLastReplyText(page)).toHaveText('Divide by 100.')
  await expect(await openStepDecisionDetails(page, 0)).toContainText(judgeReason)
  await expect(getApprovalCard(page)).toBeHidden()
  expect(existsSync(join(workspace, 'skip.txt'))).toBe(false)
})

test("shows the advisor's redo and approve verdicts", async () => {
  await launchWithRoute('reviewed')
  queueReplies(['It is 90.', 'It is 900 cents.'], ['REDO: Work it out again, and give the unit.', 'APPROVE'])
  await sendMessage(page, 'What is 1,000 cents less a tenth?')
  await expect(getLastReply(page)).toContainText('The advisor approved this reply')
  await expect(getLastReplyText(page)).toHaveText('It is 900 cents.')
  const step = page.getByRole('article', { name: 'Step' })
  await expect(step).toContainText(/The advisor asked for a redo.*give the unit/)
  await expect(step).not.toContainText('It is 90.')
})

test("editing one role's route takes effect and does not affect the other role", async () => {
  await launchWithRoute('auto')
  const dialog = await openRouteDialog(page, 'default')
  await getTextbox('Difficulty threshold').fill('2')
  await getTextbox('Hold').fill('1.5')
  await getButton('Save').click()
  await expect(getTextbox('Difficulty threshold')).toBeFocused()
  await expect(getTextbox('Difficulty threshold')).toHaveAccessibleDescription(/Default: 0\.5.*Use at most 1/)
  await expect(getTextbox('Hold')).toHaveAccessibleDescription(/Write a whole number/)
  await getButton('Reset Hold').click()
  await getTextbox('Difficulty threshold').fill('0')
  await selectComboboxOption(page, 'Judge', 'judge')
  await expect(dialog).toContainText('The auto route stays as it is for code-worker')
  await saveDialog(page)
  await expect(getRouteButton(page, 'default')).toHaveText('default-auto route')
  await expect(getRouteButton(page, 'code-worker')).toHaveText('auto route')
  expect(readSettings().routes['default-auto']).toEqual({ type: 'auto', threshold: 0, judge: 'dgx/judge' })

  await openPage(page, 'Chat')
  await sendAndWaitForReply(page, 'What is the capital of France?')
  await expect(getServedByLabel(page)).toHaveText('default capable coding on dgx')
  await startNewConversation(page)
  await pinOption(page, 'Role', 'code-worker')
  await sendAndWaitForReply(page, 'What is the capital of France?')
  await expect(getServedByLabel(page)).toHaveText('code-worker efficient fast on dgx')
})

test('adding, sharing, renaming and deleting a named route updates the roles that reference it', async () => {
  await launchWithRoute('auto')
  await openPage(page, 'Roles')
  await getButton('Add route').click()
  await selectComboboxOption(page, 'Kind', 'stage')
  await getTextbox('Name').fill('watched')
  await expect(getTextbox('Name')).toHaveAccessibleDescription(/already a route/)
  await getTextbox('Name').fill('careful')
  await selectComboboxOption(page, 'Start on', 'Capable first')
  await getTextbox('Signal threshold').fill('0.5')
  await expect(getTextbox('Signal threshold')).toHaveAccessibleDescription(/never get this strong/)
  await getButton('Reset Signal threshold').click()
  await saveDialog(page)
  for (const role of ['default', 'code-worker']) {
    await openRouteDialog(page, role)
    await selectComboboxOption(page, 'Route', 'careful')
    await saveDialog(page)
  }

  await getButton('Edit route careful').click()
  await expect(page.getByRole('dialog')).toContainText('Changes apply to default, code-worker.')
  await getTextbox('Name').fill('wary')
  await saveDialog(page)
  const expectedRoles = { default: { route: 'wary' }, 'code-worker': { route: 'wary' } }
  expect(readSettings().roles).toEqual(expectedRoles)
  expect(readSettings().routes).not.toHaveProperty('careful')

  await getButton('Delete route wary').click()
  await expect(getRouteButton(page, 'default')).toHaveText('stage route')
  await getButton('Undo').click()
  await expect(getRouteButton(page, 'default')).toHaveText('wary route')
  expect(readSettings()).toMatchObject({
    roles: expectedRoles,
    routes: { wary: { type: 'stage', picker: 'capable_first' } },
  })
})
