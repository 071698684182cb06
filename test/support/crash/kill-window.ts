import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from '@playwright/test'
import {
  getConversationList,
  getLastReply,
  getLastReplyText,
  sendMessage,
  startNewConversation,
} from '../../e2e/helpers/chat.ts'
import { createScriptedDataDirectory } from '../../e2e/helpers/scripted-app.ts'
import { launchApp } from '../electron.ts'
import { startScriptedServer } from '../scripted-server.ts'
import { hashToFraction } from './hash-to-fraction.ts'

const WORD_INTERVAL_MS = 10
const WORD_COUNT = 3000
const MAX_KILL_DELAY_MS = 2000
/** After a restart, recovery takes several seconds to confirm that the process that owned the turn has exited. */
const RECOVERY_TIMEOUT = { timeout: 20_000 }

/**
 * Kills the built app `killCount` times during a reply, reusing one data directory, and verifies the UI after each
 * restart. Returns, per kill, the ms between the server sending the first lost word and the kill.
 */
export async function killWindowDuringReply(killCount: number, seed: number): Promise<number[]> {
  let startTime = 0
  const server = await startScriptedServer({
    kind: 'openai',
    models: ['fast', 'coding'],
    reply: () => {
      startTime = Date.now()
      const waitForWord = (wordIndex: number): Promise<unknown> =>
        sleep(wordIndex * WORD_INTERVAL_MS, undefined, { ref: false })
      return {
        text: Array.from({ length: WORD_COUNT }, (_, wordIndex) => [waitForWord(wordIndex), `w${wordIndex} `]).flat(),
      }
    },
  })
  const dataDirectory = createScriptedDataDirectory(server.url)
  const lostDurationsMs: number[] = []
  let { app, page } = await launchApp({ dataDirectory })
  try {
    while (lostDurationsMs.length < killCount) {
      const message = `Count, time ${lostDurationsMs.length}`
      await startNewConversation(page)
      await sendMessage(page, message)
      await expect(getLastReplyText(page)).toContainText('w0', RECOVERY_TIMEOUT)
      await sleep(hashToFraction(seed, 'window', lostDurationsMs.length) * MAX_KILL_DELAY_MS)
      const streamedMs = Date.now() - startTime
      const exited = once(app.process(), 'exit')
      app.process().kill('SIGKILL')
      await exited

      ;({ app, page } = await launchApp({ dataDirectory }))
      await getConversationList(page).getByRole('button').first().click()
      await expect(page.getByRole('region', { name: 'Messages' })).toContainText(message)
      await expect(getLastReply(page)).toContainText(/interrupted/i, RECOVERY_TIMEOUT)
      await expect(getLastReply(page).getByTestId('served-by')).toContainText('fast')
      const storedWords = (await getLastReplyText(page).allInnerTexts()).join('').match(/w\d+/g) ?? []
      expect(storedWords).toEqual(storedWords.map((_, wordIndex) => `w${wordIndex}`))
      lostDurationsMs.push(Math.max(0, streamedMs - storedWords.length * WORD_INTERVAL_MS))
    }
    return lostDurationsMs
  } finally {
    await app.close()
    await server.close()
  }
}
