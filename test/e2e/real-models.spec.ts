import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { launchApp } from '../support/electron.ts'
import { createStoppedOllamaEnvironment } from '../support/ollama-env.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import {
  getConversationList,
  getLastReply,
  getLastReplyText,
  getServedByLabel,
  getStopButton,
  openPage,
  sendMessage,
  setTierEnabled,
} from './helpers/chat.ts'
import { completeFirstRun, startImport, waitForDownloads } from './helpers/first-run.ts'

const LONG_TIMEOUT = { timeout: 180_000 }

/** Stops the reply after two words, because small models may generate for minutes. */
async function sendAndStopReply(page, text) {
  const previousReplyId = await getLastReply(page).evaluateAll(([reply]) => reply?.getAttribute('data-reply') ?? '')
  await sendMessage(page, text)
  await expect(getLastReply(page)).not.toHaveAttribute('data-reply', previousReplyId, LONG_TIMEOUT)
  await expect(getLastReplyText(page)).toHaveText(/\w+\W+\w+/, LONG_TIMEOUT)
  await page.keyboard.press('Escape')
  await expect(getStopButton(page)).toBeHidden(LONG_TIMEOUT)
}

test('runs from first launch to label export on a real Ollama with real models', async () => {
  test.setTimeout(900_000)
  const dataDirectory = createTempDirectory()
  const { env } = await createStoppedOllamaEnvironment()
  let { app, page } = await launchApp({ dataDirectory, env })
  try {
    await test.step('the first run downloads a model for each tier', async () => {
      await completeFirstRun(page)
      await openPage(page, 'Models')
      await startImport(page, 'HuggingFaceTB/SmolLM2-360M-Instruct', 'Capable')
      await waitForDownloads(page)
      await openPage(page, 'Chat')
      await expect
        .poll(() => page.evaluate(() => window.turnout.call('classifier.getStatus')), LONG_TIMEOUT)
        .toEqual({ state: 'ready' })
    })

    await test.step('a code question and a knowledge question are routed to different roles', async () => {
      await sendAndStopReply(page, 'How do I reverse a list in Python?')
      await expect(getServedByLabel(page)).toHaveText(/code-worker.*efficient.*smollm2-135m/i)
      await sendAndStopReply(page, 'What is the capital of France?')
      await expect(getServedByLabel(page)).toHaveText(/knowledge-worker.*efficient.*smollm2-135m/i)
    })

    await test.step('disabling a tier changes the serving model', async () => {
      await setTierEnabled(page, 'efficient', false)
      await sendAndStopReply(page, 'What is the capital of Italy?')
      await expect(getServedByLabel(page)).toHaveText(/knowledge-worker.*capable.*smollm2-360m/i)
    })

    await test.step('the history persists across a restart', async () => {
      const reply = await getLastReplyText(page).textContent()
      await app.close()
      ;({ app, page } = await launchApp({ dataDirectory, env }))
      await getConversationList(page).getByRole('button', { name: 'How do I reverse a list' }).first().click()
      await expect(getLastReplyText(page)).toHaveText(reply)
      await expect(getServedByLabel(page)).toContainText('smollm2-360m')
    })

    await test.step('exported labels contain no message text', async () => {
      const filePath = join(createTempDirectory(), 'labels.jsonl')
      // Playwright cannot control native dialogs, so stub `showSaveDialog`.
      await app.evaluate(({ dialog }, filePath) => {
        dialog.showSaveDialog = async () => ({ canceled: false, filePath })
      }, filePath)
      await openPage(page, 'Analytics')
      await page.getByRole('button', { name: /^Export/ }).click()
      await page.getByRole('button', { name: 'Save…' }).click()
      await expect(page.getByText(filePath).first()).toBeVisible()
      const exportedText = readFileSync(filePath, 'utf8')
      expect(JSON.parse(`[${exportedText.trim().replaceAll('\n', ',')}]`)).toMatchObject([
        { role: 'code-worker', served_tier: 'efficient', zone: 'device' },
        { role: 'knowledge-worker', served_tier: 'efficient' },
        { role: 'knowledge-worker', served_tier: 'capable', reason: 'tier_disabled' },
      ])
      expect(exportedText).not.toMatch(/Python|France|Italy/)
    })
  } finally {
    await app.close()
  }
})
