import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type ElectronApplication, expect, type Page, test } from '@playwright/test'
import { findElectron, getElectronEnv, projectRoot, sandboxFlags } from '../../scripts/setup/locate.js'
import { openConnection } from '../../src/main/store/connection.ts'
import { MIGRATIONS } from '../../src/main/store/migrations/index.ts'
import { launchApp } from '../support/electron.ts'
import { type ScriptedServer, startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { mountTempFileSystem } from '../support/temp-file-system.ts'
import { checkAccessibility } from './helpers/accessibility.ts'
import {
  getComposer,
  getConversationList,
  getLastReplyText,
  openConversation,
  openPage,
  sendAndWaitForReply,
  sendMessage,
} from './helpers/chat.ts'
import { createDataDirectory, createTestSettings } from './helpers/scripted-app.ts'

let app: ElectronApplication
let page: Page
let server: ScriptedServer
let disk: ReturnType<typeof mountTempFileSystem>

const getButton = (name: string) => page.getByRole('button', { name, exact: true })
const getHeading = (name: string) => page.getByRole('heading', { name })

/** Creates a schema version 1 database with one conversation and migrates it, which writes the pre-upgrade backup. */
function createUpgradedProfile(dataDirectory = createTempDirectory()) {
  createDataDirectory(createTestSettings(server.url), dataDirectory)
  const path = join(dataDirectory, 'turnout.db')
  openConnection(path, MIGRATIONS.slice(0, 1))
    .exec(`INSERT INTO conversations (id, title, created_at, updated_at, head_id) VALUES ('c', 'Kept', 1, 1, 'm');
      INSERT INTO messages (id, conversation_id, turn_id, kind, role, session_id, created_at, details, text)
      VALUES ('m', 'c', 't', 'user', 'default', 's', 1, '{}', 'An old question')`)
    .close()
  openConnection(path).close()
  return dataDirectory
}

/**
 * Stubs `app.relaunch` and relaunches manually, because Playwright cannot attach to a process that Electron relaunches.
 */
async function restartApp(dataDirectory: string, triggerRestart: () => Promise<unknown>) {
  await app.evaluate(({ app }) => {
    app.relaunch = () => {}
  })
  await Promise.all([app.waitForEvent('close'), triggerRestart().catch(() => {})])
  ;({ app, page } = await launchApp({ dataDirectory }))
}

test.beforeEach(async () => {
  server = await startScriptedServer({ kind: 'openai', models: ['fast', 'coding'] })
})

test.afterEach(async () => {
  await app?.close()
  await server.close()
  disk?.unmountDisk()
  disk = undefined
})

test('a corrupt database is reported, moved to `set-aside` and restored from the automatic backup', async () => {
  const dataDirectory = createUpgradedProfile()
  const corruptContent = 'damage '.repeat(999)
  writeFileSync(join(dataDirectory, 'turnout.db'), corruptContent)
  ;({ app, page } = await launchApp({ dataDirectory }))
  await expect(getHeading('The database is damaged')).toBeVisible()
  await expect(getComposer(page)).toHaveCount(0)
  await checkAccessibility(page, 'Damaged database')
  await getButton('Restore the copy').click()
  await restartApp(dataDirectory, () =>
    page.getByRole('dialog').getByRole('button', { name: 'Restore the copy' }).click(),
  )
  await expect(getConversationList(page)).toContainText('Kept')
  const [directory] = readdirSync(join(dataDirectory, 'set-aside'))
  expect(readFileSync(join(dataDirectory, 'set-aside', directory, 'turnout.db'), 'utf8')).toBe(corruptContent)
})

test('a read-only data directory is reported, and a full disk preserves the message in the composer', async () => {
  disk = mountTempFileSystem()
  if (!disk) return test.skip(true, 'no disk can be mounted here')
  const dataDirectory = createUpgradedProfile(disk.directory)
  disk.remountDisk('ro')
  ;({ app, page } = await launchApp({ dataDirectory }))
  await expect(getHeading("The data folder can't be written to")).toBeVisible()
  await expect(getButton('Start afresh')).toHaveCount(0)
  disk.remountDisk('rw')
  await restartApp(dataDirectory, () => getButton('Try again').click())

  await openConversation(page, 'Kept')
  const resumeStream = Promise.withResolvers<void>()
  server.reply = () => ({ text: ['So far', resumeStream.promise, ' and more'] })
  await sendMessage(page, 'First')
  await expect(getLastReplyText(page)).toHaveText('So far')
  await getComposer(page).fill('Do not lose me')
  disk.fillDisk()
  await getComposer(page).press('Enter')
  await expect(getHeading('The disk is full')).toBeVisible()
  resumeStream.resolve()
  await getButton('Try again').click()
  await expect(page.getByText("can't go on yet").first()).toBeVisible()
  await checkAccessibility(page, 'Full disk')
  disk.freeSpace()
  await getButton('Try again').click()
  await expect(getHeading('The disk is full')).toBeHidden({ timeout: 15_000 })
  await expect(getComposer(page)).toHaveText('Do not lose me')
  await expect(getLastReplyText(page)).toHaveText('So far and more')
  server.reply = () => 'Stored.'
  await sendAndWaitForReply(page, 'Do not lose me', 15_000)
  await expect(getLastReplyText(page)).toHaveText('Stored.')
})

test('history and settings work while all endpoints hang, and a second instance focuses the first', async () => {
  server.frozen = true
  const dataDirectory = createUpgradedProfile()
  ;({ app, page } = await launchApp({ dataDirectory }))
  await openConversation(page, 'Kept')
  await expect(page.getByText('An old question')).toBeVisible()
  await openPage(page, 'Settings')
  await expect(getHeading('Settings').first()).toBeVisible()

  // Stub `focus`, because focus is not observable without a window manager.
  await app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows()
    window.focus = () => void Object.assign(globalThis, { focused: true })
  })
  const entry = resolve(projectRoot, process.env.TURNOUT_TEST_OUT ?? 'out', 'main/desktop.cjs')
  const env = { ...getElectronEnv(), TURNOUT_HOME: dataDirectory }
  const secondInstance = spawn(findElectron() as string, [...sandboxFlags, entry], { env, stdio: 'ignore' })
  expect((await once(secondInstance, 'exit'))[0]).toBe(0)
  await expect.poll(() => app.evaluate(() => 'focused' in globalThis)).toBe(true)
  expect(app.windows()).toHaveLength(1)
})
