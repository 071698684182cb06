import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { createStoppedOllamaEnvironment, isUrlReachable } from '../support/ollama-env.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { completeFirstRun } from './helpers/first-run.ts'
import { test } from './helpers/scripted-app.ts'

test('the first run starts the installed Ollama, imports a model and generates a reply', async ({ launchWindow }) => {
  const dataDirectory = createTempDirectory()
  const { url, env } = await createStoppedOllamaEnvironment()
  expect(await isUrlReachable(url)).toBe(false)
  const { app, page } = await launchWindow(dataDirectory, env)
  await completeFirstRun(page)
  await expect
    .poll(() => readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8'))
    .toContain('local/smollm2-135m-instruct:latest')

  await page.getByRole('textbox', { name: 'Message' }).fill('What is the capital of France?')
  await page.keyboard.press('Enter')
  const reply = page.getByRole('article', { name: 'Reply' })
  // Match any two words, because the 135M model's output is unreliable.
  await expect(reply.getByTestId('reply-text')).toHaveText(/\w+\W+\w+/, { timeout: 180_000 })
  await expect(reply).toContainText('smollm2-135m-instruct')
  await app.close()
  await expect.poll(() => isUrlReachable(url)).toBe(false)
})
