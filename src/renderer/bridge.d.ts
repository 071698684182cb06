import type { IpcBridge } from '../shared/ipc/index.ts'

declare global {
  interface Window {
    turnout: IpcBridge
  }
}
