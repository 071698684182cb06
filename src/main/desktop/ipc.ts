import { BrowserWindow, type IpcMainInvokeEvent, ipcMain } from 'electron'
import { type IpcResponse, PUSH_CHANNEL, REQUEST_CHANNEL } from '../../shared/ipc/channels.ts'
import type { PushEvents } from '../../shared/ipc/index.ts'

type RequestDispatcher = (event: IpcMainInvokeEvent, name: unknown, input: unknown) => Promise<IpcResponse>

const dispatcher = Promise.withResolvers<RequestDispatcher>()

/** Accepts IPC requests before the services have started. They wait, in order, for `setRequestDispatcher`. */
export function listenForRequests(): void {
  ipcMain.handle(REQUEST_CHANNEL, async (event, name, input) => (await dispatcher.promise)(event, name, input))
}

/** Only the first call has an effect. */
export function setRequestDispatcher(dispatchRequest: RequestDispatcher): void {
  dispatcher.resolve(dispatchRequest)
}

export function pushToRenderer<Name extends keyof PushEvents>(name: Name, payload: PushEvents[Name]): void {
  for (const { webContents } of BrowserWindow.getAllWindows()) {
    if (!webContents.isDestroyed() && !webContents.isCrashed()) webContents.send(`${PUSH_CHANNEL}:${name}`, payload)
  }
}

/** Like `pushToRenderer`, but defers the message until `did-finish-load` if the renderer is still loading. */
export function pushToRendererAfterLoad<Name extends keyof PushEvents>(name: Name, payload: PushEvents[Name]): void {
  const contents = BrowserWindow.getAllWindows()[0]?.webContents
  if (contents?.isLoading()) contents.once('did-finish-load', () => pushToRenderer(name, payload))
  else pushToRenderer(name, payload)
}
