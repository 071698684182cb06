import { z } from 'zod'
import type { MlxState } from '../endpoints/mlx-state.ts'
import { defineRequest } from './define-request.ts'

const identifierSchema = z.string().trim().min(1).max(4096)
const modelRequestSchema = z.strictObject({ model: identifierSchema })

export const mlxRequests = {
  'mlx.get': defineRequest(z.undefined()).withResponse<MlxState>(),
  /** Starts a job that installs an app-managed copy of mlx-lm. */
  'mlx.install': defineRequest(z.undefined()).withResponse<void>(),
  /**
   * Returns a warning if `model` is too large for this machine, otherwise null. Rejects if the repository has no MLX
   * files.
   */
  'mlx.getWarning': defineRequest(modelRequestSchema).withResponse<string | null>(),
  /** Starts a job that downloads `model`, installing MLX first if necessary. */
  'mlx.downloadModel': defineRequest(modelRequestSchema).withResponse<void>(),
  'mlx.remove': defineRequest(modelRequestSchema).withResponse<void>(),
  'mlx.load': defineRequest(modelRequestSchema.extend({ endpoint: identifierSchema })).withResponse<void>(),
  'mlx.unload': defineRequest(modelRequestSchema).withResponse<void>(),
  'mlx.readLog': defineRequest(z.undefined()).withResponse<string>(),
}

export interface MlxPushEvents {
  mlx: MlxState
}
