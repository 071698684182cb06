import { once } from 'node:events'
import { createSecureServer } from 'node:http2'
import { expect, onTestFinished, test } from 'vitest'
import { readCaCertificates } from '../../../src/main/endpoints/ca-certificates.ts'
import { createDispatcher, fetchOrThrow, postJson } from '../../../src/main/endpoints/http-client.ts'
import { createCertificateAuthority } from '../../support/certificate-authority.ts'

test('uses HTTP/1.1 with a server that prefers HTTP/2', async () => {
  const { ca, tls } = createCertificateAuthority()
  const server = createSecureServer({ ...tls, allowHTTP1: true }, (request, response) =>
    response.end(request.httpVersion),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const dispatcher = await createDispatcher({ ca: await readCaCertificates(ca) })
  onTestFinished(async () => {
    await dispatcher.destroy()
    server.close()
  })
  const url = `https://127.0.0.1:${server.address().port}`
  const connection = { url, headers: {}, signal: new AbortController().signal, dispatcher }
  expect(await (await fetchOrThrow(url, { dispatcher })).text()).toBe('1.1')
  expect(await (await postJson(connection, '/', '{}')).body.text()).toBe('1.1')
})
