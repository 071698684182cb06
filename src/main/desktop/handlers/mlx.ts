import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { mlxRequests } from '../../../shared/ipc/mlx.ts'
import type { MlxManager } from '../../model-setup/mlx/mlx-manager.ts'

export function createMlxHandlers({ mlx }: { mlx: MlxManager }): RequestHandlers<typeof mlxRequests> {
  return {
    'mlx.get': () => mlx.state,
    'mlx.install': () => mlx.enqueueInstall(),
    'mlx.getWarning': ({ model }) => mlx.getDownloadWarning(model),
    'mlx.downloadModel': ({ model }) => mlx.enqueueDownload(model),
    'mlx.remove': ({ model }) => mlx.deleteModel(model),
    'mlx.load': ({ endpoint, model }) => mlx.loadModel(endpoint, model),
    'mlx.unload': ({ model }) => mlx.unloadModel(model),
    'mlx.readLog': () => mlx.log,
  }
}
