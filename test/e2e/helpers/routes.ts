import { expect, type Page } from '@playwright/test'
import { openPage } from './chat.ts'

/** Each label's text is "TIER MODEL". */
export const getStepServedByLabels = (page: Page) => page.getByTestId('step-served-by')
export const getTierChangeNotes = (page: Page) => page.getByRole('note', { name: 'Change of tier' })
export const getRouteButton = (page: Page, role: string) => page.getByRole('button', { name: `Route for ${role}:` })

export async function openStepDecisionDetails(page: Page, index: number) {
  await getStepServedByLabels(page).nth(index).click()
  return page.getByRole('dialog', { name: 'Why this step went here' })
}

export async function openRouteDialog(page: Page, role: string) {
  await openPage(page, 'Roles')
  await getRouteButton(page, role).click()
  return page.getByRole('dialog', { name: `Route for ${role}` })
}

/** Selects the first option whose text starts with `option`. */
export async function selectComboboxOption(page: Page, label: string, option: string) {
  await page.getByRole('combobox', { name: label, exact: true }).click()
  await page
    .getByRole('option', { name: new RegExp(`^${option}`) })
    .first()
    .click()
}

export async function saveDialog(page: Page) {
  await page.getByRole('button', { name: 'Save', exact: true }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
}
