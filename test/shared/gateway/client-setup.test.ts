import { execFileSync } from 'node:child_process'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatClientSetup, getLargestContextWindow } from '../../../src/shared/gateway/client-setup.ts'

const values = { url: 'http://127.0.0.1:11480', token: 'secret', route: 'auto', window: 32_000, shell: 'posix' }

/** Runs the setup command in bash with `client` stubbed, and returns the values of `expression` inside the stub. */
function evaluateInShell(client, overrides, expression) {
  const script = `${client}() { printf '%s\\0' ${expression}; }\n${formatClientSetup(client, { ...values, ...overrides })}`
  return execFileSync('bash', ['-c', script], { encoding: 'utf8' }).split('\0').slice(0, -1)
}

test('passes any token and route to the client unchanged', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1 \'"$`\\\n*~#=é{},'), minLength: 1 })
  fc.assert(
    fc.property(text, text, (token, route) => {
      expect(evaluateInShell('claude', { token, route }, '"$ANTHROPIC_AUTH_TOKEN" "$ANTHROPIC_MODEL"')).toEqual([
        token,
        route,
      ])
      expect(evaluateInShell('codex', { token, route }, '"$TURNOUT_TOKEN" "$2"')).toEqual([token, route])
      const [config] = evaluateInShell('opencode', { route }, '"$OPENCODE_CONFIG_CONTENT"')
      expect(JSON.parse(config).provider.turnout.models[route].limit).toEqual({ context: 32_000, output: 8000 })
    }),
    { seed: 7, numRuns: 25 },
  )
})

test('quotes values for PowerShell', () => {
  expect(formatClientSetup('codex', { ...values, token: "it's $x", shell: 'powershell' })).toContain(
    "$env:TURNOUT_TOKEN = 'it''s $x'\ncodex --model auto `\n",
  )
})

test('uses the largest context window in the tiers, and omits the limit when it is unknown', () => {
  const models = [
    { name: 'org/small', window: 8000 },
    { name: 'big', window: 64_000 },
    { name: 'unused', window: 900_000 },
  ]
  const registryState = {
    endpoints: [{ name: 'dgx', models }],
    tiers: { efficient: ['dgx/org/small'], capable: ['gone/x', 'dgx/big'] },
  }
  expect(getLargestContextWindow(registryState, ['efficient', 'capable'])).toBe(64_000)
  expect(getLargestContextWindow(registryState, ['efficient'])).toBe(8000)
  expect(getLargestContextWindow({ ...registryState, endpoints: [] }, ['capable'])).toBeNull()
  expect(formatClientSetup('claude', { ...values, window: null })).not.toContain('MAX_CONTEXT')
})

test('finds the context window of an Ollama model configured without its tag', () => {
  const endpoints = [{ name: 'local', models: [{ name: 'qwen3:latest', window: 16_384 }] }]
  expect(getLargestContextWindow({ endpoints, tiers: { efficient: ['local/qwen3'] } }, ['efficient'])).toBe(16_384)
})
