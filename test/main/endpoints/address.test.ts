import { expect, test } from 'vitest'
import { toModelError } from '../../../src/main/endpoints/model-errors.ts'
import { computeNetworkFingerprint } from '../../../src/main/endpoints/network-fingerprint.ts'
import { normalizeOllamaUrl } from '../../../src/main/endpoints/providers/ollama/catalog.ts'
import { getLocalOllamaUrl } from '../../../src/main/endpoints/providers/ollama/local-paths.ts'
import { normalizeOpenAiUrl } from '../../../src/main/endpoints/providers/openai/catalog.ts'
import { getEffectiveZone } from '../../../src/main/endpoints/zone.ts'
import { openTestRegistry } from '../../support/endpoint-registry.ts'

test.each([
  [undefined, 'http://127.0.0.1:11434'],
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [':9000', 'http://127.0.0.1:9000'],
  [' "box" ', 'http://box:11434'],
  ['box:80', 'http://box'],
  ['[::1]', 'http://[::1]:11434'],
  ['::', 'http://[::1]:11434'],
  ['https://box/ollama/', 'https://box/ollama'],
])('OLLAMA_HOST=%s resolves to %s', (OLLAMA_HOST, url) => expect(getLocalOllamaUrl({ OLLAMA_HOST })).toBe(url))

test.each([
  [' spark.local ', 'http://spark.local:8000/v1'],
  ['10.0.0.2:30000/', 'http://10.0.0.2:30000/v1'],
  ['http://0.0.0.0:8000/v1/chat/completions', 'http://127.0.0.1:8000/v1'],
  ['HTTP://Spark:8000/v1/models/', 'http://spark:8000/v1'],
  ['models.example.org/api', 'https://models.example.org/api/v1'],
  ['https://example.org/v1beta/openai/', 'https://example.org/v1beta/openai'],
])('normalizes %s to %s', (input, url) => expect(normalizeOpenAiUrl(input)).toBe(url))

test.each(['spark', 'spark:11434/v1/', 'http://spark:11434/api/chat'])(
  'normalizes %s to the Ollama base URL',
  (input) => {
    expect(normalizeOllamaUrl(input)).toBe('http://spark:11434')
  },
)

test.each(['', 'two words', 'ftp://box', 'http://me:secret@box'])('rejects the invalid address “%s”', (input) => {
  expect(() => normalizeOpenAiUrl(input)).toThrow(/address/)
})

test.each([
  ['ollama', undefined, 'http://localhost:1', null, 'device'],
  ['ollama', undefined, 'http://127.0.0.1.example.org', null, 'cloud'],
  ['openai', undefined, 'http://127.0.0.1:1', null, 'cloud'],
  ['openai', 'campus', 'http://[::1]:1', null, 'campus'],
  ['openai', 'campus', 'https://spark.local', null, 'campus'],
  ['openai', 'campus', 'http://spark.local', 'home', 'campus'],
  ['openai', 'campus', 'http://spark.local', 'café', 'cloud'],
  ['openai', 'campus', 'http://spark.local', null, 'cloud'],
] as const)(
  'kind %s with zone %s at %s on network %s has effective zone %s',
  (kind, zone, url, network, expectedZone) => {
    const { capabilities } = openTestRegistry({}).registry.providers[kind]
    const settings = { kind, zone, networks: ['home'] }
    expect(getEffectiveZone({ settings, url, capabilities }, network)).toBe(expectedZone)
  },
)

test.each([
  '10.0.0.11 0x1 0x2 99:99:99:99:99:99 * eth0\n10.0.0.1 0x1 0x2 a4:2b:b0:11:22:33 * eth0',
  '? (10.0.0.1) at a4:2b:b0:1:22:33 on en0 ifscope [ethernet]',
  'Interface: 10.0.0.5 --- 0x7\r\n  10.0.0.1    a4-2b-b0-11-22-33   dynamic\r\n',
])('a different router MAC address changes the fingerprint: %j', (arpTable) => {
  expect(computeNetworkFingerprint('10.0.0.1', arpTable)).toMatch(/^net-/)
  expect(computeNetworkFingerprint('10.0.0.1', arpTable.replace('a4', 'b4'))).not.toBe(
    computeNetworkFingerprint('10.0.0.1', arpTable),
  )
})

test('an unresolved ARP entry yields a null fingerprint', () => {
  expect(computeNetworkFingerprint('10.0.0.1', '10.0.0.1 0x1 0x0 00:00:00:00:00:00 * eth0')).toBeNull()
})

test.each([
  ['ENOTFOUND', 'dns'],
  ['EHOSTUNREACH', 'no_route'],
  ['DEPTH_ZERO_SELF_SIGNED_CERT', 'tls'],
])('maps error code %s to connection error kind %s', (code, kind) => {
  const error = new TypeError('fetch failed', { cause: Object.assign(new Error(code), { code }) })
  expect(toModelError(error, { url: 'http://spark.local', headers: {} })).toMatchObject({ kind })
})
