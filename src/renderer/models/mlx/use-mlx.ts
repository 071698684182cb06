import { callMain } from '../../state/ipc.ts'
import { createSyncedStore } from '../../state/synced-store.ts'

export const useMlx = createSyncedStore('mlx', callMain('mlx.get'))
