import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import type { ScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getComposer,
  getConversationList,
  getLastReplyText,
  openPage,
  selectWorkspace,
  sendMessage,
} from './helpers/chat.ts'
import { approveToolCall, denyToolCall, getApprovalCard, getQuestionCard, selectAnswer } from './helpers/prompts.ts'
import { windowTest as test } from './helpers/window.ts'

const createWriteCall = (path: string) => ({ name: 'write', arguments: { path, content: 'one\ntwo\u202e\n' } })
const createBashCall = (command: string) => ({ name: 'bash', arguments: { command } })

/** Starts a turn in which the model issues `toolCalls` and then replies "Done." */
async function startToolTurn(page: Page, server: ScriptedServer, ...toolCalls: { name: string; arguments: object }[]) {
  server.reply = ({ messages }) => (messages.at(-1)?.role === 'tool' ? 'Done.' : { toolCalls })
  await sendMessage(page, 'Go')
}

async function waitForToolResults(page: Page, server: ScriptedServer) {
  await expect(getLastReplyText(page).last()).toContainText('Done.')
  return server.requests.flatMap(({ messages }) => messages.filter(({ role }) => role === 'tool'))
}

test('a multi-question prompt persists across navigation and reload, and does not reappear once answered', async ({
  page,
  server,
}) => {
  const choices = ['Red', 'Green', 'Blue']
  const questions = [
    { question: 'Which colour?', choices },
    { question: 'Which others?', choices, multi_select: true },
    { question: 'And the border?', choices },
    { question: 'Anything else?' },
  ]
  await startToolTurn(page, server, { name: 'clarify', arguments: { questions } })
  const card = getQuestionCard(page)
  await expect(card.getByRole('timer')).toContainText('left')
  await expect(card.getByRole('button', { name: 'Red Recommended' })).toBeEnabled()
  await getComposer(page).pressSequentially('1')
  await expect(getComposer(page)).toHaveValue('1')
  await getComposer(page).clear()
  await selectAnswer(page, 'Green')

  await expect(card).toBeFocused()
  await page.keyboard.press('3')
  await page.keyboard.press('4')
  await card.getByRole('textbox').fill('Mauve')
  await openPage(page, 'Roles')
  await expect(getConversationList(page).getByRole('img', { name: 'Waiting for you' })).toBeVisible()
  await openPage(page, 'Chat')
  await page.reload()
  await expect(card.getByRole('textbox')).toHaveValue('Mauve')
  await card.getByRole('button', { name: 'Answer' }).click()
  await expect(card).toContainText('And the border?')
  await sendMessage(page, 'blue')
  await expect(card).toContainText('Anything else?')
  await card.getByRole('button', { name: 'Skip' }).click()

  const { responses } = JSON.parse((await waitForToolResults(page, server))[0].content)
  expect(responses.map((response) => response.user_response)).toEqual(['Green', ['Blue', 'Mauve'], 'Blue', null])
  await page.reload()
  await waitForToolResults(page, server)
  await expect(card).toBeHidden()
})

test("a double click resolves only one approval, and a denial's reason is sent to the model", async ({
  app,
  page,
  server,
}) => {
  const directory = createTempDirectory()
  await selectWorkspace(app, page, directory)
  await startToolTurn(page, server, createWriteCall('a.txt'), createWriteCall('b.txt'), createBashCall('echo hello'))
  const card = getApprovalCard(page)
  await expect(card).toContainText('+two⟨U+202E⟩')
  await card.getByRole('button', { name: 'Allow once' }).dblclick({ delay: 80 })
  await expect(card).toContainText('b.txt')
  await denyToolCall(page, 'One file is enough')
  await expect(card).toContainText(`this exact command in ${directory}`)
  await approveToolCall(page, 'always')
  expect((await waitForToolResults(page, server))[1].content).toContain('One file is enough')
  expect(readFileSync(join(directory, 'a.txt'), 'utf8')).toContain('one')
  expect(existsSync(join(directory, 'b.txt'))).toBe(false)

  await openPage(page, 'Tools')
  await page.getByRole('button', { name: 'Revoke echo hello' }).click()
  await expect(page.getByRole('region', { name: 'Grants' })).toContainText('None.')
})

test('a long diff scrolls to its last line while the buttons remain in the viewport', async ({ app, page, server }) => {
  const content = Array.from({ length: 3000 }, (_, index) => `line ${index + 1}\n`).join('')
  await selectWorkspace(app, page, createTempDirectory())
  await startToolTurn(page, server, { name: 'write', arguments: { path: 'long.txt', content } })
  const card = getApprovalCard(page)
  await expect(card.getByText('+line 1', { exact: true })).toBeVisible()
  await card.getByRole('region', { name: 'Changed lines' }).focus()
  await expect(async () => {
    await page.keyboard.press('End')
    await expect(card.getByText('+line 3000')).toBeInViewport({ timeout: 1000 })
  }).toPass()
  await expect(card.getByRole('button', { name: 'Allow once' })).toBeInViewport()
})

test('a question takes no keystrokes from the composer, and a numeric choice wins over a position', async ({
  page,
  server,
}) => {
  const questions = ['Staging', 'Production', 'Canary'].map((name) => ({
    question: `${name}: how many replicas?`,
    choices: ['2', '4', '8'],
  }))
  await startToolTurn(page, server, { name: 'clarify', arguments: { questions } })
  const card = getQuestionCard(page)
  await expect(card.getByRole('button', { name: '2 Recommended' })).toBeEnabled()
  await page.keyboard.type('2 replicas on staging only')
  await expect(getComposer(page)).toHaveValue('2 replicas on staging only')
  await page.keyboard.press('Enter')
  await expect(card).toContainText('Production')
  await expect(card.getByRole('button', { name: '2 Recommended' })).toBeEnabled()
  await page.keyboard.type('2')
  await expect(page.getByText('Answers with “2”.')).toBeVisible()
  await page.keyboard.press('Enter')
  await expect(card).toContainText('Canary')
  await expect(card.getByRole('button', { name: '2 Recommended' })).toBeEnabled()
  await card.focus()
  await page.keyboard.press('4')

  const { responses } = JSON.parse((await waitForToolResults(page, server))[0].content)
  expect(responses.map((response) => response.user_response)).toEqual(['2 replicas on staging only', '2', '4'])
})
