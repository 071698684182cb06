import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from '@playwright/test'
import { FINAL_SENTENCE, LONG_CONVERSATION_TITLE, SAMPLE_REPLY } from '../../test/support/fixtures/large-profile.ts'
import type { ScriptedReply, ScriptedServer } from '../../test/support/scripted-server.ts'

const INITIAL_DELAY_MS = 1000
const CODE_LINE_COUNT = 600

export async function startNewConversation(page: Page): Promise<void> {
  await page
    .getByRole('button', { name: /^New conversation/ })
    .first()
    .click()
}

/** Returns the ms from the click to the first frame after the last reply is in the DOM. */
export async function measureLongConversationOpen(page: Page): Promise<number> {
  await startNewConversation(page)
  await page.evaluate(`window.openDurationMs = new Promise((resolve) => addEventListener('click', ({ timeStamp }) => {
    const pollDom = () => document.querySelector('[aria-label=Messages]')?.textContent.includes('${FINAL_SENTENCE}')
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(pollDom)
    requestAnimationFrame(pollDom)
  }, { once: true, capture: true })); 0`)
  await page.getByText(LONG_CONVERSATION_TITLE).first().click()
  const durationMs = await page.evaluate<number>('openDurationMs')
  // Wait for the earlier messages, which render incrementally.
  await sleep(1000)
  return durationMs
}

/**
 * Runs one turn and returns the ms from Enter to the server receiving its first request. `enterDelayMs` is the delay between
 * typing and Enter.
 */
export async function measureTurnLatency(
  page: Page,
  server: ScriptedServer,
  reply: string | ScriptedReply,
  enterDelayMs = 0,
): Promise<number> {
  let requestTime = 0
  server.reply = () => {
    requestTime ||= Date.now()
    return reply
  }
  await page.evaluate(`document.querySelector('textarea[aria-label=Message]').focus()
    window.turnResult = new Promise((resolve) => {
      let keyDownTime
      addEventListener('keydown', ({ timeStamp }) => { keyDownTime = Date.now() - performance.now() + timeStamp }, { once: true, capture: true })
      const unsubscribe = turnout.on('turn', ({ type, error }) => type === 'done' && (unsubscribe(), resolve({ keyDownTime, error })))
    }); 0`)
  await page.keyboard.insertText('Thanks, and how are you today?')
  await sleep(enterDelayMs)
  await page.keyboard.press('Enter')
  const { keyDownTime, error } = await page.evaluate<{ keyDownTime: number; error: string | null }>('turnResult')
  if (error) throw new Error(error)
  server.requests.length = 0
  return requestTime - keyDownTime
}

/** Schedules each token at an absolute time, so a delayed token does not lower the rate. */
function createPacedReply(text: string, tokenIntervalMs: number, initialDelayMs: number): ScriptedReply {
  return {
    text: (text.match(/\s*\S+/g) ?? []).flatMap((token, index) => [
      sleep(initialDelayMs + index * tokenIntervalMs),
      token,
    ]),
  }
}

/**
 * Streams a code block at 500 tokens/s. Returns the durations of renderer tasks over 50 ms, recorded until 1 s after
 * the stream ends.
 */
export async function measureLongTasks(page: Page, server: ScriptedServer): Promise<number[]> {
  const lines = Array.from(
    { length: CODE_LINE_COUNT },
    (_, index) => `export const total${index} = sum(rows, 'price') * ${index} // net\n`,
  )
  await page.evaluate(`window.longTaskDurations = []
    new PerformanceObserver((list) => longTaskDurations.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: 'longtask' })`)
  const reply = createPacedReply(
    `Here it is.\n\n\`\`\`ts\n${lines.join('')}\`\`\`\n\nThat is all.`,
    2,
    INITIAL_DELAY_MS,
  )
  await measureTurnLatency(page, server, reply, INITIAL_DELAY_MS / 2)
  await sleep(1000)
  return page.evaluate('longTaskDurations')
}

/**
 * Types while a reply streams at 200 tokens/s. `keyLatenciesMs` holds the ms from each keydown to the end of its frame;
 * `lastTokenLatencyMs` is the ms from the server's last token to the frame that renders it.
 */
export async function measureTypingLatency(
  page: Page,
  server: ScriptedServer,
): Promise<{ keyLatenciesMs: number[]; lastTokenLatencyMs: number }> {
  await page.evaluate(`window.keyLatenciesMs = []
    const runAfterFrame = (callback) => requestAnimationFrame(() => setTimeout(callback))
    addEventListener('keydown', ({ key, timeStamp }) => key === 'a' && runAfterFrame(() => keyLatenciesMs.push(performance.now() - timeStamp)))
    window.lastTokenRenderTime = new Promise((resolve) => {
      const pollDom = () => [...document.querySelectorAll('[data-testid=reply-text] p')].at(-1)?.textContent.includes('${FINAL_SENTENCE}')
        ? resolve(Date.now())
        : runAfterFrame(pollDom)
      pollDom()
    }); 0`)
  const reply = createPacedReply(`${`${SAMPLE_REPLY}\n\n`.repeat(20)}${FINAL_SENTENCE}`, 5, INITIAL_DELAY_MS)
  let lastTokenTime = 0
  void Promise.all(reply.text ?? []).then(() => {
    lastTokenTime = Date.now()
  })
  const turnCompletion = measureTurnLatency(page, server, reply, INITIAL_DELAY_MS / 2)
  await sleep(INITIAL_DELAY_MS * 1.5)
  while (!lastTokenTime) await page.keyboard.press('a', { delay: 90 })
  await turnCompletion
  return {
    keyLatenciesMs: await page.evaluate('keyLatenciesMs'),
    lastTokenLatencyMs: (await page.evaluate<number>('lastTokenRenderTime')) - lastTokenTime,
  }
}
