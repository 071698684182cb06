import { expect, test } from 'vitest'
import { startTestApp } from '../../support/app.ts'

async function startConversation(pins = {}) {
  const testApp = await startTestApp({ models: ['small', 'large', 'extra'] })
  const { app, sendMessage, getMessages, getLabels } = testApp
  await app.registry.refreshEndpoints()
  await sendMessage('code: easy', pins)
  return {
    ...testApp,
    regenerate: async (options = {}) => (await app.chat.regenerateReply(getMessages()[0].id, options)).done,
    getCorrections: () => getLabels().map(({ rerouted_to, retried_on }) => rerouted_to ?? retried_on),
  }
}

test('a re-route and a retry combine, survive Regenerate and edits, and are labelled once', async () => {
  const { regenerate, getCorrections } = await startConversation()
  await regenerate({ role: 'ops-worker' })
  for (const options of [{ tier: 'capable' }, {}, { text: 'code: simple' }, {}])
    expect(await regenerate(options)).toMatchObject({ role: 'ops-worker', model: 'box/large' })
  expect(getCorrections()).toEqual(['ops-worker', 'capable', null, null, null, null])
})

test('a later override replaces the earlier one of its kind only', async () => {
  const { regenerate } = await startConversation({ role: 'ops-worker', tier: 'capable' })
  expect(await regenerate({ model: 'box/extra' })).toMatchObject({ role: 'ops-worker', model: 'box/extra' })
  expect(await regenerate({ role: 'default' })).toMatchObject({ role: 'default', model: 'box/extra' })
  await regenerate({ tier: 'efficient' })
  expect(await regenerate({ text: 'code: hard' })).toMatchObject({ role: 'default', model: 'box/small' })
})

test("a message's route survives an edit until the route is removed", async () => {
  const { app, sendMessage, getMessages } = await startTestApp({
    settings: { routes: { big: { type: 'capable' } } },
  })
  await sendMessage('code: easy', { route: 'big' })
  const editMessage = async (text) => (await app.chat.regenerateReply(getMessages()[0].id, { text })).done
  expect(await editMessage('code: simple')).toMatchObject({ model: 'box/large' })
  app.settings.applyEdits([{ path: ['routes', 'big'] }])
  expect(await editMessage('code: plain')).toMatchObject({ model: 'box/small', outcome: 'completed' })
})

test("a conversation's pin replaces an earlier override of its kind, but not a later one", async () => {
  const { app, id: conversationId, regenerate } = await startConversation({ role: 'ops-worker', tier: 'capable' })
  app.chat.setPins(conversationId, { model: 'box/extra' })
  expect(await regenerate({ text: 'code: simple' })).toMatchObject({ role: 'ops-worker', model: 'box/extra' })
  await regenerate({ tier: 'capable' })
  app.chat.setPins(conversationId, { model: 'box/extra', role: 'default' })
  expect(await regenerate({ text: 'code: plain' })).toMatchObject({ role: 'default', model: 'box/large' })
})

test('an override does not apply to the next message', async () => {
  const { regenerate, sendMessage } = await startConversation()
  await regenerate({ model: 'box/extra' })
  expect(await sendMessage('code: easy again')).toMatchObject({ model: 'box/small' })
})

test("an edit does not inherit the role of the conversation's removed pin", async () => {
  const { app, id: conversationId, regenerate } = await startConversation()
  app.store.conversations.update(conversationId, { pins: { role: 'code-worker' } })
  await regenerate()
  await regenerate()
  app.store.conversations.update(conversationId, { pins: {} })
  expect(await regenerate({ text: 'ops: easy' })).toMatchObject({ role: 'ops-worker' })
})

test.each([
  [{ role: 'ops-worker' }, { path: ['roles'], value: { 'code-worker': {}, 'ops-worker': { enabled: false } } }],
  [{ role: 'ops-worker' }, { path: ['roles'], value: { 'code-worker': {} } }],
  [{ tier: 'capable' }, { path: ['tiers', 'capable', 'enabled'], value: false }],
  [{ tier: 'capable' }, { path: ['tiers', 'capable', 'models'], value: [] }],
  [{ model: 'box/large' }, { path: ['tiers', 'capable', 'enabled'], value: false }],
])('override %j is dropped after settings edit %j', async (override, edit) => {
  const { app, regenerate } = await startConversation()
  await regenerate(override)
  app.settings.applyEdits([edit])
  expect(await regenerate()).toMatchObject({ outcome: 'completed', role: 'code-worker', model: 'box/small' })
})

test.each(['gone/extra', 'box/gone'])('an override for the removed model %s is dropped', async (model) => {
  const { app, regenerate, getMessages } = await startConversation()
  app.store.messages.save({ ...getMessages()[0], pins: { model } })
  expect(await regenerate()).toMatchObject({ outcome: 'completed', model: 'box/small' })
})

test('the overrides of a message stored by 0.1.0 survive an edit', async () => {
  const { app, regenerate, getMessages } = await startConversation()
  await regenerate({ role: 'ops-worker' })
  await regenerate({ tier: 'capable' })
  const { pins: _pins, ...messageWithoutPins } = getMessages()[0]
  app.store.messages.save(messageWithoutPins)
  expect(await regenerate({ text: 'code: simple' })).toMatchObject({ role: 'ops-worker', model: 'box/large' })
})

test.each([
  ['box/large', 'capable'],
  ['box/small', null],
  ['box/extra', null],
])('a retry of an efficient reply with %s sets retried_on to %s', async (model, expectedTier) => {
  const { regenerate, getLabels } = await startConversation()
  expect(await regenerate({ model })).toMatchObject({ model })
  expect(getLabels()).toMatchObject([{ retried_on: expectedTier }, { source: 'override', reason: 'pinned_model' }])
})
