import { expect, type Page } from '@playwright/test'
import { sendMessage } from './chat.ts'

export const getSidePanel = (page: Page) => page.getByRole('complementary', { name: 'Side questions' })
export const getLastSideAnswer = (page: Page) => getSidePanel(page).getByRole('article', { name: 'Side answer' }).last()

/** Sends `/btw question`, waits for the answer to complete, and returns its locator. */
export async function sendSideQuestion(page: Page, question: string) {
  await sendMessage(page, `/btw ${question}`)
  await expect(getLastSideAnswer(page)).toContainText(question)
  await expect(getLastSideAnswer(page)).toHaveAttribute('aria-busy', 'false')
  return getLastSideAnswer(page)
}

export async function closeSidePanel(page: Page) {
  await getSidePanel(page).getByRole('button', { name: 'Close side questions' }).click()
  await expect(getSidePanel(page)).toBeHidden()
}
