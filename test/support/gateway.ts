import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { startGateway } from '../../src/main/gateway/server.ts'
import { createScriptedDataPaths, openTestApp } from './app.ts'
import { readAllLabels } from './labels.ts'

/** Starts a gateway on a test app and a scripted server. `options` are passed to `createScriptedDataPaths`. */
export async function startTestGateway({ pingMs = undefined, ...options } = {}) {
  const { dataPaths, server } = await createScriptedDataPaths(options)
  const { app, warnings } = openTestApp(dataPaths)
  const token = 'test-token'
  const gateway = await startGateway(app, { port: 0, token, pingMs })
  onTestFinished(() => gateway.close())
  const calls = []
  gateway.calls.subscribe((call) => calls.push(call))
  return {
    app,
    dataPaths,
    server,
    gateway,
    url: gateway.url,
    token,
    calls,
    warnings,
    /** Waits 60 ms for the pending label batch to be flushed. */
    getLabels: () => sleep(60).then(() => readAllLabels(app.store.database)),
    /** A string `body` is sent verbatim; other values are JSON-encoded. */
    postRequest: (path, body, headers = {}) =>
      fetch(gateway.url + path, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
  }
}
