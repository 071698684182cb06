import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { parse, stringify } from 'yaml'
import { launchApp } from '../support/electron.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { getLastReplyText, openPage, sendMessage, startNewConversation } from './helpers/chat.ts'

test('parameters set for a role and for a new conversation reach the model, persist, and can be reset', async () => {
  const server = await startScriptedServer({ kind: 'openai', reply: () => `Reply ${server.requests.length}` })
  const dataDirectory = createTempDirectory()
  const settingsPath = join(dataDirectory, 'settings.yaml')
  const settings = {
    endpoints: { lab: { kind: 'openai', url: server.url, zone: 'device' } },
    tiers: { efficient: { models: ['lab/model'] } },
    multi_role_router: { auto: false },
  }
  writeFileSync(settingsPath, stringify(settings))
  const { app, page } = await launchApp({ dataDirectory })
  const dialog = page.getByRole('dialog')
  const openDialog = () => page.getByRole('button', { name: /^Conversation settings/ }).click()
  const closeDialog = async (buttonName: string) => {
    await dialog.getByRole('button', { name: buttonName }).click()
    await expect(dialog).toBeHidden()
  }
  try {
    await openPage(page, 'Roles')
    await page.getByRole('button', { name: 'Edit default' }).click()
    await dialog.getByLabel('Temperature').fill('0.2')
    await dialog.getByLabel('Reply length').fill('800')
    await closeDialog('Save')
    expect(parse(readFileSync(settingsPath, 'utf8')).roles.default).toEqual({
      parameters: { temperature: 0.2, max_tokens: 800 },
    })

    await startNewConversation(page)
    await openDialog()
    await expect(dialog.getByLabel('Temperature')).toHaveAttribute('placeholder', '0.2 (default role)')
    await dialog.getByLabel('System prompt').fill('Answer in Welsh.')
    await dialog.getByLabel('Thinking').click()
    await page.getByRole('option', { name: 'High' }).click()
    await dialog.getByLabel('Temperature').fill('7')
    await dialog.getByRole('button', { name: 'Save' }).click()
    await expect(dialog.getByLabel('Temperature')).toHaveAccessibleDescription(/from 0 to 2, but got 7/)
    await dialog.getByLabel('Temperature').fill('1.1')
    await closeDialog('Save')
    await sendMessage(page, 'Hello')
    await expect(getLastReplyText(page)).toHaveText('Reply 1')
    expect(server.requests[0]?.body).toMatchObject({ temperature: 1.1, max_tokens: 800, reasoning_effort: 'high' })
    expect(server.requests[0]?.messages[0]?.content).toContain('Answer in Welsh.')

    await page.reload()
    await openDialog()
    await expect(dialog.getByLabel('System prompt')).toHaveValue('Answer in Welsh.')
    await closeDialog('Reset')
    await sendMessage(page, 'Again')
    await expect(getLastReplyText(page)).toHaveText('Reply 2')
    expect(server.requests[1]?.body.temperature).toBe(0.2)
    expect(JSON.stringify(server.requests[1]?.body)).not.toMatch(/Welsh|reasoning_effort/)

    await startNewConversation(page)
    await openDialog()
    await expect(dialog.getByLabel('System prompt')).toHaveValue('')
  } finally {
    await app.close()
    await server.close()
  }
})
