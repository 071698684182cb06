import { expect, onTestFinished, test, vi } from 'vitest'
import { GatewayController } from '../../../src/main/gateway/gateway-controller.ts'
import { SecretStore } from '../../../src/main/settings/secret-store.ts'
import { startTestApp } from '../../support/app.ts'

function createKeychain(entries) {
  return async ({ action, account, secret }) => {
    if (action === 'set') entries.set(account, secret)
    return entries.get(account) ?? null
  }
}

async function startController(keychain) {
  const { app } = await startTestApp({ settings: { gateway: { enabled: true, port: 0 } } })
  const controller = new GatewayController({ ...app, secrets: new SecretStore(keychain) })
  onTestFinished(() => controller.close())
  await vi.waitUntil(() => controller.state.status === 'on', 20_000)
  return controller
}

const fetchStatus = async ({ state }, token) =>
  (await fetch(`${state.url}/v1/models`, { headers: { authorization: `Bearer ${token}` } })).status

test('persists the token across launches, and rejects the old token after regeneration', async () => {
  const keychain = createKeychain(new Map())
  const { token } = (await startController(keychain)).state
  const controller = await startController(keychain)
  expect(controller.state).toMatchObject({ token, isPersisted: true })
  await controller.regenerateToken()
  expect([await fetchStatus(controller, token), await fetchStatus(controller, controller.state.token)]).toEqual([
    401, 200,
  ])
  expect((await startController(keychain)).state.token).toBe(controller.state.token)
})

test('uses a valid token with `isPersisted` false when the keychain is unavailable', async () => {
  const controller = await startController(() => Promise.reject(new Error('No keychain')))
  expect(controller.state.isPersisted).toBe(false)
  expect(await fetchStatus(controller, controller.state.token)).toBe(200)
})

test('keeps the stored token when the keychain unlocks after startup', async () => {
  const keychain = createKeychain(new Map([['gateway token', 'held-by-clients']]))
  const unlocked = Promise.withResolvers()
  const controller = await startController(async (request) => {
    if (request.action === 'set') setImmediate(unlocked.resolve)
    await unlocked.promise
    return keychain(request)
  })
  expect(controller.state).toMatchObject({ token: 'held-by-clients', isPersisted: true })
})
