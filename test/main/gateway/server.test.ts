import { once } from 'node:events'
import { request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { startGateway } from '../../../src/main/gateway/server.ts'
import { startTestGateway } from '../../support/gateway.ts'

const PATH = '/v1/chat/completions'
const baseRequest = { model: 'auto', stream: true, messages: [{ role: 'user', content: 'Hi' }] }

async function sendRequest(url, headers, body = undefined) {
  const clientRequest = request(url, { method: body === undefined ? 'GET' : 'POST', headers, agent: false }).on(
    'error',
    () => {},
  )
  clientRequest.end(body)
  return (await once(clientRequest, 'response'))[0]
}

it('requires the token except on /health, and rejects foreign Host and Origin headers', async () => {
  const { url, token } = await startTestGateway()
  const fetchStatus = async (path, headers) => (await sendRequest(url + path, headers)).resume().statusCode
  expect(await fetchStatus('/health', {})).toBe(200)
  expect(await fetchStatus('/metrics', {})).toBe(401)
  expect(await fetchStatus('/v1/models', { authorization: 'Bearer wrong' })).toBe(401)
  expect(await fetchStatus('/v1/models', { 'x-api-key': token })).toBe(200)
  expect(await fetchStatus('/v1/models', { 'x-api-key': token, origin: 'https://page.invalid' })).toBe(403)
  expect(await fetchStatus('/health', { host: 'localhost.page.invalid' })).toBe(403)
  expect(await fetchStatus('/v2', { 'x-api-key': token })).toBe(404)
})

it('rejects a body over 64 MB, with or without Content-Length', async () => {
  const { url, token } = await startTestGateway()
  const declared = await sendRequest(url + PATH, { 'x-api-key': token, 'content-length': 65 * 2 ** 20 }, '{')
  expect(declared.statusCode).toBe(413)
  const headers = { 'x-api-key': token, 'transfer-encoding': 'chunked', connection: 'keep-alive' }
  expect((await sendRequest(url + PATH, headers, Buffer.alloc(65 * 2 ** 20))).statusCode).toBe(413)
})

it('pings an idle stream, and aborts the upstream request when the client disconnects', async () => {
  const { postRequest, server, getLabels } = await startTestGateway({ pingMs: 20, reply: () => ({ hang: true }) })
  const reader = (await postRequest(PATH, baseRequest)).body.getReader()
  expect(Buffer.from((await reader.read()).value).toString()).toContain(': ping')
  await expect.poll(() => server.requests.length).toBe(1)
  await reader.cancel()
  await server.requests[0].closed
  await expect.poll(getLabels).toMatchObject([{ outcome: 'stopped' }])
})

it('applies client backpressure to the upstream stream', async () => {
  const text = Array(400).fill('x'.repeat(100_000))
  const { url, token, calls } = await startTestGateway({ reply: () => ({ text }) })
  const response = await sendRequest(url + PATH, { 'x-api-key': token }, JSON.stringify(baseRequest))
  await sleep(1000)
  expect(calls.at(-1).status).toBe('running')
  await once(response.resume(), 'end')
  expect(calls.at(-1).status).toBe('completed')
})

it('exposes call counts as Prometheus metrics', async () => {
  const { postRequest, url, token } = await startTestGateway()
  await (await postRequest(PATH, baseRequest)).text()
  const text = await (await fetch(`${url}/metrics`, { headers: { 'x-api-key': token } })).text()
  expect(text).toContain(
    'turnout_calls_total{api="chat",route="auto",tier="efficient",model="box/small",status="completed",error=""} 1',
  )
  expect(text).toContain('turnout_calls_running 0')
})

it('marks turns left open by a crash as interrupted on startup', async () => {
  const { postRequest, app, getLabels } = await startTestGateway({
    reply: () => ({ toolCalls: [{ name: 'bash', arguments: {} }] }),
  })
  await (await postRequest(PATH, baseRequest)).text()
  expect(await getLabels()).toMatchObject([{ outcome: null }])
  await (await startGateway(app, { port: 0, token: 'other' })).close()
  expect(await getLabels()).toMatchObject([{ outcome: 'interrupted' }])
})
