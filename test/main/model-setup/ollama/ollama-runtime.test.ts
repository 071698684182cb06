import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { OllamaRuntime } from '../../../../src/main/model-setup/ollama/ollama-runtime.ts'
import { startHttpServer } from '../../../support/http.ts'
import { findFreePort } from '../../../support/ollama.ts'
import { createStoppedOllamaEnvironment, isUrlReachable } from '../../../support/ollama-env.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

afterEach(() => void vi.unstubAllEnvs())

async function stubOllamaEnv(overrides = {}) {
  const { url, env } = await createStoppedOllamaEnvironment()
  for (const [name, value] of Object.entries({ ...env, HOME: createTempDirectory(), ...overrides }))
    vi.stubEnv(name, value)
  return url
}

function createRuntime() {
  const runtime = new OllamaRuntime({ dataDirectory: createTempDirectory(), log: { info() {}, warn() {} } })
  onTestFinished(() => runtime.close())
  return runtime
}

async function startInChildProcess(url: string) {
  const module = new URL('../../../../src/main/model-setup/ollama/ollama-runtime.ts', import.meta.url).href
  const script = `const { OllamaRuntime } = await import(process.argv[1])
    const runtime = new OllamaRuntime({ dataDirectory: process.argv[2], log: { info() {}, warn() {} } })
    console.log(await runtime.ensureRunning(process.argv[3]))
    process.stdin.resume()`
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, module, createTempDirectory(), url])
  onTestFinished(() => void child.kill())
  expect(String(await once(child.stdout, 'data'))).toContain('true')
  return child
}

const waitUntilStopped = (url: string) => expect.poll(() => isUrlReachable(url), { timeout: 30_000 }).toBe(false)

test('starts the installed Ollama with cloud disabled, and stops it on close', async () => {
  const url = await stubOllamaEnv()
  const runtime = createRuntime()
  expect(await Promise.all([runtime.ensureRunning(url), runtime.ensureRunning(url)])).toEqual([true, true])
  expect(await (await fetch(`${url}/api/status`)).json()).toMatchObject({ cloud: { disabled: true } })
  await runtime.close()
  expect(await isUrlReachable(url)).toBe(false)
})

test('stops the server when its parent process receives SIGKILL', async () => {
  const url = await stubOllamaEnv()
  const childProcess = await startInChildProcess(url)
  childProcess.kill('SIGKILL')
  await waitUntilStopped(url)
})

test('keeps the server running after its parent exits while another client is registered', async () => {
  const url = await stubOllamaEnv()
  const childProcess = await startInChildProcess(url)
  const otherRuntime = createRuntime()
  childProcess.kill('SIGKILL')
  await sleep(1000)
  expect(await isUrlReachable(url)).toBe(true)
  await otherRuntime.close()
  await waitUntilStopped(url)
})

test('does not stop an external Ollama, and starts no server at another URL', async () => {
  const url = await startHttpServer((_, response) => response.end('{"version":"0.24.0"}'))
  await stubOllamaEnv({ OLLAMA_HOST: url })
  const runtime = createRuntime()
  expect(await runtime.ensureRunning(url)).toBe(true)
  expect(await runtime.ensureRunning(`http://127.0.0.1:${await findFreePort()}`)).toBe(false)
  await runtime.close()
  expect(await isUrlReachable(url)).toBe(true)
})

test("reports Ollama's error message when startup fails", async () => {
  const url = await stubOllamaEnv()
  const portBlocker = createServer((socket) => socket.destroy()).listen(Number(new URL(url).port), '127.0.0.1')
  onTestFinished(() => void portBlocker.close())
  const runtime = createRuntime()
  expect(await runtime.ensureRunning(url)).toBe(false)
  expect(runtime.errorMessage).toMatch(/didn't start.*bind/)
})

test('does not restart a stopped server until `allowStart` is called', async () => {
  const url = await stubOllamaEnv()
  const runtime = createRuntime()
  await runtime.ensureRunning(url)
  expect(runtime.isManaged).toBe(true)
  await runtime.stop()
  expect([await runtime.ensureRunning(url), await isUrlReachable(url)]).toEqual([false, false])
  runtime.allowStart()
  expect(await runtime.ensureRunning(url)).toBe(true)
})

test('`stop` rejects for an unmanaged server and for one with another client', async () => {
  const url = await stubOllamaEnv()
  const runtime = createRuntime()
  await expect(runtime.stop()).rejects.toThrow(/didn't start this Ollama/)
  await startInChildProcess(url)
  await expect(runtime.stop()).rejects.toThrow(/Another Turnout process/)
  expect(await isUrlReachable(url)).toBe(true)
})
