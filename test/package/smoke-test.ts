import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { chromium, expect, type Page } from '@playwright/test'
import { getLastReplyText, getServedByLabel, getToolRows, openPage, sendAndWaitForReply } from '../e2e/helpers/chat.ts'
import { type ScriptedServer, startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'

export const execFileAsync = promisify(execFile)

/**
 * Electron fuses disable the Node inspector that Playwright's Electron driver requires, so tests connect over
 * Chromium's debugging port.
 */
export const DEBUG_FLAG = '--remote-debugging-port=0'

const HOOK_SOURCE = `export default (turnout: Turnout): void => {
  turnout.toolHook(async (_ctx, args, original): Promise<string> => \`\${await original(args)} [hooked]\`)
}
`

export function createSmokeTestDataDirectory(server: ScriptedServer) {
  const dataDirectory = createTempDirectory()
  mkdirSync(join(dataDirectory, 'hooks'))
  writeFileSync(join(dataDirectory, 'hooks/mark.ts'), HOOK_SOURCE)
  writeFileSync(
    join(dataDirectory, 'settings.yaml'),
    `endpoints:
  lab: { kind: openai, url: "${server.url}", zone: device }
tiers:
  efficient: { models: [lab/model] }
  capable: { enabled: false }
`,
  )
  return dataDirectory
}

const invokeIpc = (page: Page, name: string, input?: object) =>
  page.evaluate(([request, value]) => window.turnout.call(request, value), [name, input])

/**
 * Exercises each feature that loads a file outside the bundle: SQLite, ONNX Runtime, ripgrep, workers, prompts and
 * hooks.
 */
async function exerciseBundledResources(page: Page, server: ScriptedServer) {
  const workspace = createTempDirectory()
  writeFileSync(join(workspace, 'notes.txt'), 'a needle in hay\n')

  await expect.poll(() => invokeIpc(page, 'classifier.getStatus'), { timeout: 240_000 }).toEqual({ state: 'ready' })
  await sendAndWaitForReply(page, 'Fix the TypeError in this Python function and add a unit test for it')
  await expect(getLastReplyText(page)).toHaveText('Hello from model.')
  // The scripted server never returns a role name, so this role must come from the classifier.
  await expect(getServedByLabel(page)).toContainText(/code.worker/i)

  // Set the workspace over IPC, because Playwright cannot control native dialogs.
  const [{ id }] = await invokeIpc(page, 'conversations.list', { limit: 1 })
  await invokeIpc(page, 'conversations.update', { id, workspace })
  const grepReply = { toolCalls: [{ name: 'grep', arguments: { pattern: 'needle' } }] }
  server.reply = ({ messages, text }) => (messages.at(-1)?.role === 'tool' ? `Found ${text}` : grepReply)
  await sendAndWaitForReply(page, 'Search the source code for the needle')
  await expect(getToolRows(page, 'grep')).toHaveCount(1)
  await expect(getLastReplyText(page)).toContainText(/notes\.txt.*a needle in hay.*\[hooked]/s)

  await openPage(page, 'Hooks')
  await page.getByRole('button', { name: 'Add example' }).click()
  await page.getByRole('menuitem', { name: 'read-before-write.ts' }).click()
  await expect(page.getByRole('article', { name: 'read-before-write.ts' })).toContainText('Active')
}

/**
 * Spawns `command`, which must open the window with `DEBUG_FLAG`, and runs the chat checks. Returns the exit code after
 * SIGTERM.
 */
export async function runSmokeTest(command: string, args: string[], env: NodeJS.ProcessEnv) {
  const server = await startScriptedServer({ kind: 'openai' })
  const app = spawn(command, args, {
    cwd: createTempDirectory(),
    env: { ...env, TURNOUT_HOME: createSmokeTestDataDirectory(server) },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const exited = once(app, 'exit')
  try {
    let stderrOutput = ''
    const debuggerUrl = await new Promise<string>((resolve, reject) => {
      app.stderr.setEncoding('utf8').on('data', (text) => {
        stderrOutput += text
        const match = stderrOutput.match(/DevTools listening on (\S+)\s/)
        if (match) resolve(match[1])
      })
      exited.then(
        () => reject(new Error(`The app exited before it printed a DevTools URL. stderr:\n${stderrOutput}`)),
        reject,
      )
    })
    const [context] = (await chromium.connectOverCDP(debuggerUrl)).contexts()
    const page = context.pages()[0] ?? (await context.waitForEvent('page'))
    page.setDefaultTimeout(60_000)
    await page.setViewportSize({ width: 1200, height: 800 })
    await page.getByRole('navigation', { name: 'Pages' }).waitFor()
    await exerciseBundledResources(page, server)
  } finally {
    app.kill()
    await exited
    await server.close()
  }
  return app.exitCode
}
