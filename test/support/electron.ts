import { resolve } from 'node:path'
import { _electron, type ElectronApplication, type Page } from '@playwright/test'
import { findElectron, getElectronEnv, projectRoot, sandboxFlags } from '../../scripts/setup/locate.js'

export interface LaunchOptions {
  /** Passed as `TURNOUT_HOME`. */
  dataDirectory: string
  env?: Record<string, string>
}

/** If Playwright attaches during page load, `innerWidth` can remain 0 until the window is resized. */
async function ensureViewportSize(app: ElectronApplication, page: Page): Promise<void> {
  await page.waitForLoadState()
  for (let widthDelta = 1; (await page.evaluate(() => innerWidth)) === 0; widthDelta = -widthDelta) {
    await app.evaluate(({ BrowserWindow }, delta) => {
      const [window] = BrowserWindow.getAllWindows()
      window.setBounds({ width: window.getBounds().width + delta })
    }, widthDelta)
    await page.waitForTimeout(100)
  }
}

/**
 * The inspector can garbage-collect the promise of an evaluation that interrupts a busy main process, as at start-up.
 * Repeats only those evaluations.
 */
function retryCollectedEvaluations(app: ElectronApplication): void {
  const evaluate = app.evaluate.bind(app)
  app.evaluate = async (pageFunction, argument?) => {
    for (let attemptCount = 1; ; attemptCount++) {
      try {
        return await evaluate(pageFunction, argument)
      } catch (error) {
        if (attemptCount === 5 || !String(error).includes('promise was garbage collected')) throw error
      }
    }
  }
}

/** Launches the built Electron app. The caller must call `app.close()`. Requires a display, such as `xvfb-run -a`. */
export async function launchApp({
  dataDirectory,
  env,
}: LaunchOptions): Promise<{ app: ElectronApplication; page: Page }> {
  const executablePath = findElectron()
  if (!executablePath) throw new Error('Electron is not installed. Run "npm run setup".')
  const app = await _electron.launch({
    executablePath,
    args: [...sandboxFlags, resolve(projectRoot, process.env.TURNOUT_TEST_OUT ?? 'out', 'main/desktop.cjs')],
    // By default, Playwright disables the sandbox and forces the light theme.
    chromiumSandbox: sandboxFlags.length === 0,
    colorScheme: null,
    env: { ...getElectronEnv(), TURNOUT_HOME: dataDirectory, ...env },
  })
  retryCollectedEvaluations(app)
  try {
    const page = await app.firstWindow()
    await ensureViewportSize(app, page)
    return { app, page }
  } catch (error) {
    app.process().kill()
    throw error
  }
}
