import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createScriptedDataPaths } from '../../support/app.ts'
import { runCli } from '../../support/cli.ts'
import { createPdf } from '../../support/pdf.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

/** Uses an empty Hugging Face cache and a server without models, so the command runs without a classifier. */
const createOfflineOptions = (server) => ({
  env: { HF_HOME: createTempDirectory(), HF_HUB_CACHE: createTempDirectory(), HF_ENDPOINT: server.url },
})

test('chat sends every attachment, and sends no request if a file is missing', async () => {
  const { dataPaths, server } = await createScriptedDataPaths({ settings: { multi_role_router: { auto: false } } })
  const [notes, report, missing] = ['メモ.txt', 'report.pdf', 'gone.txt'].map((name) => join(dataPaths.directory, name))
  writeFileSync(notes, '\uFEFFone\r\ntwo')
  writeFileSync(report, createPdf('Sales rose'))
  const runChat = (secondPath) =>
    runCli(
      dataPaths.directory,
      ['chat', '--attach', notes, 'Compare', '--attach', secondPath],
      createOfflineOptions(server),
    )

  expect(await runChat(missing)).toMatchObject({ code: 1, stderr: expect.stringMatching(/gone.txt.*no such file/) })
  expect(server.requests).toEqual([])
  expect((await runChat(report)).code).toBe(0)
  expect(server.requests.at(-1).text).toMatch(/^<file name="メモ.txt">\none\ntwo\n.*Sales rose.*Compare$/s)
})
