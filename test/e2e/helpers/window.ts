import type { ElectronApplication, Page } from '@playwright/test'
import { createScriptedDataDirectory, test } from './scripted-app.ts'

/**
 * Launches one window per test against the scripted server. Override the `dataDirectory` fixture to use other settings.
 */
export const windowTest = test.extend<{ dataDirectory: string; app: ElectronApplication; page: Page }>({
  dataDirectory: ({ server }, useFixture) => useFixture(createScriptedDataDirectory(server.url)),
  app: async ({ launchWindow, dataDirectory }, useFixture) => useFixture((await launchWindow(dataDirectory)).app),
  page: async ({ app }, useFixture) => useFixture(await app.firstWindow()),
})

export const getButton = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

export function resizeWindow(app: ElectronApplication, width: number, height: number) {
  return app.evaluate(({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setBounds(size), { width, height })
}

export const generateParagraphs = (count: number) =>
  Array.from({ length: count }, (_, index) => `Paragraph ${index}.`).join('\n\n')
