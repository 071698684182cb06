import { callMain } from './ipc.ts'
import { createSyncedStore } from './synced-store.ts'

export const useClassifierStatus = createSyncedStore('classifier', callMain('classifier.getStatus'))
