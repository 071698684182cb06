import { readFileSync, writeFileSync } from 'node:fs'
import { expect, it, onTestFinished, vi } from 'vitest'
import { parse, stringify } from 'yaml'
import { startGateway } from '../../../src/main/gateway/server.ts'
import { startTestGateway } from '../../support/gateway.ts'
import { startScriptedServer } from '../../support/scripted-server.ts'

const PATH = '/v1/chat/completions'
const ENCODED_EMAIL = btoa('maria.lopez@fastmail.com')
const createUserMessage = (content) => ({ role: 'user', content })
const toolCallMessage = {
  role: 'assistant',
  tool_calls: [{ id: 'a', type: 'function', function: { name: 'f', arguments: '{}' } }],
}

async function startWithCloudEndpoint() {
  const cloud = await startScriptedServer({ kind: 'openai', models: ['small', 'large'] })
  onTestFinished(() => cloud.close())
  const endpoints = { box: { kind: 'openai', url: cloud.url, zone: 'cloud' } }
  const serializeUpstreamRequests = () => JSON.stringify(cloud.requests.map(({ body }) => body))
  return { ...(await startTestGateway({ settings: { endpoints } })), serializeUpstreamRequests }
}

it.each(['application/octet-stream', 'application/pdf'])(
  'does not send an unscanned %s tool result to a cloud endpoint',
  async (type) => {
    const { postRequest, serializeUpstreamRequests } = await startWithCloudEndpoint()
    const content = [{ type: 'file', file: { file_data: `data:${type};base64,${ENCODED_EMAIL}` } }]
    await postRequest(PATH, {
      model: 'auto',
      messages: [createUserMessage('Read'), toolCallMessage, { role: 'tool', tool_call_id: 'a', content }],
    })
    expect(serializeUpstreamRequests()).not.toContain(ENCODED_EMAIL)
  },
)

it('does not send a text file passed as `image_url` to a cloud endpoint', async () => {
  const { postRequest, serializeUpstreamRequests } = await startWithCloudEndpoint()
  const part = { type: 'image_url', image_url: { url: `data:text/plain;base64,${ENCODED_EMAIL}` } }
  await postRequest(PATH, { model: 'auto', messages: [createUserMessage([part])] })
  expect(serializeUpstreamRequests()).not.toContain(ENCODED_EMAIL)
})

it('restricts a session when a new pattern matches text that the client has since summarized', async () => {
  const { postRequest, app, dataPaths } = await startWithCloudEndpoint()
  const postMessage = (text) =>
    postRequest(PATH, { model: 'auto', messages: [createUserMessage(text)] }, { 'x-session-id': 's' })
  app.settings.watch()
  await (await postMessage('About Falcon')).text()
  const settings = parse(readFileSync(dataPaths.settings, 'utf8'))
  writeFileSync(dataPaths.settings, stringify({ ...settings, privacy: { patterns: ['Falcon'] } }))
  await vi.waitFor(() => expect(app.settings.current.privacy.patterns).toHaveLength(1), 3000)
  expect((await postMessage('A summary')).status).toBe(400)
})

it('keeps restricting a summarized session after a restart', async () => {
  const { postRequest, app, token, gateway, serializeUpstreamRequests } = await startWithCloudEndpoint()
  const createBody = (text) => ({ model: 'auto', messages: [createUserMessage(text)] })
  await postRequest(PATH, createBody('Write to maria.lopez@fastmail.com'), { 'x-session-id': 's' })
  await gateway.close()
  const restartedGateway = await startGateway(app, { port: 0, token })
  onTestFinished(() => restartedGateway.close())
  const postMessage = (sessionId) =>
    fetch(restartedGateway.url + PATH, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'x-session-id': sessionId },
      body: JSON.stringify(createBody(`A summary of ${sessionId}`)),
    })
  expect([(await postMessage('s')).status, (await postMessage('other')).status]).toEqual([400, 200])
  expect(serializeUpstreamRequests()).not.toContain('summary of s')
})

it('returns status 404 for a pinned model that its endpoint does not list', async () => {
  const { postRequest } = await startTestGateway()
  expect((await postRequest(PATH, { model: 'box/nope', messages: [createUserMessage('Hi')] })).status).toBe(404)
})

it('rejects a history with no supported items', async () => {
  const { postRequest } = await startTestGateway()
  expect((await postRequest('/v1/responses', { model: 'auto', input: [{ type: 'web_search_call' }] })).status).toBe(400)
})
