import { basename } from 'node:path'
import { type ElectronApplication, expect, type Page } from '@playwright/test'
import type { PageName } from '../../../src/renderer/state/navigation.ts'
import type { Tier } from '../../../src/shared/endpoints/models.ts'

export const getComposer = (page: Page) => page.getByRole('textbox', { name: 'Message', exact: true })
export const getLastReply = (page: Page) => page.getByRole('article', { name: 'Reply' }).last()
export const getLastReplyText = (page: Page) => getLastReply(page).getByTestId('reply-text')
/** The text is "ROLE TIER MODEL on ENDPOINT", followed by "fallback" after a failover. */
export const getServedByLabel = (page: Page) => getLastReply(page).getByTestId('served-by')
export const getStopButton = (page: Page) => page.getByRole('button', { name: 'Stop', exact: true })
export const getConversationList = (page: Page) => page.getByRole('navigation', { name: 'Conversations' })

export async function openPage(page: Page, name: Capitalize<PageName>) {
  await page.getByRole('navigation', { name: 'Pages' }).getByRole('button', { name }).click()
}

export async function startNewConversation(page: Page) {
  await page.getByRole('button', { name: 'New conversation', exact: true }).first().click()
}

export async function openConversation(page: Page, title: string) {
  await getConversationList(page).getByRole('button', { name: title }).click()
}

/** Does not wait for the reply. */
export async function sendMessage(page: Page, text: string) {
  await getComposer(page).fill(text)
  await getComposer(page).press('Enter')
}

/** Calls `startTurn` and waits until the UI shows the new turn as complete. */
export async function waitForTurn(page: Page, startTurn: () => Promise<unknown>, timeout = 120_000) {
  const previousReplyId = await getLastReply(page).evaluateAll(([reply]) => reply?.getAttribute('data-reply') ?? '')
  await startTurn()
  await expect(getLastReply(page)).not.toHaveAttribute('data-reply', previousReplyId, { timeout })
  await expect(getLastReply(page)).toHaveAttribute('aria-busy', 'false', { timeout })
  await expect(getStopButton(page)).toBeHidden()
}

export async function sendAndWaitForReply(page: Page, text: string, timeout?: number) {
  await waitForTurn(page, () => sendMessage(page, text), timeout)
}

export async function openDecisionDetails(page: Page) {
  await getServedByLabel(page).click()
  return page.getByRole('dialog', { name: 'Why this reply went here' })
}

export async function rerouteToRole(page: Page, role: string) {
  await getLastReply(page).getByRole('button', { name: 'Re-route' }).click()
  await waitForTurn(page, () => page.getByRole('menuitem', { name: role }).click())
}

export async function retryOnTier(page: Page, tier: Tier) {
  await waitForTurn(page, () =>
    getLastReply(page)
      .getByRole('button', { name: `Retry on ${tier}` })
      .click(),
  )
}

/** Pins the role, tier or model `name`. "Auto" clears the pin. */
export async function pinOption(page: Page, picker: 'Role' | 'Tier', name: string) {
  const button = page.getByRole('button', { name: picker === 'Role' ? /^Role:/ : /^(Tier|Model):/ })
  await button.click()
  await page.getByRole('menuitemradio', { name: new RegExp(`^${name}`) }).click()
  await expect(button).toContainText(name)
}

export async function setTierEnabled(page: Page, tier: Tier, enabled: boolean) {
  await page.getByRole('button', { name: /^(Tier|Model):/ }).click()
  const toggle = page.getByRole('menuitemcheckbox', { name: `Use the ${tier} tier` })
  if ((await toggle.isChecked()) !== enabled) await toggle.click()
  await expect(toggle).toBeChecked({ checked: enabled })
  await page.keyboard.press('Escape')
}

/** Locates the calls of tool `name`. Each row's `data-state` is its outcome, or its status while pending. */
export const getToolRows = (page: Page, name: string) => page.locator(`[data-testid=tool][data-tool="${name}"]`)

/** Stubs `showOpenDialog` to return `directory`, because Playwright cannot control native dialogs. */
export async function selectWorkspace(app: ElectronApplication, page: Page, directory: string) {
  await app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] })
  }, directory)
  await page.getByRole('button', { name: /^Workspace:/ }).click()
  await page.getByRole('menuitem', { name: 'Choose a folder' }).click()
  await expect(page.getByRole('button', { name: `Workspace: ${basename(directory)}` })).toBeVisible()
}
