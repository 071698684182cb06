import { expect, test } from 'vitest'
import { runDoctorCommand } from '../../../src/main/cli/doctor.ts'
import { openTestRegistry, startTestServer, toEndpointSettings } from '../../support/endpoint-registry.ts'

async function runDoctor(settings: object, json = false) {
  let text = ''
  const ok = await runDoctorCommand(openTestRegistry(settings), { json }, { write: (chunk) => (text += chunk) })
  return { ok, text }
}

test('succeeds when one model is available', async () => {
  const { ok, text } = await runDoctor(
    { endpoints: { local: toEndpointSettings(await startTestServer({ kind: 'ollama' })) } },
    true,
  )
  expect([ok, JSON.parse(text).ok]).toEqual([true, true])
})

test('reports every failed check even when a model is available', async () => {
  const [local, dgx, stoppedServer] = await Promise.all([
    startTestServer({ kind: 'ollama' }),
    startTestServer({ kind: 'openai', key: 'k' }),
    startTestServer({ kind: 'openai' }),
  ])
  await stoppedServer.close()
  const { ok, text } = await runDoctor({
    endpoints: {
      local: toEndpointSettings(local),
      dgx: toEndpointSettings(dgx),
      stopped: toEndpointSettings(stoppedServer),
    },
    tiers: { efficient: { models: ['local/model', 'local/gone', 'dgx/model', 'typo/model'] } },
  })
  expect(ok).toBe(false)
  for (const line of [
    /fault +endpoint stopped .*refused/,
    /local\/gone: .*no chat model/,
    /dgx\/model: .*needs a key/,
    /no endpoint named typo/,
    /ok +chat/,
  ]) {
    expect(text).toMatch(line)
  }
})

test('reports invalid settings with the line number and key', async () => {
  expect(await runDoctor({ teirs: {} })).toEqual({ ok: false, text: expect.stringMatching(/line 1: teirs/) })
})
