/**
 * Measures `/btw` time to first token on a 3,000-token conversation, with a warm and a cold prompt cache.
 * Usage: `node bench/side-question.ts [ROUNDS] [SERVER]`
 */
import { writeFileSync } from 'node:fs'
import { stringify } from 'yaml'
import { createApp } from '../src/main/app.ts'
import { appendMessages } from '../src/main/dispatch/prompt-cache.ts'
import type { ChatRequest } from '../src/main/llm/chat-types.ts'
import { resolveDataPaths } from '../src/main/platform/data-paths.ts'
import { startLlamaCpp } from '../test/support/llama-cpp.ts'
import { startOllama } from '../test/support/ollama.ts'
import { stubClassifier } from '../test/support/stub-classifier.ts'
import { createTempDirectory } from '../test/support/temp-directory.ts'
import { computePercentile } from './support/statistics.ts'

const SERVERS = {
  ollama: { kind: 'ollama', startServer: () => startOllama({ models: true }) },
  // Without `--cache-ram 0`, llama.cpp restores evicted prefixes from RAM and the cache is never cold.
  'llama.cpp': {
    kind: 'openai',
    startServer: () => startLlamaCpp({ args: ['--cache-ram', '0', '--ctx-size', '8192', '--n-predict', '24'] }),
  },
}
const LOG_LINES = Array.from(
  { length: 156 },
  (_, index) => `Train ${index + 100} left platform ${(index % 9) + 1} with ${index % 7} cars of coal and timber.`,
)
const QUESTIONS = ['Which train left first?', 'What did the trains carry?', 'Name one platform.', 'Was there coal?']

async function measureSideQuestions(kind: string, url: string, roundCount: number): Promise<Record<string, number>> {
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
  const createRole = (description: string): object => ({ description, system_prompt: 'Answer in one short sentence.' })
  const settings = {
    endpoints: { box: { kind, url, zone: 'device' } },
    tiers: { efficient: { models: ['box/small'] }, capable: { enabled: false } },
    roles: { railway: createRole('Trains and timetables'), pastry: createRole('Baking') },
  }
  writeFileSync(dataPaths.settings, stringify(settings))
  // The stub is never confident, so the role router calls a model for every message.
  const app = createApp(dataPaths, { info() {}, warn: console.error }, stubClassifier)
  const { id: conversationId } = app.store.conversations.create()

  /**
   * Returns the time to first token. Stops the reply early, because a small model may generate until its context window
   * is full.
   */
  const measureReplyLatency = async (text: string): Promise<number> => {
    const unsubscribe = app.chat.events.subscribe((event) => {
      if (event.type === 'stage' && event.stage.name === 'streaming')
        setTimeout(() => app.chat.stopTurn(conversationId), 50)
    })
    const { error } = await app.chat.sendMessage(conversationId, text)
    unsubscribe()
    if (error) throw new Error(error)
    return (
      app.chat.getView(conversationId)?.messages.findLast((message) => message.kind === 'assistant')?.firstTokenMs ??
      Number.NaN
    )
  }
  /** Returns the ms from sending `/btw` to the first streamed text. */
  const measureSideQuestionLatency = async (question: string): Promise<number> => {
    const start = performance.now()
    let latencyMs = Number.NaN
    const unsubscribe = app.sideQuestions.changes.subscribe(({ exchanges }) => {
      if (exchanges.at(-1)?.status !== 'streaming') return
      latencyMs ||= performance.now() - start
      app.sideQuestions.panels.stop(conversationId)
    })
    await app.chat.sendMessage(conversationId, `/btw ${question}`)
    unsubscribe()
    if (Number.isNaN(latencyMs))
      throw new Error(
        app.sideQuestions.panels.getView(conversationId).exchanges.at(-1)?.error ??
          `The side question "${question}" streamed no text.`,
      )
    return latencyMs
  }
  /** Replaces the server's prompt cache with `request` and returns its prompt token count. */
  const prefillPrompt = async (request: ChatRequest): Promise<number | undefined> => {
    const { usage } = await app.dispatch.send({
      purpose: 'connection_test',
      target: { model: 'box/small' },
      request: { ...request, maxTokens: 1 },
      maxZone: 'device',
      conversationId: null,
      sessionId: null,
      signal: AbortSignal.timeout(120_000),
    })
    return usage?.promptTokens
  }

  try {
    await measureReplyLatency(`${LOG_LINES.join('\n')}\nSay that you have read this log.`)
    const parent = app.sideQuestions.prefixes.findFromSnapshot(conversationId)
    const tokenCount =
      (parent && (await prefillPrompt(appendMessages(parent.request, [{ role: 'user', content: 'Well?' }])))) ??
      Number.NaN
    const timings = { warm: [], cold: [], nextReply: [], warmAfterRoleCall: [] } as Record<string, number[]>
    for (let round = 0; round < roundCount; round++) {
      const question = QUESTIONS[round % QUESTIONS.length] as string
      timings.warm?.push(await measureSideQuestionLatency(question))
      await prefillPrompt({ messages: [{ role: 'user', content: 'Hello.' }] })
      timings.cold?.push(await measureSideQuestionLatency(question))
      timings.nextReply?.push(await measureReplyLatency('Is the log about trains?'))
      timings.warmAfterRoleCall?.push(await measureSideQuestionLatency(question))
    }
    console.error(JSON.stringify(timings, (_, value) => (typeof value === 'number' ? Math.round(value) : value)))
    const computeMedian = (name: string): number => Math.round(computePercentile(timings[name] ?? [], 0.5))
    const medians = Object.fromEntries(Object.keys(timings).map((name) => [`${name} ms`, computeMedian(name)]))
    return { tokens: tokenCount, ...medians, speedup: Math.round(computeMedian('cold') / computeMedian('warm')) }
  } finally {
    await app.close()
  }
}

const [roundCount = '3', selectedServer] = process.argv.slice(2)
for (const [name, { kind, startServer }] of Object.entries(SERVERS)) {
  if (selectedServer && selectedServer !== name) continue
  const server = await startServer()
  try {
    console.table({ [name]: await measureSideQuestions(kind, server.url, Number(roundCount)) })
  } finally {
    await server.stop()
  }
}
