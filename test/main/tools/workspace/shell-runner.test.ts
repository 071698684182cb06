import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { isProcessAlive } from '../../../../src/main/platform/processes/process-alive.ts'
import { openTestToolRegistry } from '../../../support/tool-registry.ts'

const SPAWN_DETACHED_COMMAND = `"${process.execPath}" -e "const c = child_process.spawn('sleep', ['30'], { detached: true, stdio: 'inherit' }); c.unref(); fs.writeFileSync('pid', String(c.pid))"`

describe.skipIf(process.platform === 'win32')('bash', () => {
  test('returns interleaved stdout and stderr with the exit code, and provides no stdin', async () => {
    const result = await openTestToolRegistry().runTool('bash', { command: 'cat; echo a >&2; echo b; exit 3' })
    expect(result).toEqual({ class: 'shell', outcome: 'error', exitCode: 3, content: 'a\nb\n[Exit code 3]' })
  })

  test('truncates the middle of long output', async () => {
    const { content, truncated } = await openTestToolRegistry().runTool('bash', { command: 'seq 900000' })
    expect(content).toMatch(/^1\n2\n.*cut to fit.*\n900000\n\[Exit code 0\]$/s)
    expect([truncated, content.length <= 2000]).toEqual([true, true])
  })

  test('excludes secrets from the environment', async () => {
    onTestFinished(() => void vi.unstubAllEnvs())
    for (const name of ['DGX', 'SERVER', 'TURNOUT_TOKEN', 'TURNOUT_HEADER_A_X_KEY', 'ELECTRON_X', 'PLAIN'])
      vi.stubEnv(name, name)
    const yaml =
      'endpoints: { a: { kind: ollama, api_key_env: DGX } }\nmcp_servers: { b: { command: b, env: [SERVER], enabled: false } }'
    const { content } = await openTestToolRegistry({}, yaml).runTool('bash', {
      command: 'echo $DGX $SERVER $TURNOUT_TOKEN $TURNOUT_HEADER_A_X_KEY $ELECTRON_X $PLAIN',
    })
    expect(content).toBe('PLAIN\n[Exit code 0]')
  })

  test.each([
    ['a normal exit', 'ok'],
    ['a timeout', 'error'],
    ['an abort', 'stopped'],
    ['closing the tool registry', 'stopped'],
  ])('terminates detached descendant processes after %s', async (cause, outcome) => {
    const { runTool, resolvePath, abortController, toolRegistry } = openTestToolRegistry()
    const command =
      cause === 'a normal exit' ? SPAWN_DETACHED_COMMAND : `trap '' TERM; ${SPAWN_DETACHED_COMMAND}; sleep 30`
    const call = runTool('bash', { command, timeout_ms: cause === 'a timeout' ? 3000 : null })
    const readPid = () => Number(readFileSync(resolvePath('pid'), 'utf8'))
    await vi.waitFor(() => expect(readPid()).toBeGreaterThan(0), 15_000)
    if (cause === 'an abort') abortController.abort()
    if (cause === 'closing the tool registry') await toolRegistry.close()
    expect((await call).outcome).toBe(outcome)
    await vi.waitFor(() => expect(isProcessAlive(readPid())).toBe(false), 5000)
  })
})
