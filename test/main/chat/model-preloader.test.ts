import { writeFileSync } from 'node:fs'
import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { ModelPreloader } from '../../../src/main/chat/model-preloader.ts'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { openTestApp } from '../../support/app.ts'
import { startHttpServer } from '../../support/http.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'
import { WIRE_FORMATS } from '../../support/wire-formats.ts'

async function startPreloader({ zone = 'device', size = 1e6 } = {}) {
  const models = [
    { name: 'small', size },
    { name: 'large', size },
  ]
  const loadRequests = []
  const url = await startHttpServer(async (request, response) => {
    const body = await json(request).catch(() => ({}))
    if (request.url === '/api/chat')
      return response.end(WIRE_FORMATS.ollama.formatText('Hi') + WIRE_FORMATS.ollama.formatEnd('stop', {}))
    if (request.url === '/api/generate') loadRequests.push(body)
    const loaded = { models: loadRequests.map(({ model }) => ({ name: model, size })) }
    const responseBody =
      request.url === '/api/ps' ? loaded : WIRE_FORMATS.ollama.getMetadataResponse(request.url, models, body.model)
    response.end(JSON.stringify(responseBody ?? {}))
  })
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
  const tiers = { efficient: { models: ['box/small'] }, capable: { models: ['box/large'] } }
  writeFileSync(dataPaths.settings, stringify({ endpoints: { box: { kind: 'ollama', url, zone } }, tiers }))
  const { app } = openTestApp(dataPaths)
  await app.registry.getEndpoint('box').checkHealth()
  const preloader = new ModelPreloader(app)
  const typeDraft = (text, overrides) => preloader.preloadModel({ conversation: null, text, pins: {}, ...overrides })
  return { app, loadRequests, typeDraft }
}

test.each([
  ['an easy secret', {}, 'small'],
  ['a hard secret', {}, 'large'],
  ['an easy secret', { tier: 'capable' }, 'large'],
])('the draft "%s" with pins %j loads %s once with the chat options and sends no text', async (text, pins, model) => {
  const { loadRequests, typeDraft } = await startPreloader()
  await typeDraft(text, { pins })
  await typeDraft(text, { pins })
  expect(loadRequests).toMatchObject([{ model, prompt: '', shift: false, options: { num_ctx: 16_384 } }])
  expect(JSON.stringify(loadRequests)).not.toContain('secret')
})

test.each([{ zone: 'campus' }, { size: 1e15 }])('loads no model with the options %j', async (options) => {
  const { loadRequests, typeDraft } = await startPreloader(options)
  await typeDraft('easy')
  expect(loadRequests).toEqual([])
})

test("skips a preload that could evict the model with the conversation's prompt cache", async () => {
  const { app, loadRequests, typeDraft } = await startPreloader()
  const { id: conversationId } = app.store.conversations.create({}, null)
  await typeDraft('easy')
  await app.chat.sendMessage(conversationId, 'easy')
  await typeDraft('hard', { conversation: conversationId, pins: { tier: 'capable' } })
  expect(loadRequests.map(({ model }) => model)).toEqual(['small'])
})
