import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { createScriptedDataPaths } from '../../support/app.ts'
import { runCli, startCli } from '../../support/cli.ts'
import { startHttpServer } from '../../support/http.ts'

async function startServeCommand(token) {
  const child = startCli((await createScriptedDataPaths()).dataPaths.directory, ['serve', '--port', '0'], {
    TURNOUT_TOKEN: token,
  })
  onTestFinished(() => void child.kill())
  const stdout = String((await once(child.stdout, 'data'))[0])
  const getStatus = async (path, key) =>
    (await fetch(/http:\S+/.exec(stdout)[0] + path, { headers: { authorization: `Bearer ${key}` } })).status
  return { child, stdout, getStatus }
}

test('uses TURNOUT_TOKEN without printing it, and exits with code 0 on SIGTERM', async () => {
  const { child, stdout, getStatus } = await startServeCommand('my-secret\r\n')
  expect(stdout).toMatch(/^Listening on http:\/\/127\.0\.0\.1:\d+\n$/)
  expect(await getStatus('/health', 'wrong')).toBe(200)
  expect([await getStatus('/v1/models', 'wrong'), await getStatus('/v1/models', 'my-secret')]).toEqual([401, 200])
  child.kill('SIGTERM')
  expect(await once(child, 'exit')).toEqual([0, null])
})

test('generates and prints a token when TURNOUT_TOKEN is empty', async () => {
  const { stdout, getStatus } = await startServeCommand('')
  expect(await getStatus('/v1/models', /Token: (\S+)/.exec(stdout)[1])).toBe(200)
})

test('reports a port that is in use or not a number', async () => {
  const { dataPaths } = await createScriptedDataPaths()
  const { port } = new URL(await startHttpServer((_, response) => response.end()))
  expect(await runCli(dataPaths.directory, ['serve', '--port', port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  })
  expect(await runCli(dataPaths.directory, ['serve', '--port', '80a'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"80a"'),
  })
})
