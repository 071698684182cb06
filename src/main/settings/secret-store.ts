import { WorkerClient } from '../platform/workers/worker-client.ts'
import { withTimeout } from '../util/timing.ts'

export type KeychainRequest = { account: string } & ({ action: 'get' | 'delete' } | { action: 'set'; secret: string })

/** Resolves a `get` request to the secret, or null if none is stored. Rejects if no keychain is available. */
export type Keychain = (request: KeychainRequest) => Promise<string | null>

export interface KeychainWorkerFunctions {
  handleRequest(request: KeychainRequest): string | null
}

/** A locked keychain blocks until the user unlocks it, so reads time out to avoid blocking model requests. */
const READ_TIMEOUT_MS = 2000
const WRITE_TIMEOUT_MS = 30_000

/** Runs `request` in a worker thread, because even constructing an `Entry` makes a blocking system call. */
async function callSystemKeychain(request: KeychainRequest): Promise<string | null> {
  const worker = new WorkerClient<KeychainWorkerFunctions>(new URL('./keychain.worker.ts', import.meta.url))
  // A call that waits for a locked keychain must not keep the process alive.
  worker.thread.unref()
  try {
    return await worker.remote.handleRequest(request)
  } finally {
    void worker.terminate()
  }
}

/** The account name includes the origin of `url`, so a stored key is never sent to a different origin. */
function getAccountName(endpoint: string, url: string, header?: string): string {
  return `${endpoint} ${new URL(url).origin}${header ? ` ${header.toLowerCase()}` : ''}`
}

/** Stores endpoint API keys and MCP server secrets in the system keychain, or in memory if no keychain is available. */
export class SecretStore {
  readonly #keychain: Keychain
  readonly #cache = new Map<string, Promise<string | null>>()

  constructor(keychain: Keychain = callSystemKeychain) {
    this.#keychain = keychain
  }

  /** Returns the API key of `endpoint`, or the value of its custom `header` if specified. */
  get(endpoint: string, url: string, header?: string): Promise<string | null> {
    return this.readSecret(getAccountName(endpoint, url, header))
  }

  readSecret(account: string): Promise<string | null> {
    const cached = this.#cache.get(account)
    if (cached) return cached
    const pendingRead = this.#keychain({ action: 'get', account })
    const readWithTimeout = withTimeout(READ_TIMEOUT_MS, pendingRead).then(
      (secret) => secret ?? null,
      () => null,
    )
    this.#cache.set(account, readWithTimeout)
    // Cache a result that arrives after the timeout, unless the entry has been overwritten since.
    pendingRead.then(
      () => this.#cache.get(account) === readWithTimeout && this.#cache.set(account, pendingRead),
      () => {},
    )
    return readWithTimeout
  }

  /** Resolves to true if `secret` was persisted to the keychain, false if it is only cached in memory. */
  set(endpoint: string, url: string, secret: string, header?: string): Promise<boolean> {
    return this.writeSecret(getAccountName(endpoint, url, header), secret)
  }

  async delete(endpoint: string, url: string, header?: string): Promise<void> {
    await this.writeSecret(getAccountName(endpoint, url, header), null)
  }

  /**
   * Stores `secret` under `account`, or deletes the entry if `secret` is null. Resolves to true if the change was
   * persisted.
   */
  writeSecret(account: string, secret: string | null): Promise<boolean> {
    this.#cache.set(account, Promise.resolve(secret))
    const request: KeychainRequest =
      secret === null ? { action: 'delete', account } : { action: 'set', account, secret }
    const pendingWrite = this.#keychain(request).then(() => true)
    return withTimeout(WRITE_TIMEOUT_MS, pendingWrite).then(Boolean, () => false)
  }
}
