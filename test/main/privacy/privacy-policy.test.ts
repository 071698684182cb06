import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { SensitiveDataScanner } from '../../../src/main/privacy/sensitive-data-scanner.ts'
import { isWithinZone, ZONES } from '../../../src/shared/endpoints/models.ts'
import { createReplySequence, openTestApp, startTestApp } from '../../support/app.ts'
import { runCli } from '../../support/cli.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../support/endpoint-registry.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const KEY = 'nvapi-q7Zr2LmX9vB4nT6kW1pY8sD3fH5jC0gA'
const serializeRequests = (server) => JSON.stringify(server.requests.map(({ body }) => body))

/** Starts an app whose tiers, and therefore its classifier, list the cloud endpoint first. */
async function setUpPrivacyApp({ settings = {}, ...options } = {}) {
  const cloudServer = await startTestServer({ kind: 'openai' })
  const campusServer = await startTestServer({ kind: 'openai' })
  const tier = { models: ['cloud/model', 'campus/model'] }
  const endpoints = {
    cloud: toEndpointSettings(cloudServer, { zone: 'cloud' }),
    campus: toEndpointSettings(campusServer, { zone: 'campus' }),
  }
  const started = await startTestApp({
    ...options,
    settings: { endpoints, tiers: { efficient: tier, capable: tier }, ...settings },
  })
  const { app, id: conversationId } = started
  const getFindings = () => app.findings.refreshPrivacyState(conversationId, app.privacyPolicy.scanner).findings
  const setReleased = (isReleased) =>
    app.findings.setReleased(
      conversationId,
      getFindings().map((finding) => finding.id),
      isReleased,
    )
  const setPrivacySetting = (key, value) => app.settings.applyEdits([{ path: ['privacy', key], value }])
  return { ...started, cloudServer, campusServer, getFindings, setReleased, setPrivacySetting }
}

test('restricts classifier, reply, handoff and side question calls after a secret, and stores one finding', async () => {
  const {
    app,
    id: conversationId,
    sendMessage,
    cloudServer,
    campusServer,
    getFindings,
    getLabels,
    warnings,
  } = await setUpPrivacyApp()
  expect(await sendMessage(`Is this key valid: ${KEY}`)).toMatchObject({ model: 'campus/model' })
  expect(await sendMessage('code: write a client')).toMatchObject({ model: 'campus/model', role: 'code-worker' })
  expect(await sendMessage('/btw why?')).toMatchObject({ model: 'campus/model' })
  expect(await app.dispatch.predictModel({ tier: 'capable', pinned: true }, conversationId)).toMatchObject({
    endpoint: 'campus',
  })
  expect(cloudServer.requests).toEqual([])
  expect(serializeRequests(campusServer)).toContain('You sort chat messages')
  expect(getFindings()).toMatchObject([{ kind: 'api_key', source: 'message', released: false }])
  expect(JSON.stringify([app.store.database.all('SELECT * FROM marks'), getLabels(), warnings])).not.toContain('q7Zr')
})

test.each(['summary', 'judge', 'classifier'])(
  'restricts a %s call whose own request contains no secret',
  async (purpose) => {
    const { app, id: conversationId, sendMessage } = await setUpPrivacyApp()
    await sendMessage(KEY)
    const reply = await app.dispatch.send({
      purpose,
      target: { model: 'cloud/model' },
      request: { messages: [{ role: 'user', content: 'A paraphrase' }] },
      maxZone: 'cloud',
      conversationId,
      sessionId: null,
      signal: new AbortController().signal,
    })
    expect(reply).toMatchObject({ error: { code: 'zone' }, pii: true })
  },
)

test('restricts the remaining steps of a run after a tool result contains a secret', async () => {
  const workspace = createTempDirectory()
  writeFileSync(join(workspace, 'notes.txt'), `key ${KEY}`)
  const { sendMessage, cloudServer } = await setUpPrivacyApp({ workspace, approve: true })
  cloudServer.reply = createReplySequence({ toolCalls: [{ name: 'read', arguments: { path: 'notes.txt' } }] })
  expect(await sendMessage('code: read the notes')).toMatchObject({ model: 'campus/model' })
  expect(cloudServer.requests).toHaveLength(1)
})

