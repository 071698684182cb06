import { once } from 'node:events'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { type ChatChunk, ModelError } from '../../../llm/chat-types.ts'
import { withTimeout } from '../../../util/timing.ts'
import { ServerError } from '../../http-client.ts'
import { streamOpenAi } from '../openai/stream.ts'
import type { Provider } from '../provider.ts'
import { DEFAULT_MLX_CONTEXT_WINDOW } from './catalog.ts'
import { MLX_SERVED_MODEL_NAME } from './mlx-process.ts'
import type { MlxServerPool } from './mlx-server-pool.ts'
import { requireCachedModel } from './model-cache.ts'
import { acquireModelLease } from './model-lease.ts'
import { clampMaxTokens, toMlxRequest } from './request.ts'

/** Time to wait for the process exit reason, which arrives shortly after the connection error. */
const EXIT_REASON_TIMEOUT_MS = 500

/**
 * Wraps `streamOpenAi` with what `mlx_lm.server` does not provide: model loading, context window enforcement and crash
 * reporting.
 */
export function createMlxStream(servers: MlxServerPool): Provider['streamChat'] {
  return async function* (connection, model, original, settings): AsyncGenerator<ChatChunk> {
    const cachedModel = await requireCachedModel(model.name)
    const limits = { window: model.window ?? DEFAULT_MLX_CONTEXT_WINDOW, template: cachedModel.template }
    const request = await clampMaxTokens(toMlxRequest(original), limits, (prompt) =>
      servers.tokenCounter.countTokens(cachedModel.directory, prompt, connection.signal).catch((error) => {
        throw new ModelError('server', `Counting the prompt’s tokens failed: ${getErrorMessage(error)}.`)
      }),
    )
    for (let attempt = 1; ; attempt++) {
      const { process, release } = await acquireModelLease(servers, settings, cachedModel, connection.signal)
      const { url, exitSignal } = process
      const signal = AbortSignal.any([connection.signal, exitSignal])
      let hasOutput = false
      try {
        const chunks = streamOpenAi({ ...connection, url, signal }, { ...model, name: MLX_SERVED_MODEL_NAME }, request)
        for await (const chunk of chunks) {
          hasOutput = true
          yield chunk
        }
        return
      } catch (error) {
        connection.signal.throwIfAborted()
        if (!exitSignal.aborted) await withTimeout(EXIT_REASON_TIMEOUT_MS, once(exitSignal, 'abort'))
        // The server returns 404 for every error, so it must not be mapped to `missing_model`.
        if (!exitSignal.aborted && error instanceof ServerError)
          throw new ModelError('server', `The MLX server returned an error: ${error.message}`)
        // Retry once if the process exited before it received this request, because it is being restarted.
        const isRefused = (error as { cause?: NodeJS.ErrnoException }).cause?.code === 'ECONNREFUSED'
        if (exitSignal.aborted && isRefused && !hasOutput && attempt === 1) continue
        throw new ModelError('broken_stream', `The MLX server stopped: ${getErrorMessage(exitSignal.reason ?? error)}.`)
      } finally {
        release()
      }
    }
  }
}
