/**
 * Measures time to first token on a real Ollama and a 3,000-token conversation, with and without a role switch. Exits
 * with code 1 if a switch takes more than `MAX_SWITCH_RATIO` times as long.
 * Usage: `node bench/role-switch.ts [ROUNDS]`
 */
import { writeFileSync } from 'node:fs'
import { Ollama } from 'ollama'
import { stringify } from 'yaml'
import { createApp } from '../src/main/app.ts'
import { resolveDataPaths } from '../src/main/platform/data-paths.ts'
import type { AssistantMessage } from '../src/shared/chat/conversation.ts'
import { BUILT_IN_ROLES } from '../src/shared/routing/roles.ts'
import { startOllama } from '../test/support/ollama.ts'
import { stubClassifier } from '../test/support/stub-classifier.ts'
import { createTempDirectory } from '../test/support/temp-directory.ts'
import { computePercentile } from './support/statistics.ts'

const MAX_SWITCH_RATIO = 2
const ROLE_NAMES = Object.keys(BUILT_IN_ROLES)
const LOG_LINES = Array.from(
  { length: 150 },
  (_, index) => `Train ${index + 100} left platform ${(index % 9) + 1} with ${index % 7} cars of coal and timber.`,
)
const QUESTION = 'Which train in the log left first, and what did it carry?'

async function measureRoleSwitches(url: string, roundCount: number): Promise<Record<string, number>> {
  // Limit the reply length, because a small model may generate until its context window is full.
  await new Ollama({ host: url }).create({
    model: 'bench',
    from: 'small',
    parameters: { temperature: 0, num_predict: 16, num_ctx: 8192 },
  })
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
  const settings = {
    endpoints: { box: { kind: 'ollama', url, zone: 'device' } },
    tiers: { efficient: { models: ['box/bench'] }, capable: { enabled: false } },
  }
  writeFileSync(dataPaths.settings, stringify(settings))
  const app = createApp(dataPaths, { info() {}, warn: console.error }, stubClassifier)
  const { id: conversationId } = app.store.conversations.create()
  const requestReply = async (text: string, roleIndex: number): Promise<AssistantMessage> => {
    const role = ROLE_NAMES[roleIndex % ROLE_NAMES.length]
    const { error } = await app.chat.sendMessage(conversationId, text, { role })
    const reply = app.chat.getView(conversationId)?.messages.findLast((message) => message.kind === 'assistant')
    if (error || !reply) throw new Error(error ?? `Role "${role}" stored no reply.`)
    return reply
  }

  try {
    const firstReply = await requestReply(`${LOG_LINES.join('\n')}\nSay that you have read this log.`, 0)
    const sameRoleTimesMs: number[] = []
    const switchTimesMs: number[] = []
    for (let round = 0; round < roundCount; round++) {
      sameRoleTimesMs.push((await requestReply(QUESTION, round)).firstTokenMs ?? Number.NaN)
      switchTimesMs.push((await requestReply(QUESTION, round + 1)).firstTokenMs ?? Number.NaN)
    }
    console.error(JSON.stringify({ sameRoleTimesMs, switchTimesMs }))
    const sameRoleMs = computePercentile(sameRoleTimesMs, 0.5)
    const switchMs = computePercentile(switchTimesMs, 0.5)
    return {
      tokens: firstReply.usage?.promptTokens ?? Number.NaN,
      'cold ms': firstReply.firstTokenMs ?? Number.NaN,
      'same role ms': sameRoleMs,
      'after switch ms': switchMs,
      ratio: Number((switchMs / sameRoleMs).toFixed(2)),
    }
  } finally {
    await app.close()
  }
}

const server = await startOllama({ models: true })
try {
  const result = await measureRoleSwitches(server.url, Number(process.argv[2] ?? 5))
  console.table({ ollama: result })
  if (!(Number(result.ratio) <= MAX_SWITCH_RATIO)) process.exitCode = 1
} finally {
  await server.stop()
}
