import type { Page } from '@playwright/test'

/** Selects `action` from the overflow menu of the row for `modelId`. */
export async function selectModelAction(
  page: Page,
  modelId: string,
  action: 'Options' | 'Price' | 'Test speed' | 'Delete',
) {
  await page.getByRole('button', { name: `More for ${modelId}`, exact: true }).click()
  await page.getByRole('menuitem', { name: action }).click()
}
