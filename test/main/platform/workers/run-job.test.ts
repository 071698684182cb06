import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough, Writable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { runJob } from '../../../../src/main/platform/workers/run-job.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const FIXTURE_URL = new URL('./fixture-job.worker.ts', import.meta.url)

test('a synchronous job reports progress, and runs its cleanup when it is aborted', async () => {
  const cleanupFile = join(createTempDirectory(), 'cleanup.txt')
  const controller = new AbortController()
  const jobOptions = { signal: controller.signal, onProgress: (progress) => controller.abort(new Error(progress)) }
  const job = runJob(FIXTURE_URL, { operation: 'loopUntilAborted', cleanupFile }, jobOptions)
  await expect(job).rejects.toThrow('running')
  expect(readFileSync(cleanupFile, 'utf8')).toBe('cleaned up')
})

test('pipes all output to `stdout` and returns the result', async () => {
  const stdout = new PassThrough()
  const job = runJob(FIXTURE_URL, { operation: 'writeLines', lineCount: 20_000 }, {}, { stdout })
  const [result, output] = await Promise.all([job, text(stdout)])
  expect(result).toBe(20_000)
  expect(output).toBe(Array.from({ length: 20_000 }, (_, index) => `${index}\n`).join(''))
})

test('rejects with the error of a failed `stdout` consumer instead of blocking', async () => {
  const stdout = new Writable({ write: (_chunk, _encoding, callback) => callback(new Error('consumer closed')) })
  const job = runJob(FIXTURE_URL, { operation: 'writeLines', lineCount: Number.POSITIVE_INFINITY }, {}, { stdout })
  await expect(job).rejects.toThrow('consumer closed')
})

test('rejects if the operation throws or can never settle', async () => {
  await expect(runJob(FIXTURE_URL, { operation: 'throwError', message: 'failed' }, {})).rejects.toThrow('failed')
  await expect(runJob(FIXTURE_URL, { operation: 'waitForever' }, {})).rejects.toThrow('exited with code')
})
