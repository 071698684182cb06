import { expect, test, vi } from 'vitest'
import { SecretStore } from '../../../src/main/settings/secret-store.ts'
import { createMemoryKeychain } from '../../support/endpoint-registry.ts'

test('a key persists across instances and is scoped to its origin', async () => {
  const keychain = createMemoryKeychain()
  expect(await new SecretStore(keychain).set('dgx', 'https://spark:8000/v1', 'key')).toBe(true)
  const reopenedStore = new SecretStore(keychain)
  expect(await reopenedStore.get('dgx', 'https://spark:8000/other')).toBe('key')
  for (const url of ['http://spark:8000', 'https://spark:8001', 'https://other:8000']) {
    expect(await reopenedStore.get('dgx', url)).toBeNull()
  }
})

test('stores a key in memory when no keychain is available', async () => {
  const secrets = new SecretStore(() => Promise.reject(new Error('none')))
  expect(await secrets.get('dgx', 'http://spark')).toBeNull()
  expect(await secrets.set('dgx', 'http://spark', 'key')).toBe(false)
  expect(await secrets.get('dgx', 'http://spark')).toBe('key')
})

test('a read from a locked keychain times out, and returns the key after unlock', async () => {
  const unlock = Promise.withResolvers<string>()
  const secrets = new SecretStore(() => unlock.promise)
  expect(await secrets.get('dgx', 'http://spark')).toBeNull()
  unlock.resolve('key')
  await vi.waitFor(async () => expect(await secrets.get('dgx', 'http://spark')).toBe('key'))
})
