import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createCertificateAuthority } from '../../support/certificate-authority.ts'
import { runCli } from '../../support/cli.ts'
import { startScriptedServer } from '../../support/scripted-server.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

// Only Linux supports a per-process CA store, through `SSL_CERT_FILE`.
test.runIf(process.platform === 'linux')('trusts a private CA once it is in the system store', async () => {
  const { ca, tls } = createCertificateAuthority()
  const server = await startScriptedServer({ kind: 'openai', models: ['coding'], tls })
  onTestFinished(() => server.close())
  const dataDirectory = createTempDirectory()
  writeFileSync(join(dataDirectory, 'settings.yaml'), `endpoints: { dgx: { kind: openai, url: "${server.url}" } }`)
  const untrustedResult = await runCli(dataDirectory, ['models', 'list'])
  expect(untrustedResult.stderr).toContain('can’t be trusted')
  const trustedResult = await runCli(dataDirectory, ['models', 'list'], { env: { SSL_CERT_FILE: ca } })
  expect(trustedResult.stdout).toContain('dgx/coding')
})
