import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { createCertificateAuthority } from '../support/certificate-authority.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { openPage } from './helpers/chat.ts'
import { selectModelAction } from './helpers/models.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

test('a DGX endpoint with a private CA can be added, benchmarked, priced, reordered, detected as down and removed', async ({
  launchWindow,
}) => {
  const { ca, tls } = createCertificateAuthority()
  const models = ['Qwen/Qwen3-32B', 'openai/gpt-oss-120b']
  const dgx = await startScriptedServer({
    kind: 'openai',
    tls,
    models,
    pages: {
      '/v1/models': { data: models.map((id) => ({ id, owned_by: 'vllm', max_model_len: 131_072 })) },
      '/metrics': 'vllm:num_requests_running 2\nvllm:num_requests_waiting 1\nvllm:kv_cache_usage_perc 0.4\n',
    },
    reply: ({ body }) =>
      body.tools
        ? { status: 400, error: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser' }
        : { text: ['Once', 500, ' more'], usage: { prompt: 9, completion: 30 } },
  })
  const dataDirectory = createDataDirectory({ endpoints: {} })
  const settingsPath = join(dataDirectory, 'settings.yaml')
  const { page, getButton } = await launchWindow(dataDirectory)
  await openPage(page, 'Models')
  await getButton('Add an endpoint').click()
  const form = page.getByRole('dialog')
  await form.getByLabel('Address', { exact: true }).fill(` ${dgx.url}/chat/completions `)
  await getButton('Test connection').click()
  await expect(form.getByText('Secure connection failed')).toBeVisible()
  await form.getByText(/^More options/).click()
  await form.getByLabel('Certificate authority').fill(ca)
  await getButton('Add a header').click()
  await form.getByLabel('Header 1', { exact: true }).fill('X-Team')
  await form.getByLabel('Value 1').fill('rail')
  await getButton('Test connection').click()
  await expect(form.getByText('Connected, but without tools')).toBeVisible()
  expect(dgx.requests[0].headers['x-team']).toBe('rail')
  await form.getByRole('radio', { name: 'Campus' }).click()
  // Remove the header before saving, so the test does not write to the system keychain.
  await getButton('Remove header 1').click()
  await getButton('Add endpoint').click()

  const card = page.getByRole('group', { name: 'Endpoint dgx' })
  await expect(card).toContainText('2 running, 1 waiting')
  const modelId = `dgx/${models[1]}`
  await selectModelAction(page, modelId, 'Test speed')
  await expect(card.getByText(/then .* tokens\/s/)).toBeVisible()
  await selectModelAction(page, modelId, 'Price')
  await form.getByLabel('Input').fill('0.15')
  await form.getByLabel('Output').fill('0.6')
  await getButton('Save').click()
  await expect(card).toContainText('0.15 in · 0.6 out')
  await getButton(`Add to tier: ${modelId}`).click()
  await page.getByRole('menuitemcheckbox', { name: 'Capable' }).click()
  await page.keyboard.press('Escape')
  await getButton(`Move ${modelId} up`).press('Enter')
  await expect.poll(() => readFileSync(settingsPath, 'utf8')).toMatch(/capable:[\s\S]*gpt-oss[\s\S]*Qwen3/)
  await expect(getButton(`Move ${modelId} up`)).toBeFocused()

  dgx.frozen = true
  await expect(card).toContainText('timed out')
  dgx.frozen = false
  await expect(card.getByText('Up', { exact: true })).toBeVisible()

  await getButton('Remove endpoint dgx').click()
  await getButton('Remove').click()
  await expect(card).toBeHidden()
  await dgx.close()
})
