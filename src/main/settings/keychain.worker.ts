import { Entry } from '@napi-rs/keyring'
import { serveWorker } from '../platform/workers/serve-worker.ts'
import type { KeychainRequest, KeychainWorkerFunctions } from './secret-store.ts'

function handleRequest(request: KeychainRequest): string | null {
  // Require Secret Service on Linux: the keyutils fallback would report success but discard the secret at logout.
  const entry = new Entry('Turnout', request.account, { linux: { store: 'secret-service' } })
  if (request.action === 'set') entry.setPassword(request.secret)
  if (request.action === 'delete') entry.deletePassword()
  return request.action === 'get' ? (entry.getPassword() ?? null) : null
}

serveWorker({ handleRequest } satisfies KeychainWorkerFunctions)
