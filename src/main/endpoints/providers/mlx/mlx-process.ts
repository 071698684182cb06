import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { totalmem } from 'node:os'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { type ContainedProcess, startContainedProcess } from '../../../platform/processes/contained-process.ts'
import { fetchOrThrow, ServerError } from '../../http-client.ts'
import { requireMlx } from './install.ts'
import type { CachedMlxModel } from './model-cache.ts'

/** Any other `model` value makes the server unload its model and try to load the named one. */
export const MLX_SERVED_MODEL_NAME = 'default_model'

/** Long enough to load the largest weights from a slow disk. */
const LOAD_TIMEOUT_MS = 15 * 60_000
const POLL_INTERVAL_MS = 100
/** Delay for reading the end of a traceback, which contains the error message. */
const OUTPUT_DRAIN_MS = 150
/** Limits the prompt cache, which is otherwise unbounded. */
const PROMPT_CACHE_MEMORY_FRACTION = 1 / 8
/** After this output the process keeps running and may report healthy, but it never completes a chat request. */
const THREAD_CRASH_PATTERN = /^Exception in thread|generation thread died/

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

function buildServerArgs({ directory, sampling }: CachedMlxModel, port: number): string[] {
  const values = {
    model: directory,
    host: '127.0.0.1',
    port,
    'allowed-origins': '',
    'prompt-cache-bytes': Math.floor(totalmem() * PROMPT_CACHE_MEMORY_FRACTION),
    // The server defaults to greedy decoding, which causes repetition in many models.
    temp: sampling.temperature ?? 0.7,
    'top-p': sampling.top_p ?? 1,
    'top-k': sampling.top_k ?? 0,
  }
  return Object.entries(values).map(([flag, value]) => `--${flag}=${value}`)
}

function buildServerEnv(): NodeJS.ProcessEnv {
  // On CPU, MLX compiles kernels with the system C++ compiler, which is often missing or fails.
  const cpuEnv = process.platform === 'linux' && { MLX_DISABLE_COMPILE: '1' }
  return { ...process.env, ...cpuEnv, HF_HUB_OFFLINE: '1', HF_HUB_DISABLE_TELEMETRY: '1', PYTHONUNBUFFERED: '1' }
}

/** One `mlx_lm.server` process. */
export class MlxProcess {
  url = ''
  readonly #exitController = new AbortController()
  #process: ContainedProcess | undefined
  #lastError = ''

  /** Aborted when the process can no longer serve requests. `reason` is the cause. */
  get exitSignal(): AbortSignal {
    return this.#exitController.signal
  }

  get pid(): number | null {
    return this.#process?.child.pid ?? null
  }

  /** Starts the process and resolves when `model` has generated one token. */
  async start(model: CachedMlxModel, onLine: (line: string) => void): Promise<void> {
    const port = await findFreePort()
    this.exitSignal.throwIfAborted()
    this.url = `http://127.0.0.1:${port}/v1`
    const options = { env: buildServerEnv(), cwd: model.directory }
    this.#process = startContainedProcess(requireMlx(), buildServerArgs(model, port), {
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    const { child } = this.#process
    child.once('error', (error) => this.#exitController.abort(error))
    child.once('exit', (code, signal) =>
      this.#reportExit(signal ? `it was terminated by ${signal}` : `it exited with code ${code}`),
    )
    for (const input of [child.stdout, child.stderr]) {
      if (!input) continue
      createInterface({ input }).on('line', (line) => {
        onLine(line)
        if (/^[\w.]*(?:Error|Exception): |: error: /.test(line)) this.#lastError = line
        if (THREAD_CRASH_PATTERN.test(line)) this.#reportExit('its generation thread died')
      })
    }
    await this.#waitUntilLoaded()
    this.#lastError = ''
  }

  async stop(): Promise<void> {
    this.#exitController.abort(new Error('it was unloaded'))
    await this.#process?.terminate()
  }

  #reportExit(reason: string): void {
    setTimeout(() => {
      const isOutdated = this.#lastError.includes('unrecognized arguments')
      const cause = isOutdated ? 'this mlx-lm is too old. Upgrade it with “pip install -U mlx-lm”' : this.#lastError
      this.#exitController.abort(new Error(cause ? `${reason}: ${cause}` : reason))
    }, OUTPUT_DRAIN_MS)
  }

  /**
   * Polls with a one-token completion, because the health route also responds before the model loads and after a failed
   * load.
   */
  async #waitUntilLoaded(): Promise<void> {
    const signal = AbortSignal.any([this.exitSignal, AbortSignal.timeout(LOAD_TIMEOUT_MS)])
    const body = JSON.stringify({
      model: MLX_SERVED_MODEL_NAME,
      messages: [{ role: 'user', content: 'Hi' }],
      max_tokens: 1,
    })
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body, signal }
    for (;;) {
      try {
        await (await fetchOrThrow(`${this.url}/chat/completions`, init)).json()
        return
      } catch (error) {
        await sleep(error instanceof ServerError ? 2 * OUTPUT_DRAIN_MS : POLL_INTERVAL_MS)
        signal.throwIfAborted()
        if (error instanceof ServerError) throw new Error(getErrorMessage(error))
      }
    }
  }
}
