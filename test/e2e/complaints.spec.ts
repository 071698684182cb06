import { expect } from '@playwright/test'
import { TIER_REASONS } from '../../src/shared/routing/routing.ts'
import { getServedByLabel, openDecisionDetails, openPage, sendAndWaitForReply } from './helpers/chat.ts'
import { createScriptedDataDirectory, test } from './helpers/scripted-app.ts'

test('explains the tier after a complaint and after thanks, and shows the rejected turn', async ({
  server,
  launchWindow,
}) => {
  const { page } = await launchWindow(
    createScriptedDataDirectory(server.url, { roles: {}, multi_role_router: { auto: true } }),
  )
  await sendAndWaitForReply(page, 'Write a Python function that reverses a string')
  for (const [text, tier, reason] of [
    ["that's wrong", 'capable', 'complaint'],
    ['thanks, that was it', 'efficient', 'small_talk'],
    ['and the tests?', 'capable', 'after_complaint'],
  ]) {
    await sendAndWaitForReply(page, text)
    await expect(getServedByLabel(page)).toContainText(tier)
    await expect(await openDecisionDetails(page)).toContainText(TIER_REASONS[reason])
    await page.keyboard.press('Escape')
  }
  await openPage(page, 'Analytics')
  await expect(page.getByText('rejected', { exact: true })).toHaveCount(1)
})
