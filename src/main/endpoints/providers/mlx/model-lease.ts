import type { EndpointSettings } from '../../../../shared/endpoints/endpoint-settings.ts'
import type { MlxServerLease, MlxServerPool } from './mlx-server-pool.ts'
import type { CachedMlxModel } from './model-cache.ts'

const DEFAULT_KEEP_ALIVE_SECONDS = 600

/** Leases the server of `model` with the `keep_alive` of the model's settings, or else of the endpoint's. */
export function acquireModelLease(
  servers: MlxServerPool,
  { models, keep_alive: keepAliveSeconds = DEFAULT_KEEP_ALIVE_SECONDS }: EndpointSettings,
  model: CachedMlxModel,
  signal?: AbortSignal,
): Promise<MlxServerLease> {
  return servers.acquireLease(model, models?.[model.name]?.keep_alive ?? keepAliveSeconds, signal)
}
