import { expect, type Page } from '@playwright/test'

const SMALL_MODEL_REPO = 'HuggingFaceTB/SmolLM2-135M-Instruct'
const DOWNLOAD_TIMEOUT_MS = 240_000

/** Starts importing the Hugging Face repository `repo`. Requires the first-run screen or the Models page. */
export async function startImport(page: Page, repo: string, tier: 'Efficient' | 'Capable') {
  await page.getByRole('button', { name: 'Get a model' }).click()
  const dialog = page.getByRole('dialog', { name: 'Get a model' })
  await dialog.getByRole('radio', { name: 'Hugging Face' }).click()
  await dialog.getByLabel('Repository').fill(repo)
  await dialog.getByRole('radio', { name: tier }).click()
  await dialog.getByRole('button', { name: 'Import' }).click()
  await expect(page.getByRole('group', { name: 'Downloads' })).toContainText(repo)
}

/** Waits until no download is active, then asserts that none reported an error. */
export async function waitForDownloads(page: Page) {
  const downloads = page.getByRole('group', { name: 'Downloads' })
  await expect(downloads.getByRole('button', { name: /^Cancel/ })).toHaveCount(0, { timeout: DOWNLOAD_TIMEOUT_MS })
  expect(await downloads.getByRole('alert').allTextContents()).toEqual([])
}

/**
 * Imports `repo` into the efficient tier and waits for the composer. Requires a window launched with
 * `createStoppedOllamaEnvironment()`.
 */
export async function completeFirstRun(page: Page, repo = SMALL_MODEL_REPO) {
  await expect(page.getByText('Ollama is running')).toBeVisible({ timeout: 90_000 })
  await startImport(page, repo, 'Efficient')
  await waitForDownloads(page)
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeVisible()
}
