/** State of one model's server. A model without a server is not loaded. */
export interface MlxServerState {
  model: string
  status: 'loading' | 'loaded' | 'restarting' | 'failed'
  /** Error message of the last failure. Cleared by a successful load. */
  errorMessage: string | null
  pid: number | null
}

export interface MlxState {
  /** True if the UI should suggest installing MLX. */
  isRecommended: boolean
  isInstalled: boolean
  servers: MlxServerState[]
}

export const MLX_INSTALL_JOB_TITLE = 'MLX'
