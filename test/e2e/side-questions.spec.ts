import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { stringify } from 'yaml'
import { launchApp } from '../support/electron.ts'
import { startScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { getLastReplyText, getStopButton, sendMessage } from './helpers/chat.ts'
import { closeSidePanel, getLastSideAnswer, getSidePanel, sendSideQuestion } from './helpers/side-questions.ts'

test('the side panel answers during a run, persists across a reload, and cancels only its own request', async () => {
  const server = await startScriptedServer({ kind: 'openai', reply: () => ({ text: 'Working on it', end: 'hang' }) })
  const dataDirectory = createTempDirectory()
  const settings = {
    endpoints: { lab: { kind: 'openai', url: server.url, zone: 'device' } },
    tiers: { efficient: { models: ['lab/model'] } },
    multi_role_router: { auto: false },
  }
  writeFileSync(join(dataDirectory, 'settings.yaml'), stringify(settings))
  const { app, page } = await launchApp({ dataDirectory })
  try {
    await sendMessage(page, 'Fix the parser')
    await expect(getLastReplyText(page)).toHaveText('Working on it')
    server.reply = () => ({ text: 'It is in **parse.ts**.', usage: { prompt: 3040, completion: 8, cached: 3000 } })
    await expect(await sendSideQuestion(page, 'Which file?')).toContainText('3,000 of 3,040 tokens read from cache')
    await page.reload()
    await expect(getLastSideAnswer(page)).toContainText('It is in parse.ts.')

    server.reply = () => ({ hang: true })
    const field = getSidePanel(page).getByRole('textbox', { name: 'Side question' })
    await field.fill('And why?')
    await field.press('Enter')
    await expect(getLastSideAnswer(page)).toContainText('A server with one slot')
    await field.press('Escape')
    await expect(getLastSideAnswer(page)).toContainText('You stopped this answer.')
    await closeSidePanel(page)
    await expect(getStopButton(page)).toBeVisible()
  } finally {
    await app.close()
    await server.close()
  }
})
