import { expect, test } from '@playwright/test'
import { launchApp } from '../support/electron.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { createDataDirectory } from './helpers/scripted-app.ts'

test('the renderer has no Node, network or navigation access, and its IPC requests are validated', async () => {
  const server = await startScriptedServer({ kind: 'openai' })
  const { app, page } = await launchApp({ dataDirectory: createTempDirectory(), env: { OLLAMA_HOST: server.url } })
  try {
    await page.waitForLoadState()
    const preferences = await app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    )
    expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
    expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])

    const outcomes = await page.evaluate(async (url) => {
      const script = Object.assign(document.createElement('script'), { textContent: 'window.didScriptRun = true' })
      document.body.append(script)
      const captureErrorMessage = (promise) =>
        promise.then(
          () => 'allowed',
          (error) => error.message,
        )
      const results = {
        didScriptRun: window.didScriptRun ?? false,
        fetchError: await captureErrorMessage(fetch(`${url}/from-window`)),
        unknownRequestError: await captureErrorMessage(window.turnout.call('constructor')),
        invalidInputError: await captureErrorMessage(window.turnout.call('turn.send', { conversationId: 7 })),
      }
      location.href = `${url}/from-window`
      return results
    }, server.url)
    expect(outcomes).toEqual({
      didScriptRun: false,
      fetchError: 'Failed to fetch',
      unknownRequestError: 'Unknown IPC request name "constructor".',
      invalidInputError: expect.stringContaining('conversationId'),
    })

    const foreignWindowError = await app.evaluate(async ({ BrowserWindow }, preload) => {
      const foreignWindow = new BrowserWindow({ show: false, webPreferences: { preload } })
      await foreignWindow.loadURL('data:text/html,')
      return foreignWindow.webContents.executeJavaScript("turnout.call('settings.get').catch((error) => error.message)")
    }, `${process.cwd()}/out/preload/index.cjs`)
    expect(foreignWindowError).toBe('IPC sender must be the main frame of turnout://app/.')
    expect(await page.evaluate(() => location.href)).toBe('turnout://app/')
    expect(server.hits.filter(({ path }) => path.includes('from-window'))).toEqual([])
  } finally {
    await app.close()
    await server.close()
  }
})

test('the app protocol serves only allowlisted files in the renderer directory, with a content security policy', async () => {
  const { app } = await launchApp({ dataDirectory: createDataDirectory({ endpoints: {} }) })
  const fetchHeaders = (url) =>
    app.evaluate(
      ({ net }, url) =>
        net.fetch(url).then(
          ({ headers }) => Object.fromEntries(headers),
          (error) => error.message,
        ),
      url,
    )
  try {
    expect(await fetchHeaders('turnout://app/')).toMatchObject({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': expect.stringContaining("default-src 'none'"),
    })
    // `main/cli.js` and `licences.md` exist in the build output.
    for (const path of [
      'app/../main/cli.js',
      'app/%2e%2e/main/cli.js',
      'app/..%2fmain/cli.js',
      'app/..%5cmain/cli.js',
      'app/licences.md',
      'app/missing.js',
      'other/index.html',
    ]) {
      expect(await fetchHeaders(`turnout://${path}`), path).toBe('net::ERR_FAILED')
    }
  } finally {
    await app.close()
  }
})
