import { expect, type Locator, type Page } from '@playwright/test'
import type { ApprovalScope } from '../../../src/shared/chat/prompts.ts'

export const getApprovalCard = (page: Page) => page.getByRole('region', { name: 'Approval', exact: true })
export const getQuestionCard = (page: Page) => page.getByRole('region', { name: 'Question from the model' })

const SCOPE_LABELS = { once: 'Allow once', conversation: 'Allow for this conversation', always: 'Always allow' }

/** Clicks `button` and waits for it to detach, so later locators match the next prompt card. */
async function submitPromptAnswer(button: Locator) {
  const element = await button.elementHandle()
  await element?.click()
  await expect.poll(() => element?.evaluate((node) => node.isConnected)).toBe(false)
}

export async function approveToolCall(page: Page, scope: ApprovalScope = 'once') {
  await submitPromptAnswer(getApprovalCard(page).getByRole('button', { name: SCOPE_LABELS[scope] }))
}

export async function denyToolCall(page: Page, reason = '') {
  await getApprovalCard(page).getByRole('textbox').fill(reason)
  await submitPromptAnswer(getApprovalCard(page).getByRole('button', { name: 'Deny', exact: true }))
}

/** Answers a single-select question with the option `label`. */
export async function selectAnswer(page: Page, label: string) {
  await submitPromptAnswer(getQuestionCard(page).getByRole('button', { name: label }))
}
