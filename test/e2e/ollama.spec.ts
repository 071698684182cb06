import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { expect } from '@playwright/test'
import { copyModelsDirectory, findFreePort } from '../support/ollama.ts'
import { createStoppedOllamaEnvironment, isUrlReachable } from '../support/ollama-env.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { WIRE_FORMATS } from '../support/wire-formats.ts'
import { checkAccessibility, checkDialogAccessibility } from './helpers/accessibility.ts'
import { getLastReplyText, openPage, sendMessage } from './helpers/chat.ts'
import { selectModelAction } from './helpers/models.ts'
import { createDataDirectory, test } from './helpers/scripted-app.ts'

const LONG_TIMEOUT = { timeout: 60_000 }

test('the Models page manages a real Ollama server and its models', async ({ launchWindow }) => {
  const { url, env } = await createStoppedOllamaEnvironment()
  const dataDirectory = createDataDirectory({
    tiers: { efficient: { models: ['local/small'] }, capable: { models: ['local/large'] } },
  })
  const listLoadedModels = async () => (await (await fetch(`${url}/api/ps`)).json()).models
  const { app, page, getButton } = await launchWindow(dataDirectory, {
    ...env,
    OLLAMA_MODELS: await copyModelsDirectory(),
  })
  const card = page.getByRole('group', { name: 'Endpoint local' })
  const smallModelRow = card.getByRole('listitem', { name: 'small:latest' })
  await test.step('a model is listed, configured, loaded and unloaded', async () => {
    await openPage(page, 'Models')
    await expect(smallModelRow).toContainText(/\d+ MB · B?F16 · 8,192 tokens/, LONG_TIMEOUT)
    await selectModelAction(page, 'local/small:latest', 'Options')
    await page.getByRole('combobox', { name: 'Window' }).click()
    await page.getByRole('option', { name: '2,048 tokens' }).click()
    await getButton('Save').click()
    await expect(smallModelRow).toContainText('2,048 of 8,192 tokens')
    await expect(getButton('More for local/small:latest')).toBeFocused()
    await getButton('Load small:latest').click()
    await expect(smallModelRow).toContainText('Loaded', LONG_TIMEOUT)
    expect(await listLoadedModels()).toMatchObject([{ name: 'small:latest', context_length: 2048 }])
    await getButton('Unload small:latest').click()
    await expect(smallModelRow).not.toContainText('Loaded', LONG_TIMEOUT)
  })

  await test.step('typing preloads the predicted model', async () => {
    await openPage(page, 'Chat')
    await page.getByRole('textbox', { name: 'Message' }).fill('hi')
    await expect.poll(listLoadedModels, LONG_TIMEOUT).toMatchObject([{ name: 'small:latest', context_length: 2048 }])
    await openPage(page, 'Models')
  })

  await test.step('a deleted model is removed from its tier', async () => {
    await selectModelAction(page, 'local/large:latest', 'Delete')
    await getButton('Delete').click()
    await expect(card.getByRole('listitem', { name: 'large:latest' })).toBeHidden(LONG_TIMEOUT)
    expect(readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8')).not.toContain('local/large')
  })

  await test.step('the server restarts, stops and starts', async () => {
    await getButton('Restart Ollama').click()
    await expect.poll(() => listLoadedModels().catch(() => null), LONG_TIMEOUT).toEqual([])
    await getButton('Stop Ollama').click()
    await expect(page.getByText('Ollama isn’t running', { exact: true })).toBeVisible(LONG_TIMEOUT)
    await expect(card).toContainText('Stopped')
    await expect(card).not.toContainText('refused')
    expect(await isUrlReachable(url)).toBe(false)
    await getButton('Start Ollama').click()
    await expect(smallModelRow).toBeVisible(LONG_TIMEOUT)
  })

  await test.step('sending a message starts a stopped server', async () => {
    await getButton('Stop Ollama').click()
    await expect(page.getByText('Ollama isn’t running', { exact: true })).toBeVisible(LONG_TIMEOUT)
    await openPage(page, 'Chat')
    await sendMessage(page, 'What is the capital of France?')
    await expect(getLastReplyText(page)).toHaveText(/\w+\W+\w+/, LONG_TIMEOUT)
  })
  await app.close()
  await expect.poll(() => isUrlReachable(url)).toBe(false)
})

test('a long model list is searchable, a pull pauses and resumes, and oversized models show a warning', async ({
  launchWindow,
}) => {
  const models = [
    { name: 'mine:1b', size: 1e9 },
    { name: 'far:120b', cloud: true },
    ...Array.from({ length: 12 }, (_, index) => ({ name: `vast:${index + 1}t`, size: 1e13 })),
  ]
  let completedBytes = 0
  let pullResponse = null
  const server = createServer(async (request, response) => {
    const { name = '', model = name } = await json(request).catch(() => ({}))
    if (request.url !== '/api/pull')
      return response.end(JSON.stringify(WIRE_FORMATS.ollama.getMetadataResponse(request.url, models, model)))
    const totalBytes = model === 'huge:latest' ? 1e15 : 9e8
    const timer = setInterval(() => {
      completedBytes += 1e6
      response.write(
        `${JSON.stringify({ status: 'pulling', digest: model, total: totalBytes, completed: completedBytes })}\n`,
      )
    }, 100)
    pullResponse = response
    response.on('close', () => {
      clearInterval(timer)
      pullResponse = null
    })
  })
  const port = await findFreePort()
  server.listen(port, '127.0.0.1')
  const dataDirectory = createDataDirectory({
    endpoints: { local: { kind: 'ollama', url: `http://127.0.0.1:${port}` } },
  })
  const { page, getButton } = await launchWindow(dataDirectory, { TURNOUT_PROGRAMS: createTempDirectory() })
  const pullModel = async (name) => {
    await getButton('Get a model').click()
    await page.getByRole('textbox', { name: 'Model name' }).fill(name)
    await page.keyboard.press('Enter')
  }
  const card = page.getByRole('group', { name: 'Endpoint local' })
  const downloads = page.getByRole('group', { name: 'Downloads' })
  await openPage(page, 'Models')
  await expect(card.getByRole('listitem', { name: 'far:120b' })).toContainText('Cloud')
  await expect(card).toContainText('You run this Ollama')
  await expect(page.getByRole('button', { name: 'Stop Ollama' })).toBeHidden()

  await expect(card.getByRole('listitem')).toHaveCount(8)
  await card.getByRole('searchbox').fill('VAST 12t')
  await expect(card.getByRole('listitem')).toHaveText([/vast:12t.*May not fit/])
  await card.getByRole('searchbox').clear()
  await expect(card).not.toContainText('vast:11t')
  await getButton('Add model').last().click()
  await page.keyboard.type('11t')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('group', { name: 'Capable tier' })).toContainText(/vast:11t.*May not fit/)
  await expect(getButton('Capable: local/vast:11t')).toBeVisible()

  await checkAccessibility(page, 'Ollama’s models', 'main')
  await checkDialogAccessibility(getButton('Get a model'))

  await pullModel('two words')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('not a valid model name')
  await page.keyboard.press('Escape')
  await pullModel('huge')
  await expect(downloads).toContainText(/may not fit.*disk.*memory/)
  await pullModel('new:1b')
  await expect(downloads).toContainText(/of 900 MB · [\d.]+ MB\/s · .* left/)
  await checkAccessibility(page, 'Downloads', '[aria-label=Downloads]')
  await getButton('Pause new:1b').click()
  await expect.poll(() => pullResponse).toBeNull()
  await expect(card).not.toContainText('new:1b')
  await getButton('Resume').click()
  await expect.poll(() => pullResponse !== null).toBe(true)
  models.push({ name: 'new:1b', size: 9e8 })
  pullResponse.end('{"status":"success"}\n')
  await expect(card.getByRole('listitem', { name: 'new:1b' })).toBeVisible()

  await getButton('Get it anyway').click()
  await expect(downloads).toContainText('Downloading')
  await getButton('Cancel huge').click()
  await expect.poll(() => pullResponse).toBeNull()
  server.close().closeAllConnections()
})
