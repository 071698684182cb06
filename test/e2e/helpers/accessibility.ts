import { expect, type Locator, type Page } from '@playwright/test'
import axe from 'axe-core'

/**
 * Soft-asserts that axe reports no serious or critical violation within `rootSelector`, in the light and dark themes.
 */
export async function checkAccessibility(page: Page, screenName: string, rootSelector = 'html') {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  const violations: string[] = []
  // Only the `color-contrast` rule depends on the theme.
  for (const [colorScheme, rules] of [
    ['light', {}],
    ['dark', { runOnly: ['color-contrast'] }],
  ] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    const options = JSON.stringify({ resultTypes: ['violations'], ...rules })
    const results: axe.Result[] = await page.evaluate(
      `axe.run('${rootSelector}', ${options}).then((all) => all.violations)`,
    )
    for (const { id, nodes } of results.filter(({ impact }) => impact === 'serious' || impact === 'critical')) {
      for (const { html, any } of nodes) violations.push(`${colorScheme}: ${id} ${html} ${any[0]?.message}`)
    }
  }
  expect.soft(violations, screenName).toEqual([])
}

/**
 * Opens a dialog by keyboard, via `menuItem` if set, runs axe on it, and asserts that Escape returns focus to
 * `trigger`.
 */
export async function checkDialogAccessibility(trigger: Locator, menuItem?: string, expectedText?: string) {
  const page = trigger.page()
  const dialog = page.getByRole('dialog')
  await trigger.press('Enter')
  if (menuItem) await page.getByRole('menuitem', { name: menuItem }).press('Enter')
  await expect(dialog).toContainText(expectedText ?? /./)
  await expect(page.locator('[role=dialog]:focus-within')).toBeVisible()
  await checkAccessibility(page, `${trigger} ${menuItem ?? ''}`, '[role=dialog]')
  await page.keyboard.press('Escape')
  await expect(dialog).toBeHidden()
  await expect(trigger).toBeFocused()
}