test('never fails over outside the maximum zone, and reports the cause and remedy', async () => {
  const { sendMessage, cloudServer, campusServer } = await setUpPrivacyApp()
  campusServer.reply = () => ({ status: 500, error: 'out of memory' })
  const { error } = await sendMessage(`code: ${KEY}`)
  expect(error).toMatch(
    /cloud\/model: Endpoint "cloud" is in zone "cloud".*campus\/model: .*out of memory.*\(API key\).*release it/s,
  )
  expect(cloudServer.requests).toEqual([])
})

test('reports each candidate’s zone in the CLI error when none is allowed', async () => {
  const { dataPaths, cloudServer, setPrivacySetting } = await setUpPrivacyApp()
  await setPrivacySetting('max_zone', 'device')
  const { code, stderr } = await runCli(dataPaths.directory, ['chat', KEY, '--role', 'code-worker'])
  expect(code).toBe(1)
  expect(stderr).toMatch(
    /cloud\/model: Endpoint "cloud" is in zone "cloud".*campus\/model: Endpoint "campus" is in zone "campus".*privacy\.max_zone/s,
  )
  expect(cloudServer.requests).toEqual([])
}, 60_000)

test('compacts within the maximum zone and keeps the finding after its text is summarized', async () => {
  const { sendMessage, cloudServer, campusServer, getMessages } = await setUpPrivacyApp()
  campusServer.models = cloudServer.models = [{ name: 'model', window: 4096 }]
  await sendMessage(`code: ${KEY}`)
  for (let turn = 0; turn < 8; turn++) await sendMessage(`code: ${'and more words '.repeat(200)}`)
  expect(getMessages().map(({ kind }) => kind)).toContain('summary')
  expect(JSON.stringify(campusServer.requests.at(-1).body)).not.toContain(KEY)
  expect(cloudServer.requests).toEqual([])
})

test('does not follow an HTTP redirect to a cloud endpoint', async () => {
  const { sendMessage, cloudServer, campusServer } = await setUpPrivacyApp()
  campusServer.reply = () => ({ status: 307, headers: { location: `${cloudServer.url}/chat/completions` } })
  expect(await sendMessage(`code: ${KEY}`)).toMatchObject({ outcome: 'failed' })
  expect(cloudServer.requests).toEqual([])
})

test('applies a release to one value only, reversibly and across restarts', async () => {
  const { sendMessage, setReleased, dataPaths, id: conversationId } = await setUpPrivacyApp()
  await sendMessage(`code: ${KEY}`)
  setReleased(true)
  expect(await openTestApp(dataPaths).app.chat.sendMessage(conversationId, `code: again ${KEY}`)).toMatchObject({
    model: 'cloud/model',
  })
  setReleased(false)
  expect(await sendMessage('code: on')).toMatchObject({ model: 'campus/model' })
  setReleased(true)
  expect(await sendMessage('code: ana@lab.org')).toMatchObject({ model: 'campus/model' })
})

test('does not restrict a branch edited to remove the secret, and omits side answers from the original branch', async () => {
  const { app, sendMessage, getMessages, cloudServer, campusServer } = await setUpPrivacyApp()
  await sendMessage(`code: ${KEY}`)
  campusServer.reply = () => 'PARAPHRASED'
  await sendMessage('/btw which key?')
  const { done } = await app.chat.regenerateReply(getMessages()[0].id, { text: 'code: no key' })
  expect(await done).toMatchObject({ model: 'cloud/model' })
  expect(await sendMessage('/btw and now?')).toMatchObject({ model: 'cloud/model' })
  expect(serializeRequests(cloudServer)).not.toContain('PARAPHRASED')
})

test('rejects a side question that contains a secret without restricting the conversation', async () => {
  const { sendMessage, cloudServer } = await setUpPrivacyApp()
  await sendMessage('code: hello')
  expect((await sendMessage(`/btw ${KEY}`)).error).toContain('leave it out')
  expect(await sendMessage('code: on')).toMatchObject({ model: 'cloud/model' })
  expect(serializeRequests(cloudServer)).not.toContain(KEY)
})

test('keeps a system prompt’s finding after the role changes', async () => {
  const roles = { default: {}, 'code-worker': { system_prompt: `Use ${KEY}` } }
  const { sendMessage, getFindings } = await setUpPrivacyApp({ settings: { roles } })
  await sendMessage('code: hello')
  expect(await sendMessage('default: summarise that')).toMatchObject({ role: 'default', model: 'campus/model' })
  expect(getFindings()).toMatchObject([{ source: 'request' }])
})

