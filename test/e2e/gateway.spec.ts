import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { checkAccessibility } from './helpers/accessibility.ts'
import { openPage } from './helpers/chat.ts'
import { createDataDirectory, createTestSettings, type LaunchedWindow, test } from './helpers/scripted-app.ts'

let app: LaunchedWindow['app']
let page: LaunchedWindow['page']
let getButton: LaunchedWindow['getButton']
let getRegion: LaunchedWindow['getRegion']
let dataDirectory: string

const getGatewaySwitch = () => page.getByRole('switch', { name: 'Run the gateway' })
const getTokenField = () => page.getByRole('textbox', { name: 'Token' })
const getGatewayUrl = async () => /http:\S+/.exec(await page.getByText('Listening on').innerText())[0]

async function sendChatRequest(token, model = 'efficient') {
  const response = await fetch(`${await getGatewayUrl()}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'user-agent': 'my-agent' },
    body: JSON.stringify({ model, messages: [{ role: 'user', content: 'Hello' }] }),
  })
  await response.text()
  return response.status
}

test.beforeEach(async ({ launchWindow, server }) => {
  const settings = createTestSettings(server.url, { fast: { context: 8000 }, coding: { context: 16_000 } })
  dataDirectory = createDataDirectory({ ...settings, gateway: { port: 0 } })
  ;({ app, page, getButton, getRegion } = await launchWindow(dataDirectory))
  await openPage(page, 'Gateway')
})

test('the enabled gateway serves requests, which appear in live traffic and Analytics', async () => {
  await expect(getGatewaySwitch()).not.toBeChecked()
  await getGatewaySwitch().click()
  await expect(getRegion('Connect a client')).toContainText('CLAUDE_CODE_MAX_CONTEXT_TOKENS=16000')
  await expect(getRegion('Connect a client')).not.toContainText('turnout-')
  await getButton('Copy set-up').click()
  await getButton('Show token').click()
  const token = await getTokenField().inputValue()
  expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toContain(`ANTHROPIC_AUTH_TOKEN=${token}`)
  expect(readFileSync(join(dataDirectory, 'settings.yaml'), 'utf8')).not.toContain(token)

  expect([await sendChatRequest(token), await sendChatRequest(token, 'capable')]).toEqual([200, 200])
  await page.reload()
  await expect(getRegion('Live traffic').getByRole('row')).toHaveText([
    /Client/,
    /dgx\/coding.*Done/,
    /dgx\/fast.*Done/,
  ])
  await checkAccessibility(page, 'Traffic', 'main')
  const url = await getGatewayUrl()
  await getButton('Open Analytics').click()
  await expect(page.getByText('2 decisions').first()).toBeVisible()

  await openPage(page, 'Gateway')
  await getGatewaySwitch().click()
  await expect(page.getByText('Nothing can connect')).toBeVisible()
  await expect(fetch(`${url}/health`)).rejects.toThrow()
})

test('reports a port in use, and listens after the port is changed', async ({ server }) => {
  const portField = page.getByRole('spinbutton', { name: 'Port' })
  await portField.fill(new URL(server.url).port)
  await portField.press('Enter')
  await getGatewaySwitch().click()
  await expect(page.getByRole('alert')).toContainText(`Port ${new URL(server.url).port} is in use`)
  await portField.fill('0')
  await portField.press('Enter')
  expect((await fetch(`${await getGatewayUrl()}/health`)).status).toBe(200)
})
