import { expect, onTestFinished, test, vi } from 'vitest'
import { WorkerClient } from '../../../../src/main/platform/workers/worker-client.ts'

function startWorker(options = {}) {
  const worker = new WorkerClient(new URL('./fixture.worker.ts', import.meta.url), options)
  onTestFinished(() => worker.terminate())
  return worker
}

test('a worker function calls a host function and receives its result or error', async () => {
  const transformValue = (value) => (value > 0 ? value * 2 : Promise.reject(new Error(`${value} is not positive`)))
  const { remote } = startWorker({ hostFunctions: { transformValue } })
  expect(await Promise.all([remote.callHost(1), remote.callHost(2)])).toEqual([2, 4])
  await expect(remote.callHost(0)).rejects.toThrow('0 is not positive')
})

test('any thrown value rejects the call with its message, and the worker keeps its state', async () => {
  const { remote } = startWorker()
  await remote.countCalls()
  await expect(remote.runInvalidSql()).rejects.toEqual(new Error('no such table: missing_table'))
  await expect(remote.throwValue('a string')).rejects.toEqual(new Error('a string'))
  await expect(remote.throwValue(undefined)).rejects.toEqual(new Error('undefined'))
  expect(await remote.countCalls()).toBe(2)
})

test.each([
  ['throwUncaught', 'uncaught', {}, 'uncaught'],
  ['exitThread', 3, {}, 'Worker "fixture.worker.ts" exited with code 3.'],
  ['exhaustHeap', null, { resourceLimits: { maxOldGenerationSizeMb: 64 } }, 'memory limit'],
  ['countCalls', null, { workerData: { loadError: 'failed to load' } }, 'failed to load'],
])('a crash during %s rejects pending and later calls, and is reported once', async (name, input, options, message) => {
  const onCrash = vi.fn()
  const worker = startWorker({ ...options, onCrash })
  const calls = [worker.remote.waitForever(), worker.remote[name](input)]
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow(message)))
  await worker.exited
  await expect(worker.remote.countCalls()).rejects.toThrow(message)
  expect(worker.isTerminated).toBe(true)
  expect(onCrash.mock.calls).toEqual([[expect.objectContaining({ message: expect.stringContaining(message) })]])
})

test('`onCrash` can replace the error that pending calls reject with', async () => {
  const worker = startWorker({ onCrash: ({ exitCode }) => worker.terminate(new Error(`replaced ${exitCode}`)) })
  await expect(worker.remote.exitThread(3)).rejects.toThrow('replaced 3')
})

test('`terminate` rejects pending calls with its reason, and is not reported as a crash', async () => {
  const onCrash = vi.fn()
  const worker = startWorker({ onCrash })
  const reason = new Error('closing')
  await Promise.all([expect(worker.remote.waitForever()).rejects.toBe(reason), worker.terminate(reason)])
  expect(onCrash).not.toHaveBeenCalled()
})

test('`terminateOnTimeout` terminates the worker only if the call is still pending', async () => {
  const worker = startWorker()
  expect(await worker.terminateOnTimeout(Promise.resolve('done'), 1, 'first timeout')).toBe('done')
  expect(await worker.remote.countCalls()).toBe(1)
  await expect(worker.terminateOnTimeout(worker.remote.loopForever(), 20, 'second timeout')).rejects.toThrow('second')
  await worker.exited
})