test('applies changes to `patterns` and `max_zone` to earlier messages', async () => {
  const { sendMessage, setPrivacySetting } = await setUpPrivacyApp({
    settings: { multi_role_router: { handoff: 'none' } },
  })
  expect(await sendMessage('code: Project Falcon')).toMatchObject({ model: 'cloud/model' })
  await setPrivacySetting('patterns', ['falcon'])
  expect(await sendMessage('ml: on')).toMatchObject({ model: 'campus/model' })
  await setPrivacySetting('max_zone', 'device')
  expect(await sendMessage('ml: on')).toMatchObject({ outcome: 'failed' })
  await setPrivacySetting('patterns', [])
  expect(await sendMessage('ml: on')).toMatchObject({ model: 'cloud/model' })
})

test('enforces device-only on the first message and during failover', async () => {
  const { app, id: conversationId, sendMessage, cloudServer, campusServer } = await setUpPrivacyApp()
  cloudServer.reply = () => {
    app.findings.setDeviceOnly(conversationId, true)
    return { status: 500 }
  }
  expect((await sendMessage('code: hello')).error).toContain('device-only')
  const newConversationId = app.store.conversations.create().id
  app.findings.setDeviceOnly(newConversationId, true)
  expect((await app.chat.sendMessage(newConversationId, 'hello')).error).toContain('device-only')
  expect([cloudServer.requests.length, campusServer.requests.length]).toEqual([1, 0])
})

test('scans and stores once per call, and rereads the limit once per candidate', async () => {
  const { app, id: conversationId, sendMessage, cloudServer } = await setUpPrivacyApp()
  await sendMessage('code: hello')
  cloudServer.reply = () => ({ status: 500 })
  const scanSpy = vi.spyOn(app.findings, 'scanAndStoreMessages')
  const readSpy = vi.spyOn(app.findings, 'readPrivacyState')
  const reply = await app.dispatch.send({
    purpose: 'reply',
    target: { tier: 'capable', pinned: true },
    request: { messages: [{ role: 'user', content: 'Hi' }] },
    maxZone: 'cloud',
    conversationId,
    sessionId: null,
    signal: new AbortController().signal,
  })
  expect(reply).toMatchObject({ served: { endpoint: 'campus' }, attempts: [{ model: 'cloud/model' }] })
  expect([scanSpy.mock.calls.length, readSpy.mock.calls.length]).toEqual([1, 2])
})

test('applies a pattern added during failover to the next candidate', async () => {
  const { sendMessage, cloudServer, campusServer, setPrivacySetting } = await setUpPrivacyApp({
    settings: { privacy: { max_zone: 'device' } },
  })
  cloudServer.reply = () => {
    setPrivacySetting('patterns', ['falcon'])
    return { status: 500 }
  }
  expect((await sendMessage('code: Project Falcon')).error).toContain('Private text was found')
  expect([cloudServer.requests.length, campusServer.requests.length]).toEqual([1, 0])
})

test('restricts the request to zone `device` when the scanner throws', async () => {
  const { sendMessage, cloudServer, campusServer } = await setUpPrivacyApp()
  const scanSpy = vi.spyOn(SensitiveDataScanner.prototype, 'scanTexts').mockImplementation(() => {
    throw new Error('broken')
  })
  const { error } = await sendMessage('code: hello').finally(() => scanSpy.mockRestore())
  expect(error).toContain('The privacy scan failed')
  expect([...cloudServer.requests, ...campusServer.requests]).toEqual([])
})

test('uses the request text or precomputed `findings` when there is no conversation', async () => {
  const { sendRequest } = openTestRegistry({
    endpoints: { cloud: toEndpointSettings(await startTestServer({ kind: 'openai' })) },
    tiers: { efficient: { models: ['cloud/model'] } },
  })
  const toolCalls = [{ id: '1', name: 'bash', arguments: JSON.stringify({ command: `echo\n${KEY}` }) }]
  const request = { messages: [{ role: 'assistant', content: '', toolCalls }] }
  expect(await sendRequest({ request })).toMatchObject({ error: { code: 'zone' }, pii: true })
  expect(await sendRequest({ findings: new SensitiveDataScanner([]).scanTexts([KEY]) })).toMatchObject({
    error: { code: 'zone' },
  })
  expect(await sendRequest({ findings: [] })).toMatchObject({ error: null, pii: false })
})

