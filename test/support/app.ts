/** Runs the main process against a scripted model server, with a stub classifier driven by the message text. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import { createApp } from '../../src/main/app.ts'
import { resolveDataPaths } from '../../src/main/platform/data-paths.ts'
import { Emitter } from '../../src/shared/util/emitter.ts'
import { readAllLabels } from './labels.ts'
import { startScriptedServer } from './scripted-server.ts'
import { createTempDirectory } from './temp-directory.ts'

const COMPLAINT_MARKER = /^(?:that's wrong|still wrong|think harder)/i
const SMALL_TALK_MARKER = /^(?:thanks|good morning)/i
const CONTINUATION_MARKER = /^(?:ok|yes|and|continue|go on|why|summari[sz]e that|make it)\b/i

function detectIntent(text) {
  if (COMPLAINT_MARKER.test(text)) return 'complaint'
  return SMALL_TALK_MARKER.test(text) ? 'small_talk' : 'request'
}

/**
 * Selects a role if `text` starts with its name, as in "code: …". Difficulty is 0.9 if `text` contains "hard", else
 * 0.1. Intent and continuation follow the markers above.
 */
const createScriptedClassifier = () => ({
  status: { state: 'ready' },
  statusChanges: new Emitter(),
  prepareRoles: async () => {},
  close: async () => {},
  getEmbeddingProvider: async () => {
    const embedText = async () => Float32Array.of(1, 0)
    return { embedText, embedTexts: (texts) => Promise.all(texts.map(embedText)) }
  },
  async classifyMessage(text, roles) {
    const matchedRole = roles.find(({ name }) => text.startsWith(`${name.replace('-worker', '')}:`))
    const intent = detectIntent(text)
    return {
      ranking: matchedRole ? [{ role: matchedRole.name, probability: 0.9 }] : [],
      isConfident: matchedRole !== undefined,
      continuation: intent !== 'request' || CONTINUATION_MARKER.test(text),
      intent,
      difficulty: text.includes('hard') ? 0.9 : 0.1,
    }
  },
})

export const isClassifierCall = (request) => request.messages[0].content.startsWith('You sort chat messages')

/** Creates a data directory whose tiers are the models `small` and `large` of a new scripted server. */
export async function createScriptedDataPaths({ settings = {}, hooks = {}, ...options } = {}) {
  const server = await startScriptedServer({ kind: 'openai', models: ['small', 'large'], ...options })
  onTestFinished(() => server.close())
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
  const baseSettings = {
    endpoints: { box: { kind: server.kind, url: server.url, zone: 'device' } },
    tiers: { efficient: { models: ['box/small'] }, capable: { models: ['box/large'] } },
  }
  writeFileSync(dataPaths.settings, stringify({ ...baseSettings, ...settings }))
  for (const [name, source] of Object.entries(hooks)) {
    mkdirSync(dataPaths.hooks, { recursive: true })
    writeFileSync(join(dataPaths.hooks, name), source)
  }
  return { dataPaths, server }
}

export function openTestApp(dataPaths) {
  const warnings = []
  const app = createApp(dataPaths, { info() {}, warn: (line) => warnings.push(line) }, createScriptedClassifier())
  onTestFinished(() => app.close())
  return { app, warnings }
}

/** `hooks` maps file names to source code. If `approve` is true, all approval prompts are granted. */
export async function startTestApp({ workspace = null, approve = false, ...options } = {}) {
  const { dataPaths, server } = await createScriptedDataPaths(options)
  const { app, warnings } = openTestApp(dataPaths)
  const { id: conversationId } = app.store.conversations.create({}, workspace)
  if (approve) app.prompts.requestApproval = async () => ({ granted: true })
  const events = []
  app.chat.events.subscribe((event) => events.push(event))
  return {
    app,
    dataPaths,
    server,
    id: conversationId,
    events,
    warnings,
    sendMessage: (text, pins) => app.chat.sendMessage(conversationId, text, pins),
    getMessages: () => app.chat.getView(conversationId).messages,
    getLabels: () => readAllLabels(app.store.database),
    /** Returns the last request's messages as "role: content", excluding the system prompt. */
    getSentMessages: () =>
      server.requests
        .at(-1)
        .messages.slice(1)
        .map(({ role, content }) => `${role}: ${content}`),
  }
}

/** Returns a `reply` callback that returns the next of `replies` on each call. */
export const createReplySequence =
  (...replies) =>
  () =>
    replies.shift()
