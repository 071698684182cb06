import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { LazyWorker } from '../../../../src/main/platform/workers/lazy-worker.ts'
import { WorkerClient } from '../../../../src/main/platform/workers/worker-client.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const FIXTURE_URL = new URL('./fixture.worker.ts', import.meta.url)

function createLazyWorker(idleTimeoutMs = Number.POSITIVE_INFINITY) {
  const startedWorkers = []
  const lazyWorker = new LazyWorker(() => {
    startedWorkers.push(new WorkerClient(FIXTURE_URL))
    return startedWorkers.at(-1)
  }, idleTimeoutMs)
  onTestFinished(() => lazyWorker.terminate())
  const callFunction = (name, ...args) => lazyWorker.callWorker(({ remote }) => remote[name](...args))
  return { lazyWorker, startedWorkers, callFunction }
}

test('starts one worker on the first call, and another after a crash', async () => {
  const { startedWorkers, callFunction } = createLazyWorker()
  expect(startedWorkers).toHaveLength(0)
  expect(await Promise.all([callFunction('countCalls'), callFunction('countCalls')])).toEqual([1, 2])
  await sleep(20)
  expect(await callFunction('countCalls')).toBe(3)
  await expect(callFunction('exitThread', 1)).rejects.toThrow('exited with code 1')
  expect(await callFunction('countCalls')).toBe(1)
  expect(startedWorkers).toHaveLength(2)
})

test('terminates an idle worker after `idleTimeoutMs`, and restarts it on the next call', async () => {
  const { startedWorkers, callFunction } = createLazyWorker(10)
  await callFunction('countCalls')
  await startedWorkers[0].exited
  expect(await callFunction('countCalls')).toBe(1)
})

test('keeps a worker with a pending call past `idleTimeoutMs`, until `terminate` rejects the call', async () => {
  const { lazyWorker, callFunction } = createLazyWorker(10)
  await callFunction('countCalls')
  const pendingCall = callFunction('waitForever')
  await callFunction('countCalls')
  await sleep(50)
  expect(await callFunction('countCalls')).toBe(3)
  expect(lazyWorker.isIdle).toBe(false)
  await Promise.all([expect(pendingCall).rejects.toThrow('was terminated'), lazyWorker.terminate()])
  expect(lazyWorker.isIdle).toBe(true)
})

test('keeps the process alive during a call, but not while idle', async () => {
  const getModuleUrl = (name) => new URL(`../../../../src/main/platform/workers/${name}.ts`, import.meta.url)
  const script = join(createTempDirectory(), 'script.mjs')
  writeFileSync(
    script,
    `import { LazyWorker } from '${getModuleUrl('lazy-worker')}'
    import { WorkerClient } from '${getModuleUrl('worker-client')}'
    const lazyWorker = new LazyWorker(() => new WorkerClient(new URL('${FIXTURE_URL}')), 3_600_000)
    const countCalls = () => lazyWorker.callWorker(({ remote }) => remote.countCalls())
    console.log(JSON.stringify([await countCalls(), await countCalls()]))`,
  )
  const { stdout } = await promisify(execFile)(process.execPath, [script], { timeout: 25_000 })
  expect(JSON.parse(stdout)).toEqual([1, 2])
})