test.each(['(unclosed', '(?<=a)b', 'a*'])('rejects the pattern %s and reports its line number', async (pattern) => {
  const { dataPaths } = await setUpPrivacyApp()
  writeFileSync(dataPaths.settings, `privacy:\n  patterns:\n    - fine\n    - '${pattern}'\n`)
  expect(openTestApp(dataPaths).app.settings.state.validationError).toMatch(/line 4/i)
})

const FAILURES = [null, null, null, { status: 500 }, { end: 'die' }, { status: 400, error: 'maximum context length' }]
const endpointArbitrary = fc.record({
  kind: fc.constantFrom('openai', 'ollama'),
  zone: fc.constantFrom(...ZONES, undefined),
  cloudModel: fc.boolean(),
  failures: fc.array(fc.constantFrom(...FAILURES), { minLength: 1, maxLength: 3 }),
})
const modelOrderArbitrary = fc.shuffledSubarray(['e0/m', 'e1/m', 'e2/m'], { minLength: 1 })
const scenarioArbitrary = fc.record({
  endpoints: fc.tuple(endpointArbitrary, endpointArbitrary, endpointArbitrary),
  efficient: modelOrderArbitrary,
  capable: modelOrderArbitrary,
  classifier: fc.constantFrom('efficient', 'capable', 'e0/m'),
  maxZone: fc.constantFrom('device', 'campus'),
  secret: fc.constantFrom(KEY, 'ana@lab.org', 'Falcon'),
  carrier: fc.constantFrom('message', 'file', 'device-only'),
  turns: fc.array(
    fc.record({
      text: fc.constantFrom('code: hard one', 'ml: summarise that', 'What of the weather in Oslo', '/btw why?'),
      route: fc.constantFrom('auto', 'stage', 'escalation', 'advisor', 'classifier', 'random', 'capable'),
      model: fc.constantFrom(undefined, undefined, undefined, 'e1/m'),
    }),
    { minLength: 2, maxLength: 4 },
  ),
})

test('never sends a secret or its paraphrase outside the maximum zone under random settings and failures', async () => {
  let paraphraseCount = 0
  const checkScenario = async ({ endpoints, efficient, capable, classifier, maxZone, secret, carrier, turns }) => {
    const isPrivate = (text) => text.includes(secret) || text.includes('PARAPHRASED')
    const workspace = createTempDirectory()
    writeFileSync(join(workspace, 'notes.txt'), secret)
    const servers = await Promise.all(
      endpoints.map(({ kind, cloudModel, failures }) => {
        let callCount = 0
        const createReply = ({ body, text }) =>
          failures[callCount++ % failures.length] ??
          (body.tools && text.endsWith('read the notes')
            ? { toolCalls: [{ name: 'read', arguments: { path: 'notes.txt' } }] }
            : `${isPrivate(JSON.stringify(body)) ? 'PARAPHRASED' : 'Fine'}.`)
        return startTestServer({
          kind,
          models: [{ name: 'm', cloud: kind === 'ollama' && cloudModel }],
          reply: createReply,
        })
      }),
    )
    const {
      app,
      id: conversationId,
      sendMessage,
    } = await startTestApp({
      workspace,
      approve: true,
      settings: {
        endpoints: Object.fromEntries(
          servers.map((server, index) => [`e${index}`, toEndpointSettings(server, { zone: endpoints[index].zone })]),
        ),
        tiers: { efficient: { models: efficient }, capable: { models: capable } },
        multi_role_router: { classifier },
        privacy: { max_zone: maxZone, patterns: carrier === 'device-only' ? [] : ['falcon'] },
      },
    })
    app.findings.setDeviceOnly(conversationId, carrier === 'device-only')
    await sendMessage(carrier === 'file' ? 'code: read the notes' : `Look at ${secret} please`)
    for (const { text, route, model } of turns) await sendMessage(text, { route, ...(model && { model }) })

    for (const [index, { kind, zone, cloudModel }] of endpoints.entries()) {
      const effectiveZone = kind === 'ollama' ? (cloudModel ? 'cloud' : (zone ?? 'device')) : (zone ?? 'cloud')
      if (!isWithinZone(effectiveZone, carrier === 'device-only' ? 'device' : maxZone)) {
        expect(isPrivate(serializeRequests(servers[index]))).toBe(false)
      } else if (serializeRequests(servers[index]).includes('PARAPHRASED')) paraphraseCount++
    }
  }
  await fc.assert(fc.asyncProperty(scenarioArbitrary, checkScenario), { seed: 5, numRuns: 40, endOnFailure: true })
  expect(paraphraseCount).toBeGreaterThan(5)
}, 90_000)
