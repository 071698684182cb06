import { raceWithAbort } from '../util/timing.ts'
import type { PreRouteContext } from './api.ts'

export interface PreRouteHandler {
  name: string
  handleMessage(context: PreRouteContext, signal: AbortSignal): unknown
}

interface PreRouteOptions {
  /** Aborting skips the remaining handlers and discards all results. */
  signal: AbortSignal
  /** Also called for the handler that is running when `signal` aborts. */
  onError(handler: PreRouteHandler, error: unknown): void
}

function parseSessionId(result: unknown): string | null {
  const { decision, session_id: sessionId } = (result ?? {}) as { decision?: unknown; session_id?: unknown }
  return decision === 'switch_session' && typeof sessionId === 'string' && sessionId.trim() !== '' ? sessionId : null
}

/**
 * Calls the `message:pre_route` handlers and returns the first session selected. Fails open: null means that the
 * current session is retained.
 */
export async function emitPreRoute(
  handlers: readonly PreRouteHandler[],
  context: PreRouteContext,
  { signal, onError }: PreRouteOptions,
): Promise<string | null> {
  let sessionId: string | null = null
  for (const handler of handlers) {
    try {
      const result = await raceWithAbort(
        Promise.try(() => handler.handleMessage({ ...context }, signal)),
        signal,
      )
      sessionId ??= parseSessionId(result)
    } catch (error) {
      onError(handler, error)
      if (signal.aborted) return null
    }
  }
  return sessionId
}
