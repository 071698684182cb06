import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import { createDispatch } from '../../src/main/dispatch/dispatch.ts'
import type { Call, DispatchEvent, UsageRecord } from '../../src/main/dispatch/types.ts'
import { EndpointRegistry, type EndpointRegistryOptions } from '../../src/main/endpoints/endpoint-registry.ts'
import { type Keychain, SecretStore } from '../../src/main/settings/secret-store.ts'
import { SettingsFile } from '../../src/main/settings/settings-file.ts'
import { type ScriptedOptions, type ScriptedServer, startScriptedServer } from './scripted-server.ts'
import { createTempDirectory } from './temp-directory.ts'

/** Short health probe timings, for tests of unresponsive endpoints. */
export const FAST_PROBE_TIMING = { pollIntervalMs: 20, probeTimeoutMs: 700 }

/** Starts a scripted server that closes when the test finishes. */
export async function startTestServer(options: ScriptedOptions) {
  const server = await startScriptedServer(options)
  onTestFinished(server.close)
  return server
}

export const toEndpointSettings = ({ kind, url }: ScriptedServer, overrides = {}) => ({ kind, url, ...overrides })

export function createMemoryKeychain(store = new Map<string, string>()): Keychain {
  return async (request) => {
    if (request.action === 'set') store.set(request.account, request.secret)
    if (request.action === 'delete') store.delete(request.account)
    return store.get(request.account) ?? null
  }
}

/** Creates a real settings file, endpoint registry and dispatcher. The registry closes when the test finishes. */
export function openTestRegistry(settingsData: object, options: Partial<EndpointRegistryOptions> = {}) {
  const path = join(createTempDirectory(), 'settings.yaml')
  writeFileSync(path, stringify(settingsData))
  const settings = new SettingsFile(path)
  const secrets = new SecretStore(createMemoryKeychain())
  const log = { info() {}, warn() {} }
  const timing = { pollIntervalMs: 1500, probeTimeoutMs: 20_000 }
  const registry = new EndpointRegistry({
    settings,
    secrets,
    log,
    timing,
    startServer: async () => false,
    getNetworkFingerprint: async () => null,
    ...options,
  })
  onTestFinished(() => registry.close())
  const usage: UsageRecord[] = []
  const events: DispatchEvent[] = []
  const dispatch = createDispatch({ registry, settings, recordUsage: (record) => usage.push(record) })
  const sendRequest = (call: Partial<Call> = {}) =>
    dispatch.send({
      purpose: 'reply',
      target: { tier: 'efficient', pinned: false },
      request: { messages: [{ role: 'user', content: 'Hi' }] },
      maxZone: 'cloud',
      conversationId: null,
      sessionId: null,
      signal: new AbortController().signal,
      onEvent: (event) => events.push(event),
      ...call,
    })
  return { settings, secrets, registry, dispatch, sendRequest, usage, events }
}
